language: rust
triggers: [dbg!]
---
title: "`dbg!` left in"
severity: medium
agent: errors
issue: "`dbg!` prints to standard error in release builds too."
comment: "`dbg!` also prints in release builds, so every call writes this value to standard error. Remove it or log it at debug level."
fix: Remove the `dbg!`.
rule:
  kind: macro_invocation
  has: { field: macro, regex: '^(std::)?dbg$' }
flag:
  - "fn total(cart: &Cart) -> u64 { dbg!(cart.sum()) }"
leave-alone:
  - "#[cfg(test)] mod checks { fn show(cart: &Cart) { dbg!(cart); } }"
  - "fn show(cart: &Cart) { trace_dbg!(cart); }"
