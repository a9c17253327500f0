language: rust
triggers: ["%Y-%M-", "%Y/%M/", "%Y%M%d", "%d/%M/", "%M/%d/", "%H:%m"]
---
title: Month and minute swapped in a date format
severity: medium
agent: errors
issue: The date format confuses `%m`, the month, with `%M`, the minute.
comment: "`%m` is the month and `%M` the minute, and this format has one in the other's place, so its timestamps are wrong."
fix: Use `%m` for the month and `%M` for the minute.
rule:
  any: [{ kind: string_literal }, { kind: raw_string_literal }]
  regex: '%Y[-/]?%M[-/]?%d|%d/%M/%Y|%M/%d/%Y|%H:%m'
flag:
  - 'fn day(now: Zoned) -> String { now.strftime("%Y-%M-%d").to_string() }'
  - 'const STAMP: &str = "%Y-%m-%d %H:%m:%S";'
leave-alone:
  - 'const STAMP: &str = "%Y-%m-%d %H:%M:%S";'
