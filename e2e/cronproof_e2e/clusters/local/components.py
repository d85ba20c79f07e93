"""The configuration and command line of each program of a local cluster."""

import json
import secrets
import shlex
import sys
from pathlib import Path

from cronproof.support.errors import needs_extra
from cronproof_e2e.clusters.local import host
from cronproof_e2e.node_agent import HELD, TRACE_ANNOTATION, TRACED

CONTEXT = "cronproof-local"
NODE_NAME = "local"
NODE_IP = "10.88.0.1"
POD_NETWORK = "10.88.0.0/16"
SERVICE_NETWORK = "10.96.0.0/16"
API_PORT = 6443
CONTAINERD_SOCKET = "/run/containerd/containerd.sock"

_API_QPS = 500
_RUNC_WRAPPERS = {
    HELD: '*" start "*) exit',
    TRACED: f'*" create "*) exec {shlex.quote(sys.executable)} -P -m cronproof_e2e.node_agent.wrapper "$@"',
}


def configure(folder: Path, host_port: int, pause_image: str, mode: host.Mode) -> None:
    token = secrets.token_hex(24)
    (folder / "cni").mkdir()
    files = {
        "accounts.key": _signing_key(),
        "tokens.csv": f"{token},admin,admin,system:masters\n",
        "kubeconfig": _kubeconfig(folder, host_port, token),
        "node.kubeconfig": _kubeconfig(folder, API_PORT, token),
        "cni/10-local.conflist": _cni(),
        "containerd.toml": _containerd(folder, pause_image, mode),
        "kubelet.config": _kubelet(mode),
        "Corefile": _coredns(folder),
    }
    for name, text in files.items():
        (folder / name).touch(0o600)
        (folder / name).write_text(text)
    for handler, case in _RUNC_WRAPPERS.items():
        (folder / handler).touch(0o700)
        (folder / handler).write_text(f'#!/bin/sh\ncase " $* " in {case} ;; esac\nexec runc "$@"\n')


def storage_and_api(folder: Path) -> dict[str, list[str]]:
    """The programs that start first, with their arguments."""
    return {
        "etcd": ["--data-dir=/run/etcd", "--heartbeat-interval=50", "--election-timeout=250"],
        "containerd": [f"--config={folder}/containerd.toml"],
        "kube-apiserver": [
            "--etcd-servers=http://127.0.0.1:2379",
            f"--cert-dir={folder}/pki",
            f"--advertise-address={NODE_IP}",
            f"--token-auth-file={folder}/tokens.csv",
            "--authorization-mode=RBAC",
            f"--service-cluster-ip-range={SERVICE_NETWORK}",
            "--service-account-issuer=https://kubernetes.default.svc.cluster.local",
            f"--service-account-key-file={folder}/accounts.key",
            f"--service-account-signing-key-file={folder}/accounts.key",
            "--kubelet-preferred-address-types=InternalIP",
            "--enable-priority-and-fairness=false",
            "--profiling=false",
        ],
    }


def api_clients(folder: Path) -> dict[str, list[str]]:
    """The programs that need a running API server, with their arguments."""
    kubeconfig = f"--kubeconfig={folder}/node.kubeconfig"
    single = [kubeconfig, "--leader-elect=false", "--secure-port=0"]
    rate = [f"--kube-api-qps={_API_QPS}", f"--kube-api-burst={_API_QPS}"]
    return {
        "kubelet": [kubeconfig, f"--config={folder}/kubelet.config", f"--node-ip={NODE_IP}"],
        "kube-controller-manager": [
            *single,
            *rate,
            f"--service-account-private-key-file={folder}/accounts.key",
            f"--root-ca-file={folder}/pki/apiserver.crt",
            "--flex-volume-plugin-dir=/run/volume-plugins",
            # A starved machine must not have its only node declared dead.
            "--node-monitor-grace-period=10m",
        ],
        "kube-scheduler": [*single, *rate],
        "kube-proxy": [
            kubeconfig,
            "--masquerade-all",
            "--iptables-min-sync-period=200ms",
            "--oom-score-adj=0",
            # Zero leaves the host-wide connection tracking settings alone.
            "--conntrack-max-per-core=0",
            "--conntrack-tcp-timeout-established=0",
            "--conntrack-tcp-timeout-close-wait=0",
        ],
        "coredns": ["-conf", f"{folder}/Corefile"],
    }


def _signing_key() -> str:
    with needs_extra("drill"):
        from cryptography.hazmat.primitives.asymmetric import ec
        from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
    key = ec.generate_private_key(ec.SECP256R1())
    return key.private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, NoEncryption()).decode()


def _kubeconfig(folder: Path, port: int, token: str) -> str:
    server = {"server": f"https://localhost:{port}", "certificate-authority": f"{folder}/pki/apiserver.crt"}
    return json.dumps(
        {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": CONTEXT,
            "clusters": [{"name": CONTEXT, "cluster": server}],
            "users": [{"name": "admin", "user": {"token": token}}],
            "contexts": [{"name": CONTEXT, "context": {"cluster": CONTEXT, "user": "admin"}}],
        }
    )


def _cni() -> str:
    addresses = {"type": "host-local", "subnet": POD_NETWORK, "routes": [{"dst": "0.0.0.0/0"}]}
    bridge = {"type": "bridge", "bridge": "cni0", "isGateway": True, "hairpinMode": True, "ipam": addresses}
    return json.dumps({"cniVersion": "0.4.0", "name": "local", "plugins": [bridge]})


def _containerd(folder: Path, pause_image: str, mode: host.Mode) -> str:
    plugins, networks = (
        json.dumps(str(at), ensure_ascii=False) for at in (host.cni_plugins(), folder / "cni")
    )
    runtimes = "".join(
        f"""
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.{handler}]
runtime_type = "io.containerd.runc.v2"
pod_annotations = ["{TRACE_ANNOTATION}"]
options.BinaryName = {json.dumps(str(program), ensure_ascii=False)}
"""
        for handler, program in {"runc": "runc", HELD: folder / HELD, TRACED: folder / TRACED}.items()
    )
    return f"""\
version = 2
root = "/var/lib/containerd"
state = "/run/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs"]
grpc.address = "{CONTAINERD_SOCKET}"

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{pause_image}"
restrict_oom_score_adj = true
disable_apparmor = true
disable_cgroup = {json.dumps(not mode.has_cgroups)}
disable_hugetlb_controller = true
cni = {{bin_dir = {plugins}, conf_dir = {networks}}}
{runtimes}"""


def _kubelet(mode: host.Mode) -> str:
    without_cgroups = {"cgroupsPerQOS": False, "enforceNodeAllocatable": []}
    return json.dumps(
        {
            "apiVersion": "kubelet.config.k8s.io/v1beta1",
            "kind": "KubeletConfiguration",
            "containerRuntimeEndpoint": f"unix://{CONTAINERD_SOCKET}",
            "cgroupDriver": "cgroupfs",
            "failSwapOn": False,
            "failCgroupV1": False,  # true by default from 1.35
            "featureGates": {"KubeletInUserNamespace": mode.rootless},
            "localStorageCapacityIsolation": not mode.rootless,
            **({} if mode.has_cgroups else without_cgroups),
            "oomScoreAdj": 0,
            "resolvConf": "",
            "clusterDNS": [NODE_IP],
            "clusterDomain": "cluster.local",
            "makeIPTablesUtilChains": False,
            "volumePluginDir": "/run/volume-plugins",
            "imageGCHighThresholdPercent": 100,
            "evictionHard": {"nodefs.available": "0%"},
            "maxPods": 250,
            "kubeAPIQPS": _API_QPS,
            "kubeAPIBurst": _API_QPS,
            "eventRecordQPS": _API_QPS,
            "eventBurst": _API_QPS,
            "address": NODE_IP,
            "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
            "authorization": {"mode": "AlwaysAllow"},
        }
    )


def _coredns(folder: Path) -> str:
    return f"""\
. {{
  bind {NODE_IP}
  kubernetes cluster.local {{
    kubeconfig "{folder}/node.kubeconfig" {CONTEXT}
  }}
}}
"""
