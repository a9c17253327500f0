# Reviews with no stored key. Anthropic must have a federation rule that trusts this repository's pull requests.
# For OpenAI, give `identity-provider-id` and `service-account-id` instead. The ids are no secrets.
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
      id-token: write # To sign in to the model's provider.
    steps:
      - uses: org/reviewer-action@v1 # zizmor: ignore[unpinned-uses] the tag follows releases
        with:
          provider: anthropic
          federation-rule-id: ${{ vars.ANTHROPIC_FEDERATION_RULE_ID }}
          organization-id: ${{ vars.ANTHROPIC_ORGANIZATION_ID }}
          service-account-id: ${{ vars.ANTHROPIC_SERVICE_ACCOUNT_ID }}
