language: rust
triggers: ["now().elapsed()"]
---
title: Time measured from now to now
severity: medium
agent: errors
issue: "`now().elapsed()` is always about zero."
comment: "`now().elapsed()` measures from this instant to this instant, so it is always about zero. Call `elapsed()` on the time saved at the start."
fix: Call `elapsed()` on the time saved at the start.
rule:
  kind: call_expression
  regex: '^([a-z]+::)*(Instant|SystemTime)::now\(\)\.elapsed\(\)$'
flag:
  - "fn expired(limit: Duration) -> bool { Instant::now().elapsed() > limit }"
leave-alone:
  - "fn expired(start: Instant, limit: Duration) -> bool { start.elapsed() > limit }"
