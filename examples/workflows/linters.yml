# Adds a linter's results to the review. Many linters execute the code or the configuration that they check, so do not
# add `pull_request_target` or comment triggers to this workflow: they would give a fork's code your secrets.
name: Review

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]

permissions: {}

jobs:
  review:
    name: Review
    concurrency:
      group: reviewer-${{ github.event.pull_request.number }}
    runs-on: ubuntu-latest
    permissions:
      contents: read # To fetch the change.
      pull-requests: write # To post the review.
      statuses: write # To set the commit status `reviewer`.
      issues: read # To read the issues that the pull request closes.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: pipx run ruff check --exit-zero --output-format sarif --output-file ruff.sarif
      - uses: org/reviewer-action@v1 # zizmor: ignore[unpinned-uses] the tag follows releases
        with:
          provider: anthropic
          api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          lint-results: ruff.sarif
