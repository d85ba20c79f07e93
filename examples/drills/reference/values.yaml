# Laid over the production values. The drill replaces the image, so the digest stays as it is there.
image:
  repository: cronjobs
defaults:
  env:
    PAGE_SIZE: 10
    CALL_TIMEOUT_SECONDS: 60  # a busy test machine must not look like a server that hangs
