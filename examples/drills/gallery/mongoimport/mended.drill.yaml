version: 1
cronjob: {manifest: mended.cronjob.yaml}
manifests: [feed.yaml]
images:
  registry.example.com/ops/mongo-tools: {conda: {packages: [mongo-tools]}}
servers: {mongodb: mongodb}
