# For .pre-commit-config.yaml. Runs the built-in checks on what is staged.
repos:
  - repo: https://github.com/org/reviewer-action
    rev: v1.0.0
    hooks:
      - id: reviewer
