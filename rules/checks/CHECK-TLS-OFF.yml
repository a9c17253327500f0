language: rust
triggers: [accept_invalid_, "SslVerifyMode::NONE", ssl_verify_]
---
title: TLS verification switched off
severity: high
agent: security
issue: TLS verification is switched off for every connection.
comment: With verification off, anyone on the network path can pose as the server and read or change the traffic. For a private CA, add its certificate as a root instead.
fix: Keep verification on, and add a private CA as a root certificate.
rule:
  kind: call_expression
  regex: '\.((tls_)?danger_accept_invalid_(certs|hostnames)\(true\)|set_verify\(SslVerifyMode::NONE\)|ssl_verify_(peer|host)\(false\))$'
  # Behind a condition, or in a function named for it, it is the user's choice.
  not:
    inside:
      stopBy: end
      any:
        - kind: if_expression
        - kind: match_arm
        - kind: function_item
          has: { field: name, regex: 'insecure|danger|unverified|invalid' }
flag:
  - "fn client() -> Result<Client> { Client::builder().danger_accept_invalid_certs(true).build() }"
  - "fn configure(tls: &mut SslConnectorBuilder) { tls.set_verify(SslVerifyMode::NONE); }"
leave-alone:
  - "fn client(insecure: bool) -> Result<Client> { Client::builder().danger_accept_invalid_certs(insecure).build() }"
  - "fn configure(tls: &mut Builder, insecure: bool) { if insecure { tls.danger_accept_invalid_certs(true); } }"
