language: rust
triggers: ["exit(0)"]
---
title: Exit code 0 after an error
severity: medium
agent: errors
issue: The process reports an error and then exits with code 0.
comment: This prints the error and exits with 0, so scripts and supervisors see success. Exit with a non-zero code.
fix: Exit with a non-zero code.
rule:
  kind: expression_statement
  regex: '^(std::)?(process::)?exit\(0\);$'
  follows: { regex: '^(eprintln|(log::|tracing::)?error)!' }
  inside:
    kind: block
    inside:
      kind: match_arm
      has: { field: pattern, regex: '^Err\([a-z_]+\)$' }
flag:
  - |
    fn main() {
        match run() {
            Ok(()) => {}
            Err(error) => {
                eprintln!("{error}");
                std::process::exit(0);
            }
        }
    }
leave-alone:
  - |
    fn main() {
        match run() {
            Err(error) if error.kind() == BrokenPipe => {
                eprintln!("output closed");
                std::process::exit(0);
            }
            _ => {}
        }
    }
