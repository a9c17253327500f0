language: rust
triggers: [".insert(", ".remove(", ".pop", ".push", ".send(", ".try_send(", ".fetch_", ".compare_exchange"]
---
title: Side effect inside `debug_assert!`
severity: high
agent: errors
issue: A call with a side effect sits inside `debug_assert!`.
comment: Release builds skip everything inside `debug_assert!`, so this call and its effect happen in debug builds only. Make the call first and assert on its result.
fix: Make the call outside the assertion and assert on its result.
rule:
  kind: identifier
  regex: '^(insert|remove|pop|pop_front|pop_back|push|push_back|send|try_send|fetch_add|fetch_sub|compare_exchange)$'
  follows: { regex: '^\.$' }
  inside:
    kind: token_tree
    # Work on a copy has no effect outside the assertion.
    not: { regex: 'clone\(\)' }
    inside:
      kind: macro_invocation
      has: { field: macro, regex: '^debug_assert(_eq|_ne)?$' }
flag:
  - "fn add(&mut self, id: Id) { debug_assert!(self.open.insert(id)); }"
  - "fn leave(&mut self, frame: Frame) { debug_assert_eq!(self.stack.pop(), Some(frame)); }"
leave-alone:
  - "fn add(&mut self, id: Id) { let fresh = self.open.insert(id); debug_assert!(fresh); }"
  - "fn add(&mut self, id: Id) { assert!(self.open.insert(id)); }"
  - "fn unique(ids: &[Id]) { debug_assert!({ let mut seen = Set::new(); ids.iter().all(|id| seen.insert(id)) }); }"
