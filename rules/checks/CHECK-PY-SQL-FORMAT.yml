language: python
triggers: ["'{", "'%{"]
---
title: SQL value inserted with an f-string
severity: high
agent: security
issue: A value is formatted into a quoted SQL string.
comment: This puts a value between SQL quotes unescaped, so a `'` in it breaks the query, and outside input can rewrite it. Pass it as a query parameter.
fix: Pass the value as a query parameter.
rule:
  kind: string
  regex: >-
    (?s)^f"+\s*(SELECT\s.*\sFROM|INSERT\s+INTO|UPDATE\s.*\sSET|DELETE\s+FROM)\s.*'%?\{[a-z_][a-z0-9_.]*\}%?'
flag:
  - |
    cursor.execute(f"SELECT id FROM users WHERE name = '{name}'")
leave-alone:
  - |
    cursor.execute(f"SELECT id FROM {TABLE} WHERE name = ?", (name,))
