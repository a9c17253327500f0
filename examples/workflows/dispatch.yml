# Reviews each push, and any pull request again from the Actions tab or with
#
#     gh workflow run Review -f pr-number=42
#
# A dispatched run reads the whole change, and posts nothing that was said before. It has the repository's secrets, so
# it can review a fork.
name: Review

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]
  workflow_dispatch:
    inputs:
      pr-number:
        description: The pull request to review
        required: true

permissions: {}

jobs:
  review:
    name: Review
    concurrency:
      group: reviewer-${{ github.event.pull_request.number || inputs.pr-number }}
    runs-on: ubuntu-latest
    permissions:
      contents: read # To fetch the change.
      pull-requests: write # To post the review.
      statuses: write # To set the commit status `reviewer`.
      issues: read # To read the issues that the pull request closes.
    steps:
      - uses: org/reviewer-action@v1 # zizmor: ignore[unpinned-uses] the tag follows releases
        with:
          provider: anthropic
          api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          pr-number: ${{ inputs.pr-number }}
