# Set the CI/CD variable CRONPROOF_REPOSITORY to the Git URL of your copy of cronproof, with @TAG.
cronjobs:
  image: python:3.12
  script:
    - pip install "git+$CRONPROOF_REPOSITORY" py-rattler
    - export PATH="$(python -m cronproof_e2e.programs helm kustomize):$PATH"
    # The first run writes the report for the merge request; the second shows the findings in the log.
    - cronproof lint . --format junit > cronproof.xml || true
    - cronproof lint .
  artifacts:
    when: always
    reports:
      junit: cronproof.xml
