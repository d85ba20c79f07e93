apiVersion: batch/v1
kind: CronJob
metadata: {name: daily}
spec:
  schedule: "@daily"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
          containers:
            - name: daily
              image: busybox
              command: [sh, -c, "[ -e /data/done ] || { true > /data/$(date +%F); true > /data/done; }"]
              volumeMounts: [{name: data, mountPath: /data}]
              resources: {limits: {memory: 64Mi}}
