language: rust
triggers: [".status()", ".output()"]
---
title: Exit status of a command ignored
severity: medium
agent: errors
issue: The command's exit status is discarded.
comment: This only fails if the program cannot be started. If it runs and exits with an error, the code carries on as though it had worked. Check `success()` on the status.
fix: Check `success()` on the exit status.
rule:
  kind: expression_statement
  regex: '(?s)^([a-z]+::)*Command::new\(.*\.(status|output)\(\)\s*(\.await)?\s*(\?|\.unwrap\(\)|\.expect\("[^"]*"\)|\.context\("[^"]*"\)\?);$'
flag:
  - 'fn pack() -> io::Result<()> { Command::new("tar").args(["cf", "out.tar", "dist"]).status()?; Ok(()) }'
leave-alone:
  - 'fn pack() -> io::Result<bool> { let status = Command::new("tar").status()?; Ok(status.success()) }'
  - 'fn notify() { let _ = Command::new("notify-send").status(); }'
