# Keeps the model's answers when a review fails, so that "Re-run failed jobs" pays only for those that are missing.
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
      - uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: .reviewer
          key: reviewer-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: reviewer-${{ github.run_id }}-
      - uses: org/reviewer-action@v1 # zizmor: ignore[unpinned-uses] the tag follows releases
        id: review
        with:
          provider: anthropic
          api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          work-dir: .reviewer # Other steps see only the workspace. Git must not track this folder.
      - if: always() && steps.review.outcome != 'success'
        uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: .reviewer
          key: reviewer-${{ github.run_id }}-${{ github.run_attempt }}
