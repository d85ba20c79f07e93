apiVersion: batch/v1
kind: CronJob
metadata: {name: restart-web, namespace: shop}
spec:
  schedule: "0 4 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      activeDeadlineSeconds: 600
      template:
        spec:
          restartPolicy: Never
          serviceAccountName: restarter
          containers:
            - name: kubectl
              image: registry.example.com/kubectl:1.34
              command: [kubectl, patch, deployment/web, --patch]
              args: ['{"spec": {"template": {"metadata": {"annotations": {"restarted-by": "$(JOB)"}}}}}']
              env:
                - {name: JOB, valueFrom: {fieldRef: {fieldPath: "metadata.labels['job-name']"}}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: restarter, namespace: shop}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: restarter, namespace: shop}
rules: [{apiGroups: [apps], resources: [deployments], verbs: [get, patch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: restarter, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: restarter}
subjects: [{kind: ServiceAccount, name: restarter, namespace: shop}]
