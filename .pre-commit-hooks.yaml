- id: reviewer
  name: reviewer
  description: Reviews the staged changes. Set `args` without `--provider=none` to use a model.
  language: rust
  entry: sh -c 'git diff --cached --quiet || git diff --cached --no-color --no-ext-diff | reviewer diff "$@"' reviewer
  args: [--provider=none, --fail-on=high]
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
