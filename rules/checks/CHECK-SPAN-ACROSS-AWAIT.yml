language: rust
triggers: [".enter()", ".entered()"]
---
title: Tracing span entered across an await
severity: medium
agent: async
issue: A span's guard is held across an `.await`.
comment: The span stays entered while this task waits at the `.await` below, so other tasks' events on the thread are recorded under it. Attach it with `.instrument(span)`.
fix: Attach the span to the future with `.instrument(span)`.
rule:
  kind: let_declaration
  regex: '^let _[a-z]'
  has: { field: value, regex: '(?s)^[a-z_.:]*span(!.*)?\s*\.enter(ed)?\(\)$' }
  precedes:
    stopBy: { regex: '^drop\(|\.exit\(\)' }
    has: { kind: await_expression, stopBy: end }
    not: { regex: '(?-u:\b)async(?-u:\b)' }
flag:
  - "async fn serve(span: Span) { let _guard = span.enter(); respond().await; }"
  - 'async fn serve() { let _span = info_span!("serve").entered(); let body = read().await?; }'
leave-alone:
  - "async fn serve(span: Span) { { let _guard = span.enter(); prepare(); } respond().await; }"
  - "async fn serve(span: Span) { let _guard = span.enter(); drop(_guard); respond().await; }"
  - "fn serve(span: Span) { let _guard = span.enter(); spawn(async { respond().await }); }"
