# Writes a batch of synthetic events to its log every three minutes, on the batch nodes.
#
#   helm template example charts/cronjobs -f examples/values/event-generator.yaml

# So that this file renders alone. values-dev, -staging and -prod.yaml keep their three jobs.
builtinJobs: false

jobs:
  event-generator:
    # EXAMPLE IMAGE: it does not exist. Any image with a POSIX shell will do.
    image:
      repository: registry.example.com/example/event-generator
      digest: sha256:c998ad4120a675f53ff9b54d5ab3cc59d91e1470840fd1a5b659e3ee977e5d96
    schedule: "*/3 * * * *"
    restartPolicy: OnFailure
    lintIgnore:
      restart-on-failure: The events are synthetic, so losing a failed Pod's log costs nothing.
    nodeSelector:
      workload: batch
    env:
      EVENTS: 20
    resources:
      requests: {cpu: 10m, memory: 32Mi}
      limits: {cpu: 100m, memory: 32Mi}
    command:
      - sh
      - -c
      - |
        set -eu
        trap 'exit 143' TERM
        event=1
        while [ "$event" -le "$EVENTS" ]; do
          # A restart repeats the same ids, so a reader can drop the duplicates.
          printf '{"id": "%s-%d", "source": "%s"}\n' "$JOB_NAME" "$event" "$CRONJOB_NAME"
          event=$((event + 1))
        done
