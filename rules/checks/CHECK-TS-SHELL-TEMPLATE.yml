language: typescript
triggers: ["${"]
---
title: Shell command built with a template string
severity: high
agent: security
issue: A value is interpolated into a shell command.
comment: The shell parses this text, so a space, `;` or `$(...)` in a value changes the command that runs. Use `execFile` with a list of arguments.
fix: Use `execFile` with a list of arguments.
rule:
  kind: template_string
  nthChild: 1
  has: { kind: template_substitution, not: { regex: '[qQ]uote|[eE]scape|^\$\{[A-Z_]+\}$' } }
  inside: { kind: arguments, follows: { regex: '^(execSync|(child_process|childProcess|cp)\.exec(Sync)?)$' } }
flag:
  - "execSync(`git checkout ${branch}`);"
leave-alone:
  - 'execFileSync("git", ["checkout", `${branch}`]);'
  - "pattern.exec(`${name}.js`);"
