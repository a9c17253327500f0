language: rust
triggers: ["Nonce::"]
---
title: Constant nonce for encryption
severity: high
agent: security
issue: Every message is encrypted with the same nonce.
comment: This nonce is a constant. If the key encrypts more than one message, the ciphertexts leak their contents and can be forged. Generate a nonce for each message and store it with the ciphertext.
fix: Generate a fresh nonce for each message.
rule:
  kind: call_expression
  regex: '^([a-z0-9_]+::)*X?Nonce::(from_slice|from|assume_unique_for_key)\([&*]?(b"[^"]*"|\[[0-9u_x]+; [0-9A-Z_]+\])\)$'
  inside: { stopBy: end, kind: function_item, regex: '\.(encrypt|seal)[a-z_]*\(' }
  not: { inside: { kind: let_declaration, regex: '^let mut ' } }
flag:
  - "fn seal(cipher: &Aes256Gcm, text: &[u8]) -> Sealed { cipher.encrypt(Nonce::from_slice(&[0u8; 12]), text) }"
leave-alone:
  - "fn seal(cipher: &Aes256Gcm, fresh: &[u8], text: &[u8]) -> Sealed { cipher.encrypt(Nonce::from_slice(fresh), text) }"
