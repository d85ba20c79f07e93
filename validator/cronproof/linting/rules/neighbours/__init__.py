"""Objects that are deployed with the job, and break it or are broken by it.

An object that is simply absent may come from elsewhere, so it is no finding. Where an object out of view
could excuse the job, as another NetworkPolicy or binding could, the finding is shown only under `strict`, or
when the job's own Namespace is among the objects.
"""

# They may allow what no NetworkPolicy does.
OTHER_POLICIES = (
    *("CiliumNetworkPolicy.cilium.io", "CiliumClusterwideNetworkPolicy.cilium.io"),
    *("NetworkPolicy.projectcalico.org", "GlobalNetworkPolicy.projectcalico.org"),
    *("NetworkPolicy.crd.projectcalico.org", "GlobalNetworkPolicy.crd.projectcalico.org"),
    *("AdminNetworkPolicy", "FQDNNetworkPolicy.networking.gke.io"),
)
# Named here, so that the rules themselves are loaded only for a job that has neighbours.
KINDS = (
    *("Deployment", "StatefulSet", "DaemonSet", "HorizontalPodAutoscaler", "PodDisruptionBudget", "Service"),
    *("ConfigMap", "Secret", "SealedSecret.bitnami.com", "ExternalSecret.external-secrets.io"),
    *("ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"),
    *("NetworkPolicy", *OTHER_POLICIES),
    *("Namespace", "ResourceQuota", "LimitRange", "PersistentVolumeClaim"),
    *("Kustomization.kustomize.toolkit.fluxcd.io", "Route.route.openshift.io"),
)
