version: 1
cronjob: {manifest: cronjob.yaml}
images:
  registry.example.com/ops/replay-aws-dlq: {node: {packages: [replay-aws-dlq@1.0.1]}}
servers: {sqs: sqs}
setup: {in: job, run: node, stdin: seed.js}
guarantee: {sqs: at-least-once}
