language: rust
triggers: [block_on, blocking_]
---
title: Blocking on the runtime from async code
severity: high
agent: async
issue: Async code blocks its thread to wait for other async work.
comment: This blocks the thread from inside async code. Tokio panics here, and other executors can deadlock when the awaited work needs the same thread. Await it instead.
fix: Use the async form and `.await` it.
rule:
  kind: call_expression
  any:
    - has: { field: function, regex: '(\.|^(futures::)?executor::)block_on$' }
    - all:
        - has: { field: function, regex: '\.blocking_(lock|read|write|recv)$' }
        - has: { field: arguments, regex: '^\(\)$' }
    - has: { field: function, regex: '\.blocking_send$' }
  not: { inside: { kind: await_expression } }
  inside:
    stopBy: { any: [{ kind: function_item }, { kind: closure_expression }] }
    any:
      - kind: async_block
      - { kind: function_item, has: { kind: function_modifiers, regex: async } }
flag:
  - "async fn load(runtime: &Runtime) -> Config { runtime.block_on(fetch()) }"
  - "async fn next(jobs: &mut Receiver<Job>) -> Option<Job> { jobs.blocking_recv() }"
leave-alone:
  - "fn load(runtime: &Runtime) -> Config { runtime.block_on(async { fetch().await }) }"
  - "async fn load(handle: Handle) -> Config { block_in_place(|| handle.block_on(fetch())) }"
  - "async fn read(stream: &mut Stream) -> Bytes { stream.blocking_read(64) }"
