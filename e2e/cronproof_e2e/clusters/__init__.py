"""Real Kubernetes clusters behind one interface."""

from cronproof.model.runs import Object, condition
from cronproof_e2e.clusters.access import ClusterAccess, Unsupported
from cronproof_e2e.clusters.base import Cluster
from cronproof_e2e.clusters.namespace import Namespace
from cronproof_e2e.clusters.objects import pod_spec
from cronproof_e2e.clusters.providers import PROVIDERS, ClusterOptions, NoProvider, open_cluster

__all__ = [
    "PROVIDERS",
    "Cluster",
    "ClusterAccess",
    "ClusterOptions",
    "Namespace",
    "NoProvider",
    "Object",
    "Unsupported",
    "condition",
    "open_cluster",
    "pod_spec",
]
