language: rust
triggers: ['"~/']
---
title: "`~` in a path given to the file system"
severity: medium
agent: errors
issue: Nothing expands the `~` in this path.
comment: Only a shell expands `~`, so this looks for a folder named `~` in the working directory. Build the path from `std::env::home_dir()`.
fix: Build the path from `std::env::home_dir()`.
rule:
  kind: call_expression
  all:
    - has: { field: function, regex: '^([a-z]+::)*(fs::[a-z_]+|File::(open|create))$' }
    - has: { field: arguments, regex: '^\(\s*"~/' }
flag:
  - 'fn load() -> io::Result<String> { std::fs::read_to_string("~/.config/app.toml") }'
leave-alone:
  - 'fn load() -> io::Result<String> { fs::read_to_string(expand_tilde("~/.config/app.toml")) }'
