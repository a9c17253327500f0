name: Reviewer for pull requests
description: Reviews a pull request with seven agents, says each defect once, and stays within a budget.
branding:
  icon: eye
  color: purple

# Only the token has a default here. Any other would override the repository's .github/reviewer.toml.
inputs:
  github-token:
    description: "The token for GitHub. Posting needs `pull-requests: write`."
    default: ${{ github.token }}
  command:
    description: "What to do: `review`, `audit`, or a step of a sharded audit: `prepare`, `work` or `finalize`. Default: `review`."
  pr-number:
    description: "The pull request to review on `workflow_dispatch`."
  shard:
    description: "For `work`: the share of the tasks to answer, as `I/N`."
  chunk:
    description: "For an audit: the most files in a group, if `max-groups` is 0."
  max-groups:
    description: "For an audit: how many groups the files are spread over; 0 for no limit."

  # Generated from the settings: see CONTRIBUTING.md.
  provider:
    description: "The model's protocol: `anthropic`, `openai`, or `none` for built-in checks only. Detected from the key if unset."
  model:
    description: "The model that reviews and verifies. Each provider has a default."
  fallback-model:
    description: "A model of the same provider that takes a task when the first one fails it."
  helper-model:
    description: "A cheaper model of the same provider for merging, triage and the summary."
  effort:
    description: "How hard the model thinks: `none`, `minimal`, `low`, `medium`, `high`, `xhigh` or `max`. A model that lacks it gets the nearest."
  context-window:
    description: "The model's input limit in tokens, where the built-in table lacks it."
  input-price:
    description: "US dollars per million input tokens, where the built-in table lacks the model."
  output-price:
    description: "US dollars per million output tokens."
  cached-price:
    description: "US dollars per million tokens read from the cache. The input price if unset."
  max-total-tokens:
    description: "The most tokens that a run may use. Cache reads do not count. Default: `4000000`."
  max-cost:
    description: "The most US dollars that a run may spend, or `none`. Default: `5`."
  max-cost-per-pr:
    description: "The most US dollars that all runs on one pull request may spend together, or `none`."
  deadline:
    description: "How long the model may work, such as `90s` or `10m`. What it has found by then is reported. Default: `20m`."
  concurrency:
    description: "How many tasks run at once. Default: `24`."
  max-tool-turns:
    description: "How many rounds of tool calls one task may make. Default: `8`."
  depth:
    description: "`full` runs seven agents, `quick` runs one. Default: `full`."
  triage:
    description: "Let a model choose which agents the change needs. Default: `false`."
  verify:
    description: "Let a verifier try to refute each finding. Default: `true`."
  learn:
    description: "Show the verifier what writers dismissed on other pull requests. It can then turn a like finding into advice. Default: `true`."
  full:
    description: "Read everything, even what an earlier run reviewed or audited. Default: `false`."
  exclude:
    description: "Globs of files that are neither reviewed nor readable by the model."
  rules-dir:
    description: "The folder of Markdown rules, in place of `.review/rules`."
  packs:
    description: "Packs to switch on, beside those detected."
  disable:
    description: "Rule ids, globs of rule ids, or packs to switch off."
  severities:
    description: "Fixed severities by rule id. Outside the file, write `ID=high`."
  lint-results:
    description: "Paths or globs of linters' results, as SARIF, rdjson, Checkstyle or Cargo's JSON. Those on changed lines join the review."
  min-severity:
    description: "The least severity that is posted. At medium, confirmed lows are listed in the body. Reports keep everything. Default: `medium`."
  max-inline:
    description: "The most inline comments in one review. Further findings are listed in its body. Default: `50`."
  fail-on:
    description: "Exit with 3 while a finding of this severity or above is open, or `never`. Default: `never`."
  advice:
    description: "Where true remarks that are not defects go: `list` in the review body, `inline`, or `off`. Default: `list`."
  suggestions:
    description: "Offer small, certain fixes as suggestion blocks. Default: `true`."
  summary:
    description: "The review body: `plain`, `model` to add a written summary and a walkthrough, or `off` for the verdict and findings alone. Default: `plain`."
  language:
    description: "The language of comments, such as `Japanese`."
  mode:
    description: "When the action reviews: `every-push`, `first-push` or `on-request`. Default: `every-push`."
  drafts:
    description: "Review draft pull requests. Default: `false`."
  skip-labels:
    description: "Labels that make the action skip a pull request."
  skip-authors:
    description: "Logins whose pull requests the action skips."
  instance:
    description: "A name that keeps this workflow's state apart from another's on the same pull request. Default: `default`."
  forge:
    description: "Where the pull requests are: `github`, `gitea` (also for Forgejo) or `gitlab`. Detected from the runner, the address or the remote if unset."
  dry-run:
    description: "Review, but write nothing to the pull request or to an audit's ledger. Default: `false`."
  work-dir:
    description: "Where tasks and answers are kept, so that a run can resume. A temporary folder if unset."
  sarif-file:
    description: "Where to write SARIF. The action's default is `reviewer.sarif`."
  upload-sarif:
    description: "Send SARIF to code scanning. Needs `security-events: write`. Default: `false`."
  api-key:
    description: "The model host's key. Also read from `ANTHROPIC_API_KEY` or `OPENAI_API_KEY`."
  auth-token:
    description: "A bearer token for a gateway, sent in place of the key. Also read from `ANTHROPIC_AUTH_TOKEN`."
  base-url:
    description: "The model host's address: with `/v1` for `openai`, without it for `anthropic`."
  model-headers:
    description: "Further headers for the model host, one `Name: value` a line."
  federation-rule-id:
    description: "In place of a key: Anthropic's federation rule that trusts this workflow. Needs `id-token: write`."
  identity-provider-id:
    description: "In place of a key: OpenAI's identity provider that trusts this workflow. Needs `id-token: write`."
  organization-id:
    description: "The Anthropic organisation that holds `federation-rule-id`."
  service-account-id:
    description: "The service account that a workflow with no key acts as. OpenAI needs it."
  workspace-id:
    description: "The Anthropic workspace that a workflow with no key spends in."
  oidc-audience:
    description: "The audience of GitHub's OIDC token, if the provider expects another than its API's address."
  token-url:
    description: "Where GitHub's OIDC token is exchanged, if not below `base-url` (Anthropic) or at OpenAI's own address."
  ca-file:
    description: "A PEM file of further certificate authorities to trust."
  # End of the generated part.

outputs:
  status:
    description: "`complete`, `limited`, `skipped`, `partial`, `failed` or `over-budget`; between an audit's steps, `waiting`."
  findings:
    description: "How many findings are open, new or carried over."
  posted:
    description: "How many comments this run posted."
  review-url:
    description: "The review on GitHub, once posted."
  findings-file:
    description: "The path of the findings as JSON, relative to the workspace."
  sarif-file:
    description: "The path of the SARIF file, relative to the workspace. Empty when it is unsafe to upload."
  head-sha:
    description: "The commit that was reviewed."
  ref:
    description: "The ref that the SARIF file belongs to, such as `refs/pull/7/head`."
  tokens:
    description: "Tokens used, without cache reads."
  cost:
    description: "US dollars spent. Empty if the model's price is unknown."

runs:
  using: docker
  image: Dockerfile
