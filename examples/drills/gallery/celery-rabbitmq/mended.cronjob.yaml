apiVersion: batch/v1
kind: CronJob
metadata: {name: enqueue-digest, namespace: shop}
spec:
  schedule: "0 6 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      activeDeadlineSeconds: 600
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: enqueue
              image: registry.example.com/shop/worker:2.3.1
              command: [python, -m, celery, --config=confirmed, call, shop.send_digest, '--args=["daily"]']
              env:
                - {name: CELERY_BROKER_URL, value: "amqp://guest:guest@rabbitmq:5672//"}
