language: go
triggers: [InsecureSkipVerify]
---
title: TLS verification switched off
severity: high
agent: security
issue: TLS verification is switched off for every connection.
comment: With `InsecureSkipVerify`, anyone on the network path can pose as the server and read or change the traffic. For a private CA, put its certificate in `RootCAs`.
fix: Keep verification on, and put a private CA in `RootCAs`.
rule:
  kind: keyed_element
  regex: '^InsecureSkipVerify:\s*true$'
  not:
    any:
      - inside: { regex: 'VerifyPeerCertificate|VerifyConnection' }
      - inside: { stopBy: end, kind: if_statement }
flag:
  - "var config = &tls.Config{InsecureSkipVerify: true}"
leave-alone:
  - "var config = &tls.Config{InsecureSkipVerify: options.Insecure}"
  - "var config = &tls.Config{InsecureSkipVerify: true, VerifyConnection: checkPin}"
