name: Review

on:
  pull_request:
    # A draft becomes ready when its title is edited. Any other edit costs nothing.
    types: [opened, synchronize, reopened, edited]
  # For `/review`, and for replies to the reviewer's comments.
  issue_comment:
    types: [created]
  pull_request_review_comment:
    types: [created]

# One run at a time for each pull request, so that nothing is said twice. Older servers ignore this.
# Only one run of a group can wait, so a comment that holds no command must not take a review's place.
concurrency:
  group: >-
    reviewer-${{ github.event.pull_request.number || github.event.issue.number }}-${{
    github.event_name == 'pull_request' || contains(github.event.comment.body, '/review') }}
  cancel-in-progress: false

jobs:
  review:
    name: Review
    if: github.event.pull_request || github.event.issue.pull_request
    runs-on: ubuntu-latest # The label of a runner that can start containers.
    timeout-minutes: 30
    steps:
      - uses: %REPOSITORY%@%TAG%
        with:
          %MODEL%
