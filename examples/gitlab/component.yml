# For .gitlab-ci.yml, on a server that mirrors this repository. Change the path to that of your mirror.
include:
  - component: $CI_SERVER_FQDN/org/reviewer-action/review@v1
    inputs:
      fail-on: high
