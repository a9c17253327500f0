language: rust
triggers: ['Command::new("']
---
title: Whole command line given as a program's name
severity: high
agent: errors
issue: "`Command::new` is given a command line, not a program."
comment: "`Command::new` does not split on spaces, so this looks for a program with that whole name and fails to start. Pass the arguments with `.args()`."
fix: Pass only the program to `Command::new`, and the rest to `.args()`.
rule:
  kind: call_expression
  regex: '^([a-z]+::)*Command::new\("[a-z0-9_-]+ [^"]+"\)$'
  # Other crates have a `Command` too, whose name may hold spaces.
  inside:
    stopBy: { not: { any: [{ kind: field_expression }, { kind: call_expression }] } }
    kind: field_expression
    has: { field: field, regex: '^(spawn|output|status)$' }
flag:
  - 'fn head() -> io::Result<Output> { Command::new("git rev-parse HEAD").output() }'
leave-alone:
  - 'fn head() -> io::Result<Output> { Command::new("git").args(["rev-parse", "HEAD"]).output() }'
  - 'fn cli() -> Command { Command::new("cargo tidy").about("Tidies up") }'
