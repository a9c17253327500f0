language: go
triggers: ["'%s'", "'%v'"]
---
title: SQL value inserted with `Sprintf`
severity: high
agent: security
issue: A value is formatted into a quoted SQL string.
comment: This puts a value between SQL quotes unescaped, so a `'` in it breaks the query, and outside input can rewrite it. Pass it as a query argument.
fix: Pass the value as a query argument.
rule:
  any: [{ kind: interpreted_string_literal }, { kind: raw_string_literal }]
  regex: >-
    (?s)^.\s*(SELECT\s.*\sFROM|INSERT\s+INTO|UPDATE\s.*\sSET|DELETE\s+FROM)\s.*'%[sv]'
  inside:
    kind: argument_list
    not: { regex: '[eE]scape|[qQ]uote' }
    follows: { regex: '^fmt\.Sprintf$' }
flag:
  - |
    func find(name string) { db.Query(fmt.Sprintf("SELECT id FROM users WHERE name = '%s'", name)) }
leave-alone:
  - |
    func find(name string) { db.Query(fmt.Sprintf("SELECT id FROM %s WHERE name = ?", table), name) }
