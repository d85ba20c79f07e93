version: 1
cronjob: {manifest: cronjob.yaml}
manifests: [feed.yaml]
images:
  registry.example.com/ops/mongo-tools: {conda: {packages: [mongo-tools]}}
servers: {mongodb: mongodb}
