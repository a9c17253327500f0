language: yaml
triggers: [pull_request.head., pull_request.merge_commit_sha, github.head_ref, refs/pull/]
---
title: Pull request's code checked out under `pull_request_target`
severity: high
agent: security
files: [".github/workflows/*"]
in-tests: true
issue: A `pull_request_target` workflow checks out the pull request's code.
comment: "`pull_request_target` runs with the repository's secrets and token, and this checks out the contributor's code. If a later step builds or runs any of it, a fork can take both. Build it under `pull_request` instead."
fix: Build the pull request's code in a `pull_request` workflow.
rule:
  kind: block_mapping_pair
  has: { field: key, regex: '^ref$' }
  all:
    - inside:
        stopBy: { kind: block_sequence_item }
        kind: block_sequence_item
        regex: 'uses:\s*.?actions/checkout@'
    - inside:
        stopBy: end
        kind: block_mapping
        has:
          all:
            - has: { field: key, regex: '^.?on.?$' }
            - has: { stopBy: end, kind: string_scalar, regex: '^pull_request_target$' }
flag:
  - |
    on: pull_request_target
    jobs:
      build:
        steps:
          - uses: actions/checkout@v4
            with:
              ref: ${{ github.event.pull_request.head.sha }}
          - run: make
leave-alone:
  - |
    on: pull_request # not pull_request_target
    jobs:
      build:
        steps:
          - uses: actions/checkout@v4
            with:
              ref: ${{ github.event.pull_request.head.sha }}
  - |
    on: [pull_request_target]
    jobs:
      label:
        steps:
          - uses: actions/checkout@v4
            with:
              ref: ${{ github.event.pull_request.base.sha }}
