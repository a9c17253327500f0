name: Review
on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]
jobs:
  review:
    runs-on: ubuntu-latest
    concurrency: reviewer-${{ github.event.pull_request.number }}
    permissions:
      contents: read
      pull-requests: write
      statuses: write # To set the commit status `reviewer`.
      issues: read # To read the issues that the pull request closes.
    steps:
      - uses: org/reviewer-action@v1 # zizmor: ignore[unpinned-uses] the tag follows releases
        with:
          provider: anthropic
          api-key: ${{ secrets.ANTHROPIC_API_KEY }}
