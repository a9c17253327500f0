# The GitLab CI component. docs/forges.md shows how to include it.
spec:
  inputs:
    job-name:
      description: The job's name. It must not be `reviewer`, which is the commit status.
      default: review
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
  resource_group: reviewer-$CI_MERGE_REQUEST_IID
  timeout: 30 minutes
  inherit:
    default: [tags]
  # An empty variable sets nothing, so the repository's settings file has its say.
  variables:
    GIT_DEPTH: "1"
    REVIEWER_PROVIDER: "$[[ inputs.provider ]]"
    REVIEWER_MODEL: "$[[ inputs.model ]]"
    REVIEWER_FAIL_ON: "$[[ inputs.fail-on ]]"
    REVIEWER_MAX_COST: "$[[ inputs.max-cost ]]"
  script:
    - reviewer ci
  artifacts:
    when: always
    paths: [reviewer-findings.json]
    reports:
      codequality: gl-code-quality-report.json
