language: typescript
triggers: [(async]
---
title: Async callback passed to `forEach` or `filter`
severity: high
agent: async
issue: "`$METHOD` does not wait for its async callback."
comment: "`$METHOD` does not await its callback, so the code after it runs before the work is done and a rejection goes unhandled. Use `for...of` with `await`, or `Promise.all` over `map`."
fix: Use `for...of` with `await`, or `Promise.all` over `map`.
rule:
  kind: arguments
  regex: '^\(async[ (]'
  follows:
    kind: member_expression
    has: { field: property, pattern: $METHOD, regex: '^(forEach|filter|some|every)$' }
  # An awaited call belongs to a library whose methods do wait.
  not: { inside: { inside: { kind: await_expression } } }
flag:
  - "users.forEach(async (user) => { await save(user); });"
  - "const active = users.filter(async (user) => await isActive(user));"
leave-alone:
  - "await Promise.all(users.map(async (user) => save(user)));"
  - "await stream.forEach(async (chunk) => write(chunk));"
