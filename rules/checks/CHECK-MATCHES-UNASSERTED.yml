language: rust
triggers: [matches!]
---
title: "`matches!` used as though it asserted"
severity: medium
agent: tests
in-tests: true
issue: The result of `matches!` is discarded, so nothing is checked.
comment: "`matches!` only returns a bool, and this one is discarded, so the line passes whatever the value is. Wrap it in `assert!`."
fix: Wrap it in `assert!`.
rule:
  kind: expression_statement
  regex: '(?s)^matches!\(.*\);$'
  has: { kind: macro_invocation }
flag:
  - '#[test] fn rejects() { matches!(parse(""), Err(Error::Empty)); }'
leave-alone:
  - '#[test] fn rejects() { assert!(matches!(parse(""), Err(Error::Empty))); }'
  - "fn is_empty(error: Error) -> bool { matches!(error, Error::Empty) }"
