# Gates merge requests with .prr/recipes/merge.yaml. Include it in .gitlab-ci.yml, and set these CI/CD variables:
#   PRR_SOURCE, the git URL of your copy of prr, and PRR_COMMIT, the full id of the commit to build;
#   GITLAB_TOKEN, a project access token with the scope api and the role Developer;
#   a key for each provider. Mask the token and the keys, but do not protect them, or this job will not get them.

# The build has a job of its own, so that no command of a review can change what is cached.
prr-build:
  image: golang:1.26
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  cache:
    key: prr-$PRR_COMMIT-$CI_MERGE_REQUEST_IID
    paths: [.prr-bin]
  artifacts:
    paths: [.prr-bin]
  script:
    - |
      if [ -n "$(git ls-files .prr-bin)" ]; then
        echo "The branch must not supply .prr-bin." >&2
        git rm -rqf .prr-bin
        exit 1
      fi
      if [ ! -x .prr-bin/prr ]; then
        source=$(mktemp -d)
        git -C "$source" init -q
        git -C "$source" fetch -q --depth 1 "${PRR_SOURCE:?set this variable}" "${PRR_COMMIT:?set this variable}"
        git -C "$source" checkout -q FETCH_HEAD
        go build -C "$source" -o "$PWD/.prr-bin/prr" ./cmd/prr
      fi

review:
  image: golang:1.26
  needs: [prr-build]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  resource_group: review-$CI_MERGE_REQUEST_IID
  timeout: 30m
  script:
    - rm -f prr-quality.json
    - .prr-bin/prr run "${PRR_RECIPE:-merge}" --pr --post --fail-on high --output codequality=prr-quality.json
  artifacts:
    when: always
    reports:
      codequality: prr-quality.json
