language: go
triggers: [http.Error(]
---
title: Handler carries on after `http.Error`
severity: high
agent: errors
issue: The handler carries on after sending an error.
comment: "`http.Error` does not stop the handler, so the code after this `if` still runs for the rejected request. Return after it."
fix: Add `return` after `http.Error`.
rule:
  kind: expression_statement
  regex: '^http\.Error\('
  not: { precedes: { stopBy: end, regex: '^[a-zA-Z_]' } }
  inside:
    stopBy: { kind: block }
    kind: block
    inside:
      kind: if_statement
      not: { has: { field: alternative, regex: '.' } }
      precedes: { stopBy: end, regex: '^[a-zA-Z_]', not: { regex: '^(return|break|continue)$' } }
flag:
  - |
    func remove(w http.ResponseWriter, r *http.Request) {
        if !isAdmin(r) {
            http.Error(w, "forbidden", 403)
        }
        store.Remove(r.URL.Path)
    }
leave-alone:
  - |
    func remove(w http.ResponseWriter, r *http.Request) {
        if !isAdmin(r) {
            http.Error(w, "forbidden", 403)
            return
        }
        if err := store.Remove(r.URL.Path); err != nil {
            http.Error(w, "failed", 500)
        }
    }
