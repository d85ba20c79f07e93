version: 1
cronjob: {manifest: mended.cronjob.yaml}
images:
  registry.example.com/shop/worker: {python: {packages: [celery], sources: [confirmed.py]}}
servers: {rabbitmq: rabbitmq}
guarantee: {rabbitmq: at-least-once}
