language: rust
triggers: ["'{", "'%{"]
---
title: SQL value inserted with `format!`
severity: high
agent: security
issue: A value is formatted into a quoted SQL string.
comment: This puts a value between SQL quotes unescaped, so a `'` in it breaks the query, and outside input can rewrite it. Bind it as a parameter.
fix: Bind the value as a query parameter.
rule:
  any: [{ kind: string_literal }, { kind: raw_string_literal }]
  regex: >-
    (?s)^r?#*"\s*(SELECT\s.*\sFROM|INSERT\s+INTO|UPDATE\s.*\sSET|DELETE\s+FROM|select\s.*\sfrom\s.*\swhere)\s.*'%?\{[a-z0-9_]*\}%?'
  inside:
    kind: token_tree
    not: { regex: 'escape|quote|\.replace\(' }
    inside: { kind: macro_invocation, has: { field: macro, regex: '^format$' } }
flag:
  - |
    fn find(db: &Db, name: &str) -> Rows { db.query(&format!("SELECT id FROM users WHERE name = '{name}'")) }
leave-alone:
  - |
    fn find(db: &Db, name: &str) -> Rows { db.query(&format!("SELECT {COLUMNS} FROM users WHERE name = $1"), name) }
  - |
    fn hint(name: &str) -> String { format!("Select a file from '{name}'") }
  - |
    const RESET: &str = "UPDATE users SET tags = '{}'";
