version: 1
cronjob: {manifest: cronjob.yaml}
images:
  registry.example.com/shop/worker: {python: {packages: [celery]}}
servers: {rabbitmq: rabbitmq}
