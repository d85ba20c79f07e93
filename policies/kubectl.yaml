# What kubectl asks of the API server. e2e/tests/validator/test_kubectl_rights.py holds the resources
# and the subcommands' verbs to the real kubectl and API server.

# Each resource's API group, with the names that kubectl takes for it. The first name is the one in a Role.
namespaced:
  core: pods pod po, secrets secret, configmaps configmap cm, services service svc, serviceaccounts serviceaccount sa, persistentvolumeclaims persistentvolumeclaim pvc, endpoints ep
  apps: deployments deployment deploy, statefulsets statefulset sts, daemonsets daemonset ds, replicasets replicaset rs
  batch: jobs job, cronjobs cronjob cj
  autoscaling: horizontalpodautoscalers horizontalpodautoscaler hpa
  networking.k8s.io: ingresses ingress ing, networkpolicies networkpolicy netpol
cluster-wide:
  core: nodes node no, namespaces namespace ns, persistentvolumes persistentvolume pv
# The verbs that a subcommand needs on what it names. `read` is `get` with a name, and `list` without.
subcommands:
  annotate: read patch
  apply: get
  create: create
  delete: delete
  describe: read
  get: read
  label: read patch
  patch: read patch
  rollout pause: read patch
  rollout restart: read patch
  rollout resume: read patch
  rollout status: read list
  rollout undo: read patch
  scale: read patch/scale
  set env: read patch
  set image: read patch
  set resources: read patch
  wait: read
# With these it uses credentials other than the Pod's.
foreign: --kubeconfig --context --server -s --token --as --user --cluster
# They never reach the API server.
offline: completion config help kustomize options plugin version
# The subcommands of helm that do.
helm: history install list rollback status uninstall upgrade
