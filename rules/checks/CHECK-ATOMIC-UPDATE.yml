language: rust
triggers: [".store("]
---
title: Atomic updated by a separate load and store
severity: medium
agent: async
issue: "`$ATOMIC` is updated by a separate load and store."
comment: The load and the store on `$ATOMIC` are two steps, so if two threads run this together one update is lost. `fetch_add` or `fetch_sub` does it in one.
fix: Use `fetch_add` or `fetch_sub`.
rule:
  all:
    - kind: call_expression
      regex: '^[a-zA-Z0-9_.]{1,80}\.store\('
    - any:
        - pattern: $ATOMIC.store($ATOMIC.load($_) + $_, $$$)
        - pattern: $ATOMIC.store($ATOMIC.load($_) - $_, $$$)
flag:
  - "fn hit(&self) { self.hits.store(self.hits.load(SeqCst) + 1, SeqCst); }"
leave-alone:
  - "fn hit(&self) { self.hits.fetch_add(1, Relaxed); }"
  - "fn mark(&self) { self.next.store(self.last.load(SeqCst) + 1, SeqCst); }"
