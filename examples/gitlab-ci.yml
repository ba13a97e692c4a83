# The whole manifest in parallel jobs, and one merged report. Copy it to .gitlab-ci.yml. See docs/ci.md.
stages: [build, test, report]

variables:
  MANIFEST: fixtures/cases.yaml

default:
  image: debian:12  # Goldens hold the edge rules of one Mesa, so the system is pinned.
  before_script:
    - scripts/setup

build:
  stage: build
  script:
    - scripts/build
  artifacts:
    paths: [build/bin]
    expire_in: 1 week

shard:
  stage: test
  parallel: 4
  variables:
    RETRACE_CACHE_DIR: $CI_PROJECT_DIR/.cache/retrace
    MESA_SHADER_CACHE_DIR: $CI_PROJECT_DIR/.cache/shaders
  cache:
    key: retrace-$CI_NODE_INDEX-of-$CI_NODE_TOTAL
    paths: [.cache]
    when: always
  script:
    - mkdir -p "$RETRACE_CACHE_DIR" "$MESA_SHADER_CACHE_DIR"
    - build/bin/retrace run "$MANIFEST" --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL"
      --output "retrace-results/$CI_NODE_INDEX"
  artifacts:
    paths: [retrace-results]
    when: always

report:
  stage: report
  when: always
  script:
    - mkdir -p retrace-results
    - build/bin/retrace report retrace-results --manifest "$MANIFEST" --relative-to .
      --title "$CI_COMMIT_REF_NAME $CI_COMMIT_SHORT_SHA" -o report/report.html --junit report/junit.xml
  artifacts:
    paths: [report]
    when: always
    reports:
      junit: report/junit.xml
