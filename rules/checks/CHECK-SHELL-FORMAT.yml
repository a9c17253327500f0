language: rust
triggers: [format!]
---
title: Shell command built with `format!`
severity: high
agent: security
issue: A value is formatted into a shell command.
comment: The shell parses the formatted text, so a space, `;` or `$(...)` in a value changes the command that runs. Start the program directly and pass each value as an argument.
fix: Start the program directly and pass each value with `.arg()`.
rule:
  kind: macro_invocation
  regex: '^format!\(\s*r?#*"[^"]*\{[a-z0-9_]*\}'
  not: { regex: 'escape|quote' }
  inside:
    stopBy: { kind: call_expression }
    kind: call_expression
    regex: '^([a-z]+::)*Command::new\("(/bin/|/usr/bin/)?(ba|z|da)?sh"\)\s*\.(arg\("-c"\)\s*\.arg\(|args\(&?\[\s*"-c",)\s*&?format!'
    not: { has: { field: function, regex: 'format!' } }
flag:
  - 'fn unpack(name: &str) -> io::Result<Output> { Command::new("sh").arg("-c").arg(format!("tar xf {name}")).output() }'
  - 'fn ping(host: &str) -> io::Result<Output> { Command::new("bash").args(["-c", &format!("ping {}", host)]).output() }'
leave-alone:
  - 'fn unpack(name: &str) -> io::Result<Output> { Command::new("tar").arg(format!("--file={name}")).output() }'
  - 'fn set(name: &str) -> io::Result<Output> { Command::new("git").arg("-c").arg(format!("user.name={name}")).output() }'
