language: rust
triggers: [todo!]
---
title: "`todo!()` outside tests"
severity: high
agent: errors
issue: "`todo!()` panics when this path runs."
comment: "`todo!()` panics as soon as this path runs. Finish it, or return an error until it is supported."
fix: Implement the path or return an error.
rule:
  kind: macro_invocation
  has: { field: macro, regex: '^((std|core)::)?todo$' }
flag:
  - "fn refund(order: &Order) -> Receipt { todo!() }"
  - 'fn run(mode: Mode) { match mode { Mode::Fast => fast(), Mode::Safe => todo!("later") } }'
leave-alone:
  - "#[test] fn refunds() { todo!() }"
  - 'fn hint() -> String { "replace todo!() with a body".into() }'
  - "fn stub() -> TokenStream { quote! { todo!() } }"
