language: rust
triggers: [extension]
---
title: File extension written with its dot
severity: medium
agent: errors
line: '"\.[a-zA-Z]'
issue: The extension is written with a dot, which `Path` leaves out.
comment: "`Path` extensions have no leading dot: `extension()` never returns one, and setting one gives a name with two dots. Drop the dot."
fix: Drop the dot from the extension.
rule:
  any:
    - kind: call_expression
      all:
        - has: { field: function, regex: '\.(with|set)_extension$' }
        - has: { field: arguments, regex: '^\("\.[a-zA-Z]' }
    - kind: binary_expression
      regex: '^[a-z_.()]+\.extension\(\)[^"&=]*[=!]= (Some\()?(OsStr::new\()?"\.[a-zA-Z]'
    - kind: call_expression
      regex: '^[a-z_.()]+\.extension\(\)\.is_some_and\(\|[a-z_]+\| [a-z_]+ == "\.[a-zA-Z]'
flag:
  - 'fn backup(path: &Path) -> PathBuf { path.with_extension(".bak") }'
  - 'fn is_json(path: &Path) -> bool { path.extension() == Some(OsStr::new(".json")) }'
  - 'fn is_json(path: &Path) -> bool { path.extension().is_some_and(|end| end == ".json") }'
leave-alone:
  - 'fn backup(path: &Path) -> PathBuf { path.with_extension("bak") }'
  - 'fn is_ignore(path: &Path, name: &str) -> bool { path.extension().is_none() && name == ".gitignore" }'
