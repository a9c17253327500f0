language: yaml
triggers: [github.event., github.head_ref]
---
title: Untrusted text expanded into a workflow script
severity: high
agent: security
files: [".github/workflows/*", "**/action.{yml,yaml}"]
in-tests: true
# The expression yields the text itself. A comparison or `contains(...)` yields only a bool.
line: >-
  (?x) \$\{\{ \s* (?: [^}]* (?: \|\| | && ) \s* )? (?: to(?:JSON|Json) \( \s* )?
  github\. (?: head_ref | event\. (?:
  (?: issue | pull_request | discussion | comment | review | review_comment ) \. (?: title | body )
  | pull_request\.head\. (?: ref | label | repo\. (?: default_branch | description | homepage ) )
  | (?: head_commit | workflow_run\.head_commit | commits [\[\].*0-9]+? ) \. (?: message | (?: author | committer ) \. (?: name | email ) )
  | workflow_run\. (?: head_branch | display_title | pull_requests [\[\].*0-9]+? \.head\.ref )
  | pages [\[\].*0-9]+? \.page_name ) )
  \s* \)? \s* (?: \}\} | \|\| )
issue: Text that an outsider writes is expanded into a script.
comment: The expression is pasted into the script before it runs, so a crafted title, comment or branch name executes as code with this job's token and secrets. Pass it through `env:` and read the variable in the script.
fix: Pass the value through `env:` and read the variable in the script.
rule:
  kind: block_mapping_pair
  has: { field: key, regex: '^(run|script)$' }
  # A job may be named `run` too.
  not: { has: { field: value, has: { kind: block_mapping } } }
flag:
  - |
    steps:
      - run: echo "${{ github.event.pull_request.title }}"
  - |
    steps:
      - uses: actions/github-script@v7
        with:
          script: |
            const branch = "${{ inputs.branch || github.head_ref }}";
  - |
    steps:
      - run: notify "${{ github.event.commits[0].message }}"
leave-alone:
  - |
    jobs:
      run:
        steps:
          - run: echo "$TITLE"
            env:
              TITLE: ${{ github.event.pull_request.title }}
  - |
    steps:
      - run: gh pr view ${{ github.event.pull_request.number }}
      - run: echo ${{ contains(github.event.issue.title, 'bug') }} ${{ github.head_ref == 'main' }}
