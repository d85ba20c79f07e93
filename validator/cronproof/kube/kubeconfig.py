"""Reading a kubeconfig as kubectl does, where the `kubernetes` package would differ or keep quiet."""

import importlib.util
import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

from kubernetes import client, config
from kubernetes.config import kube_config

from cronproof.support.urls import is_loopback


class KubeContext(NamedTuple):
    settings: Any
    namespace: str
    impersonation: list[tuple[str, str]]


class _Loader(kube_config.KubeConfigLoader):  # type: ignore[misc]
    def _load_from_exec_plugin(self) -> bool:
        """The package logs a plugin's failure and goes on with no credentials, which then shows as a 401."""
        user = self._user.value
        if "exec" not in user or user.get("client-certificate") or user.get("client-certificate-data"):
            return False
        command = user["exec"].get("command", "")
        if os.sep not in command and not shutil.which(command):
            hint = user["exec"].get("installHint") or ""
            raise ValueError(f"its credential plugin {command!r} is not on PATH. {hint}".strip())
        if not super()._load_from_exec_plugin():
            raise ValueError(f"its credential plugin {command!r} failed, for the reason above")
        return True


def load(kubeconfig: str | None, context: str | None) -> KubeContext:
    """The package's own functions fail where no context is current, and ignore impersonation."""
    settings = client.Configuration()
    chosen: Mapping[str, Any] = {}
    user: Mapping[str, Any] = {}
    in_pod = "KUBERNETES_SERVICE_HOST" in os.environ and not (Path.home() / ".kube/config").exists()
    if in_pod and not (kubeconfig or context or os.environ.get("KUBECONFIG")):
        config.load_incluster_config(settings)
    else:
        merged = kube_config.KubeConfigMerger(kubeconfig or kube_config.KUBE_CONFIG_DEFAULT_LOCATION).config
        if merged is None:
            raise ValueError("no configuration was found")
        loader = _Loader(merged, active_context=context, config_base_path=None)
        loader.load_and_set(settings)
        chosen, user = loader.current_context["context"], loader._user.value if loader._user else {}
        if is_loopback(settings.host) and "proxy-url" not in loader._cluster:
            settings.proxy = None
    scheme = urlsplit(settings.proxy or "").scheme
    if scheme.startswith("socks") and not importlib.util.find_spec("socks"):
        raise ValueError(f"the cluster is behind a {scheme} proxy, which needs: pip install PySocks")
    settings.retries = 0
    return KubeContext(settings, chosen.get("namespace") or "default", list(_impersonation(user)))


def _impersonation(user: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for key, header in (("as", "Impersonate-User"), ("as-uid", "Impersonate-Uid")):
        if user.get(key):
            yield header, str(user[key])
    yield from (("Impersonate-Group", str(group)) for group in user.get("as-groups") or ())
    for key, values in (user.get("as-user-extra") or {}).items():
        yield from ((f"Impersonate-Extra-{quote(key, safe='')}", str(value)) for value in values)
