# Reviews every pull request with the model, those from forks included. Use it in place of a `pull_request` workflow.
#
# Anyone who can open a pull request can then spend on your key, up to the caps below for each one. To decide case by
# case, use on-request.yml. In a public repository, an administrator must allow `pull_request_target` in an Actions
# policy.
name: Review

# The trigger is dangerous where a job runs the fork's code. This job checks nothing out, and the action reads the
# change as data. Add no step that builds or runs it.
on: # zizmor: ignore[dangerous-triggers]
  pull_request_target:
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
      - uses: org/reviewer-action@v1 # zizmor: ignore[unpinned-uses] the tag follows releases
        with:
          provider: anthropic
          api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          max-cost: 2
          max-cost-per-pr: 5
