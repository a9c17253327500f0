# Plans an audit once, spreads its tasks over four jobs, then writes SARIF and commits the ledger.
name: Sharded audit

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions: {}

concurrency:
  group: reviewer-audit

jobs:
  prepare:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
    outputs:
      status: ${{ steps.prepare.outputs.status }}
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          fetch-depth: 0 # The last audited commit must be in the clone.
          persist-credentials: false
      - id: prepare
        uses: org/reviewer-action@v1 # zizmor: ignore[unpinned-uses] the tag follows releases
        with:
          command: prepare
          work-dir: reviewer-work
          max-groups: 0
          max-total-tokens: 20000000 # For all jobs together.
          max-cost: 50 # Likewise, in US dollars.
          deadline: 50m # For each job.
      - if: steps.prepare.outputs.status == 'waiting'
        uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: audit-plan
          path: reviewer-work
          include-hidden-files: true # The work directory holds a dot-file.
          retention-days: 3

  work:
    needs: prepare
    if: needs.prepare.outputs.status == 'waiting'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4.3.0
        with:
          name: audit-plan
          path: reviewer-work
      - uses: org/reviewer-action@v1 # zizmor: ignore[unpinned-uses] the tag follows releases
        with:
          command: work
          work-dir: reviewer-work
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
          provider: anthropic
          api-key: ${{ secrets.ANTHROPIC_API_KEY }}
      # A shard that failed still hands over the answers that it paid for.
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: audit-answers-${{ matrix.shard }}
          path: reviewer-work/out
          if-no-files-found: ignore
          overwrite: true
          retention-days: 3

  finalize:
    needs: [prepare, work]
    if: ${{ !cancelled() && needs.prepare.outputs.status == 'waiting' }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write # To commit the ledger.
      security-events: write # To upload SARIF.
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4.3.0
        with:
          name: audit-plan
          path: reviewer-work
      - uses: actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4.3.0
        with:
          pattern: audit-answers-*
          merge-multiple: true
          path: reviewer-work/out
      - name: Answer what the shards left, then merge and verify
        uses: org/reviewer-action@v1 # zizmor: ignore[unpinned-uses] the tag follows releases
        with:
          command: work
          work-dir: reviewer-work
          provider: anthropic
          api-key: ${{ secrets.ANTHROPIC_API_KEY }}
      - id: audit
        uses: org/reviewer-action@v1 # zizmor: ignore[unpinned-uses] the tag follows releases
        with:
          command: finalize
          work-dir: reviewer-work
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
