language: rust
triggers: [insecure_disable_signature_validation]
---
title: JWT signature not verified
severity: high
agent: security
issue: The token's signature is not verified.
comment: With signature validation off, anyone can write a token with any claims and it will decode. Verify it with the issuer's key before trusting them.
fix: Verify the signature with the issuer's key.
rule:
  kind: call_expression
  has: { field: function, regex: '\.insecure_disable_signature_validation$' }
  not:
    inside:
      stopBy: end
      kind: function_item
      has: { field: name, regex: 'insecure|unverified|unchecked|peek' }
flag:
  - "fn authenticate(rules: &mut Validation) { rules.insecure_disable_signature_validation(); }"
leave-alone:
  - "fn peek_issuer(rules: &mut Validation) { rules.insecure_disable_signature_validation(); }"
