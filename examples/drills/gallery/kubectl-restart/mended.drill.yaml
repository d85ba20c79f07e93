version: 1
cronjob: {manifest: mended.cronjob.yaml}
manifests: [web.yaml]
images:
  registry.example.com/kubectl: {conda: {packages: [kubernetes-client=1.34]}}
  busybox: {builtin: busybox}
