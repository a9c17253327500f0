# Audits the default branch each week, and commits the ledger so that the next audit reads only what changed.
name: Audit

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions: {}

concurrency:
  group: reviewer-audit

jobs:
  audit:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write # To commit the ledger.
      security-events: write # To upload SARIF.
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          fetch-depth: 0 # The last audited commit must be in the clone.
          persist-credentials: false
      - id: audit
        uses: org/reviewer-action@v1 # zizmor: ignore[unpinned-uses] the tag follows releases
        with:
          command: audit
          provider: anthropic
          api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          max-cost: 20 # US dollars. `reviewer audit --estimate` tells what the first audit needs.
          deadline: 50m
          upload-sarif: true
      - name: Keep the ledger
        # `fail-on` fails the step above after a complete audit too.
        if: ${{ !cancelled() && steps.audit.outputs.status == 'complete' }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          git add --force .agents/reviews
          git diff --cached --quiet && exit 0
          git commit --message "Record the audit of ${GITHUB_SHA::10}"
          gh auth setup-git
          git pull --rebase origin "$GITHUB_REF"
          git push origin "HEAD:$GITHUB_REF"
