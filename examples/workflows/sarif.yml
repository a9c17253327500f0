# Shows findings as code scanning alerts. The input `upload-sarif: true` does the same without the other two steps.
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
      security-events: write # To upload SARIF.
      actions: read # The upload needs this in a private repository.
    steps:
      # The findings' line numbers are those of the head, and the upload reads the commit from the checkout.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          persist-credentials: false
      - uses: org/reviewer-action@v1 # zizmor: ignore[unpinned-uses] the tag follows releases
        id: review
        with:
          provider: anthropic
          api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          max-inline: 0 # Alerts show on the changed lines, where a comment would say the same.
      # The output is empty after an unfinished review, whose upload would close alerts that still stand.
      - if: ${{ !cancelled() && steps.review.outputs.sarif-file != '' }}
        uses: github/codeql-action/upload-sarif@8aad20d150bbac5944a9f9d289da16a4b0d87c1e # v4.36.2
        with:
          sarif_file: ${{ steps.review.outputs.sarif-file }}
          ref: ${{ steps.review.outputs.ref }}
          sha: ${{ steps.review.outputs.head-sha }}
