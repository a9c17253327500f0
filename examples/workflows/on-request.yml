# Reviews only when someone with write access comments `/review`. This works on forks too.
name: Review

on:
  issue_comment: # zizmor: ignore[dangerous-triggers] only writers are obeyed, and no code of the change is run
    types: [created]

permissions: {}

jobs:
  review:
    name: Review
    # This only saves starting a job. The action asks GitHub whether the author may write.
    if: >-
      github.event.issue.pull_request
      && startsWith(github.event.comment.body, '/review')
      && contains(fromJSON('["OWNER", "MEMBER", "COLLABORATOR"]'), github.event.comment.author_association)
    concurrency:
      group: reviewer-${{ github.event.issue.number }}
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
