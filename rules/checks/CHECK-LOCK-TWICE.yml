language: rust
triggers: [".lock()"]
---
title: Mutex locked again while a `match` or `if let` holds it
severity: high
agent: async
issue: "`$MUTEX` is locked again while its first guard is alive."
comment: The guard taken in the enclosing `match`, `if let` or `while let` lives to the end of that block, so locking `$MUTEX` again here deadlocks. Bind the first result with `let` before branching.
fix: Bind the first result with `let`, so that its guard is dropped before the branch.
rule:
  all:
    - kind: call_expression
      regex: '^[a-zA-Z0-9_.]{1,80}\.lock\(\)$'
    - pattern: $MUTEX.lock()
    - inside:
        stopBy: { any: [{ kind: closure_expression }, { kind: async_block }, { kind: function_item }] }
        any: [{ kind: match_block }, { kind: block }]
        follows:
          any:
            - pattern: $MUTEX.lock().unwrap().$METHOD($$$)
            - pattern: $MUTEX.lock().await.$METHOD($$$)
            - kind: let_condition
              has:
                field: value
                any:
                  - pattern: $MUTEX.lock().unwrap().$METHOD($$$)
                  - pattern: $MUTEX.lock().await.$METHOD($$$)
        # A plain condition drops its temporaries before the block runs.
        inside:
          any: [{ kind: match_expression }, { has: { kind: let_condition } }]
flag:
  - |
    fn get(&self, key: u32) -> u32 {
        match self.cache.lock().unwrap().get(&key) {
            Some(value) => *value,
            None => *self.cache.lock().unwrap().entry(key).or_default(),
        }
    }
  - |
    async fn drain(queue: &Mutex<Vec<Job>>) {
        while let Some(job) = queue.lock().await.pop() {
            queue.lock().await.extend(job.children());
        }
    }
leave-alone:
  - |
    fn fill(queue: &Mutex<Vec<Job>>) {
        if queue.lock().unwrap().is_empty() {
            queue.lock().unwrap().push(Job::idle());
        }
    }
  - |
    fn pass(from: &Mutex<Vec<Job>>, to: &Mutex<Vec<Job>>) {
        if let Some(job) = from.lock().unwrap().pop() {
            to.lock().unwrap().push(job);
        }
    }
