language: rust
triggers: ["let _ ="]
---
title: Guard or permit dropped at once
severity: high
agent: async
issue: "`let _` drops the guard on the same line."
comment: "`let _` drops the guard at once, so the code after it runs without it. Bind it to a name such as `_guard`."
fix: Bind the guard to a name such as `_guard`.
rule:
  kind: let_declaration
  regex: '^let _ ='
  has:
    field: value
    regex: '(\.(lock|lock_owned|acquire|acquire_owned)\(\)\s*\.await(\?|\s*\.unwrap\(\)|\s*\.expect\("[^"]*"\))?|\.entered\(\)|span\.enter\(\))$'
  # As the last statement, it only waits for the lock to be free.
  precedes: { stopBy: end, regex: '^[a-z]' }
flag:
  - "async fn upload(limit: &Semaphore) { let _ = limit.acquire().await?; send().await; }"
  - "async fn save(state: &Mutex<()>) { let _ = state.lock().await; write().await; }"
leave-alone:
  - "async fn upload(limit: &Semaphore) { let _permit = limit.acquire().await?; send().await; }"
  - "async fn wait_until_idle(state: &Mutex<()>) { let _ = state.lock().await; }"
