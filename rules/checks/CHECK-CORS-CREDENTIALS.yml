language: rust
triggers: [very_permissive, "Cors::permissive"]
---
title: Every origin may send credentials
severity: high
agent: security
issue: The CORS policy lets any origin make requests with credentials.
comment: This policy echoes any origin and allows credentials, so any site can read responses made with whatever cookies the browser sends. List the origins that need access.
fix: List the allowed origins.
rule:
  kind: call_expression
  regex: '^([a-z_]+::)*(CorsLayer::very_permissive|Cors::permissive)\(\)$'
  not: { inside: { stopBy: end, any: [{ kind: if_expression }, { kind: match_arm }] } }
flag:
  - "fn app() -> Router { routes().layer(CorsLayer::very_permissive()) }"
leave-alone:
  - "fn app() -> Router { routes().layer(CorsLayer::permissive()) }"
  - "fn cors(dev: bool) -> CorsLayer { if dev { CorsLayer::very_permissive() } else { CorsLayer::new() } }"
