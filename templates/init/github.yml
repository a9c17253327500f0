name: Review

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]
  # For `/review`, and for replies to the reviewer's comments.
  issue_comment: # zizmor: ignore[dangerous-triggers] only writers are obeyed, and no code of the change is run
    types: [created]
  pull_request_review_comment:
    types: [created]
  workflow_dispatch:
    inputs:
      pr-number:
        description: The pull request to review
        required: true

permissions: {}

jobs:
  review:
    name: Review
    # Only one job of a group can wait, so a comment that asks nothing of the reviewer must not start one.
    if: >-
      !github.event.comment || (
        contains(fromJSON('["OWNER", "MEMBER", "COLLABORATOR"]'), github.event.comment.author_association)
        && github.event.comment.user.type != 'Bot'
        && (github.event.issue.pull_request || github.event.pull_request)
        && (startsWith(github.event.comment.body, '/review') || github.event.comment.in_reply_to_id)
      )
    # One run at a time for each pull request, so that nothing is said twice.
    concurrency:
      group: reviewer-${{ github.event.pull_request.number || github.event.issue.number || inputs.pr-number }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read # To fetch the change. With `write`, the threads of fixed findings are resolved too.
      pull-requests: write # To post the review.
      statuses: write # To set the commit status `reviewer`.
      issues: read # To read the issues that the pull request closes.
    steps:
      - uses: %ACTION%@%TAG% # zizmor: ignore[unpinned-uses] the tag follows releases; pin a commit if you prefer
        with:
          %MODEL%
          pr-number: ${{ inputs.pr-number }}
