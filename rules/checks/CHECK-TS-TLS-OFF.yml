language: typescript
triggers: [rejectUnauthorized, NODE_TLS_REJECT_UNAUTHORIZED]
---
title: TLS verification switched off
severity: high
agent: security
issue: TLS verification is switched off for every connection.
comment: With verification off, anyone on the network path can pose as the server and read or change the traffic. For a private CA, pass its certificate as `ca`.
fix: Keep verification on, and pass a private CA as `ca`.
rule:
  any:
    - { kind: pair, regex: '^rejectUnauthorized:\s*false$' }
    - { kind: assignment_expression, regex: '^process\.env\.NODE_TLS_REJECT_UNAUTHORIZED\s*=\s*.?0.?$' }
  not: { inside: { stopBy: end, any: [{ kind: if_statement }, { kind: ternary_expression }] } }
flag:
  - "const agent = new https.Agent({ rejectUnauthorized: false });"
  - 'process.env.NODE_TLS_REJECT_UNAUTHORIZED = "0";'
leave-alone:
  - "const agent = new https.Agent({ rejectUnauthorized: !options.insecure });"
