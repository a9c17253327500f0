language: rust
triggers: ["0o"]
---
title: World-writable permissions
severity: medium
agent: security
line: 'mode\(0o'
issue: The permissions let every local user write.
comment: This mode lets every user of the machine change the contents, and the umask does not apply to permissions set this way. Use `0o600` or `0o644`, or `0o700` or `0o755` for a folder.
fix: Clear the write bit for others.
rule:
  kind: call_expression
  regex: '(Permissions::from_mode|\.set_mode)\(0o0?[0-7][0-7][2367]\)$'
  not: { inside: { kind: let_declaration, regex: 'mask' } }
flag:
  - "fn share(path: &Path) -> io::Result<()> { fs::set_permissions(path, Permissions::from_mode(0o777)) }"
  - "fn share(permissions: &mut Permissions) { permissions.set_mode(0o666); }"
leave-alone:
  - "fn share(path: &Path) -> io::Result<()> { fs::set_permissions(path, Permissions::from_mode(0o755)) }"
  - "fn scratch(path: &Path) -> io::Result<()> { fs::set_permissions(path, Permissions::from_mode(0o1777)) }"
  - "fn create(path: &Path) -> io::Result<File> { OpenOptions::new().mode(0o666).open(path) }"
