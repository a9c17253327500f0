language: rust
triggers: [tempdir(), "TempDir::new()"]
---
title: Temporary directory deleted before its path is used
severity: high
agent: errors
in-tests: true
issue: The temporary directory is deleted at the end of the statement that takes its path.
comment: Nothing keeps the `TempDir`, so the directory is deleted at the end of this statement and the path points at nothing. Bind it to a variable that outlives the path.
fix: Bind the `TempDir` to a variable that outlives the path.
rule:
  kind: let_declaration
  has:
    field: value
    regex: '^(tempfile::)?(tempdir|TempDir::new)\(\)\s*(\?|\.unwrap\(\)|\.expect\("[^"]*"\))\s*\.path\(\)\s*\.(to_owned|to_path_buf|join)\('
  # It is also a way to name a path that does not exist.
  not: { regex: 'exist|missing|absent|no.?such|not.?found' }
flag:
  - 'fn stage() -> Result<()> { let file = tempfile::tempdir()?.path().join("out"); fs::write(file, "") }'
  - "#[test] fn saves() { let folder = TempDir::new().unwrap().path().to_path_buf(); save(&folder); }"
leave-alone:
  - 'fn stage() -> Result<()> { let folder = tempdir()?; fs::write(folder.path().join("out"), "") }'
  - "fn stage() -> Result<PathBuf> { let folder = tempdir()?.keep(); Ok(folder) }"
  - '#[test] fn fails() { let path = tempdir().unwrap().path().join("missing"); open(path).unwrap_err(); }'
