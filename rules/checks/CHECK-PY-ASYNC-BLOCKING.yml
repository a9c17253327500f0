language: python
triggers: [time.sleep(, requests.]
---
title: Blocking call in a coroutine
severity: high
agent: async
issue: "`$CALL` blocks the event loop."
comment: "`$CALL` blocks the event loop, so every other task stalls until it returns. Await an async equivalent, or run it with `asyncio.to_thread`."
fix: Await an async equivalent, or use `asyncio.to_thread`.
rule:
  kind: call
  has: { field: function, pattern: $CALL, regex: '^(time\.sleep|requests\.(get|post|put|patch|delete|request))$' }
  not: { inside: { kind: await } }
  inside:
    stopBy: { any: [{ kind: function_definition }, { kind: lambda }] }
    kind: function_definition
    regex: '^async '
flag:
  - |
    async def poll():
        time.sleep(5)
leave-alone:
  - |
    async def poll():
        await asyncio.to_thread(lambda: requests.get(url))
  - |
    def poll():
        time.sleep(5)
