language: rust
triggers: ["reqwest::blocking", "ureq::", "std::net::TcpStream"]
---
title: Blocking network call in async code
severity: high
agent: async
issue: "`$CALL` does blocking network I/O on the executor's thread."
comment: "`$CALL` is blocking network I/O, so a slow peer stalls other tasks on this executor thread. Use an async client or `spawn_blocking`."
fix: Use an async client, or move the call into `spawn_blocking`.
rule:
  kind: call_expression
  has:
    field: function
    pattern: $CALL
    regex: '^(reqwest::blocking::(get|Client::new)|ureq::(get|post|put|patch|delete)|std::net::TcpStream::connect(_timeout)?)$'
  inside:
    stopBy: { any: [{ kind: function_item }, { kind: closure_expression }] }
    any:
      - kind: async_block
      - { kind: function_item, has: { kind: function_modifiers, regex: async } }
flag:
  - "async fn fetch(url: &str) -> Result<String> { Ok(reqwest::blocking::get(url)?.text()?) }"
  - "async fn probe(to: SocketAddr) -> bool { std::net::TcpStream::connect(to).is_ok() }"
leave-alone:
  - "fn fetch(url: &str) -> Result<String> { Ok(reqwest::blocking::get(url)?.text()?) }"
  - "async fn fetch(url: Url) { spawn_blocking(move || reqwest::blocking::get(url)).await; }"
