language: rust
triggers: ["BufWriter::new"]
---
title: Buffered writer given away unflushed
severity: medium
agent: errors
issue: The `BufWriter` is dropped without a flush, which hides write errors.
comment: The `BufWriter` writes its last block when it is dropped and ignores any error, so a full disk leaves a cut file and an `Ok`. Keep the writer and call `flush()`.
fix: Bind the writer, pass it by `&mut`, and call `flush()`.
rule:
  kind: call_expression
  all:
    - has: { field: function, regex: '^(serde_json|serde_yaml|bincode)::(to_writer|to_writer_pretty|serialize_into)$' }
    - has: { field: arguments, regex: '^\(\s*(&mut )?(std::)?(io::)?BufWriter::new\(' }
flag:
  - "fn save(file: File, state: &State) -> Result<()> { serde_json::to_writer(BufWriter::new(file), state) }"
leave-alone:
  - |
    fn save(file: File, state: &State) -> Result<()> {
        let mut out = BufWriter::new(file);
        serde_json::to_writer(&mut out, state)?;
        Ok(out.flush()?)
    }
