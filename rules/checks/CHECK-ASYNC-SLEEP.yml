language: rust
triggers: ["thread::sleep"]
---
title: Thread sleep in async code
severity: high
agent: async
issue: "`thread::sleep` blocks the executor's thread."
comment: "`thread::sleep` blocks the executor's thread, so other tasks on it stall for the whole wait. Await the runtime's own `sleep`."
fix: Await the runtime's `sleep` instead.
rule:
  kind: call_expression
  has: { field: function, regex: '^(::)?(std::)?thread::sleep$' }
  inside:
    stopBy: { any: [{ kind: function_item }, { kind: closure_expression }] }
    any:
      - kind: async_block
      - { kind: function_item, has: { kind: function_modifiers, regex: async } }
flag:
  - "async fn retry() { std::thread::sleep(DELAY); }"
  - "fn start() { spawn(async move { loop { thread::sleep(DELAY); } }); }"
leave-alone:
  - "fn retry() { std::thread::sleep(DELAY); }"
  - "async fn retry() { spawn_blocking(|| std::thread::sleep(DELAY)).await; }"
  - "async fn retry() { fn pause() { thread::sleep(DELAY); } }"
