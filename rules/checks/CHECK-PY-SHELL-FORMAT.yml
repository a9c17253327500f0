language: python
triggers: ['f"', "f'"]
---
title: Shell command built with an f-string
severity: high
agent: security
issue: A value is formatted into a shell command.
comment: The shell parses the formatted text, so a space, `;` or `$(...)` in a value changes the command that runs. Pass a list of arguments to `subprocess.run`, with no shell.
fix: Pass a list of arguments to `subprocess.run`, with no shell.
rule:
  kind: string
  has: { kind: interpolation, not: { regex: 'quote|shlex|^\{[A-Z_]+\}$' } }
  nthChild: 1
  inside:
    kind: argument_list
    any:
      - follows: { regex: '^os\.(system|popen)$' }
      - follows: { regex: '^subprocess\.[A-Za-z_]+$' }
        has: { kind: keyword_argument, regex: '^shell\s*=\s*True$' }
flag:
  - 'subprocess.run(f"tar xf {name}", shell=True)'
  - 'os.system(f"rm -r {folder}")'
leave-alone:
  - 'subprocess.run(["tar", f"--file={name}"])'
  - 'subprocess.run(f"tar xf {shlex.quote(name)}", shell=True)'
