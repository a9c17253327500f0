language: typescript
triggers: [.only(]
---
title: Focused test left in
severity: medium
agent: tests
in-tests: true
issue: "`$CALL` switches the other tests off."
comment: "`$CALL` makes the runner skip the other tests, so they can break while the suite stays green. Remove `.only`."
fix: Remove `.only`.
rule:
  kind: member_expression
  pattern: $CALL
  regex: '^(describe|it|test|test\.describe)\.only$'
flag:
  - 'it.only("rejects an empty name", () => {});'
leave-alone:
  - 'const range = IDBKeyRange.only(id);'
