language: rust
triggers: [password, api_key, secret, private_key, _token]
---
title: Password or key written to the log
severity: high
agent: security
line: '\{([a-z]+_)*(password|api_key|client_secret|secret_key|private_key|(access|refresh|auth)_token)\}'
issue: A credential is written to the log.
comment: This writes the credential itself to the log, where everyone with access to logs can read it. Leave it out of the message.
fix: Leave the credential out of the message.
rule:
  kind: string_literal
  not: { regex: '\{\{|\{(has|is|use|no|masked|redacted|hashed)_' }
  inside:
    kind: token_tree
    inside:
      kind: macro_invocation
      has: { field: macro, regex: '^(log::|tracing::)?(trace|debug|info|warn|error)$' }
flag:
  - 'fn login(user: &str, password: &str) { info!("login of {user} with {password}"); }'
leave-alone:
  - 'fn login(user: &str) { warn!("wrong password for {user}"); }'
  - 'fn login(has_password: bool) { debug!("password set: {has_password}"); }'
  - 'fn header(api_key: &str) -> String { format!("Bearer {api_key}") }'
