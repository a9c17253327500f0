language: python
triggers: [verify=False]
---
title: TLS verification switched off
severity: high
agent: security
issue: TLS verification is switched off for this request.
comment: With `verify=False`, anyone on the network path can pose as the server and read or change the traffic. For a private CA, pass the path of its certificate as `verify`.
fix: Remove `verify=False`, or pass the CA's certificate.
rule:
  kind: keyword_argument
  regex: '^verify=False$'
  inside: { kind: argument_list, follows: { regex: '^(requests|httpx|(self\.)?_?session)\.[A-Za-z]+$' } }
flag:
  - "response = requests.get(url, verify=False)"
leave-alone:
  - "response = requests.get(url, verify=ca_file)"
  - "archive.extract(name, verify=False)"
