# The GitLab CI component. docs/forges.md shows how to include it.
spec:
  inputs:
    job-name:
      description: The job's name. It must not be `reviewer`, which is the commit status.
      default: code-review
    stage:
      description: One of the project's stages. The job does not wait for earlier ones.
      default: test
    image:
      description: The image to run.
      default: ghcr.io/org/reviewer-action:v1
    provider:
      description: "`anthropic`, `openai`, or `none` for built-in checks only. Detected from the key if empty."
      default: ""
    model:
      description: The model that reviews. Each provider has a default.
      default: ""
    drafts:
      description: Review drafts too. Marking one as ready starts no pipeline, so a skipped draft could be merged unread.
      default: "true"
    fail-on:
      description: Fail the job while a finding of this severity or above is open.
      default: ""
    max-cost:
      description: US dollars for one run.
      default: ""
---
"$[[ inputs.job-name ]]":
  stage: $[[ inputs.stage ]]
  needs: []
  image:
    name: $[[ inputs.image ]]
    entrypoint: [""]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # Here it only writes the empty report that GitLab compares a merge request's with.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  resource_group: reviewer-$CI_MERGE_REQUEST_IID
  timeout: 30 minutes
  inherit:
    default: [tags]
  variables:
    GIT_DEPTH: "1"
  # An empty flag sets nothing, so the project's variables and its settings file have their say.
  script:
    - >-
      reviewer ci --provider="$[[ inputs.provider ]]" --model="$[[ inputs.model ]]" --drafts="$[[ inputs.drafts ]]"
      --fail-on="$[[ inputs.fail-on ]]" --max-cost="$[[ inputs.max-cost ]]"
  artifacts:
    when: always
    paths: [reviewer-findings.json]
    reports:
      codequality: gl-code-quality-report.json
