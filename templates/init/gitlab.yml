# Reviews each merge request. Every setting can be given here as a variable, such as REVIEWER_FAIL_ON: high.
code-review:
  stage: %STAGE% # One of the project's stages.
  needs: []
  image:
    name: %IMAGE%:%TAG%
    entrypoint: [""]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # Here it only writes the empty report that GitLab compares a merge request's with.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  # One run at a time for each merge request, so that nothing is said twice.
  resource_group: reviewer-$CI_MERGE_REQUEST_IID
  timeout: 30 minutes
  # Nothing of the change may run beside the keys, so the project's own scripts are not inherited.
  inherit:
    default: [tags]
  variables:
    GIT_DEPTH: "1"
    REVIEWER_PROVIDER: %PROVIDER%
    # Marking a draft as ready starts no pipeline, so a draft that was skipped could be merged unread.
    REVIEWER_DRAFTS: "true"
  script:
    - reviewer ci
  artifacts:
    when: always
    paths: [reviewer-findings.json]
    reports:
      codequality: gl-code-quality-report.json
