"""The certificate authority of one drill, which signs for its servers, and how a job comes to trust it."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path

from cronproof.model.runs import containers_of
from cronproof_e2e.clusters import Object
from cronproof_e2e.drill.servers.base import CA_CONFIG_MAP
from cronproof_e2e.drill.stage.adapt import set_env

_FOLDER = f"/etc/{CA_CONFIG_MAP}"
_BUNDLE_VARIABLES = (
    *("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "AWS_CA_BUNDLE"),
    *("HTTPLIB2_CA_CERTS", "DENO_CERT", "GIT_SSL_CAINFO"),
)
_STORE_PASSWORD = "changeit"
_JAVA_OPTIONS = (
    f"-Djavax.net.ssl.trustStore={_FOLDER}/ca.p12 -Djavax.net.ssl.trustStorePassword={_STORE_PASSWORD}"
)


class Authority:
    """Its key never leaves this process. Its certificates hold from 2000 on, as drills move the clock."""

    def __init__(self) -> None:
        import trustme

        self._authority = trustme.CA(organization_name="cronproof drill")

    def certificate_for(self, host: str) -> str:
        """For a name or an IP address, with its key, in PEM."""
        return self._authority.issue_cert(host).private_key_and_cert_chain_pem.bytes().decode()

    def config_map(self, with_public_roots: bool) -> Object:
        import certifi
        from cryptography import x509
        from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, pkcs12

        bundle = self._authority.cert_pem.bytes()
        bundle += Path(certifi.where()).read_bytes() if with_public_roots else b""
        roots = [
            pkcs12.PKCS12Certificate(root, b"%d" % n)
            for n, root in enumerate(x509.load_pem_x509_certificates(bundle))
        ]
        store = pkcs12.serialize_java_truststore(roots, BestAvailableEncryption(_STORE_PASSWORD.encode()))
        data = {"ca.pem": base64.b64encode(bundle).decode(), "ca.p12": base64.b64encode(store).decode()}
        metadata = {"name": CA_CONFIG_MAP}
        return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "binaryData": data}


def trust_authority(pod: Object, bundles: Mapping[str, Sequence[str]]) -> None:
    """`bundles` are each image's own lists of authorities. Some libraries, Stripe's too, read no other."""
    pod.setdefault("volumes", []).append({"name": CA_CONFIG_MAP, "configMap": {"name": CA_CONFIG_MAP}})
    set_env(pod, dict.fromkeys(_BUNDLE_VARIABLES, f"{_FOLDER}/ca.pem"))
    for container in containers_of(pod):
        mounts = container.setdefault("volumeMounts", [])
        covered = [mount["mountPath"] for mount in mounts]
        mounts.append({"name": CA_CONFIG_MAP, "mountPath": _FOLDER})
        mounts += [
            {"name": CA_CONFIG_MAP, "mountPath": path, "subPath": "ca.pem"}
            for path in bundles.get(container["image"], ())
            if not any(map(Path(path).is_relative_to, covered))
        ]
        java = next((entry for entry in container["env"] if entry["name"] == "JAVA_TOOL_OPTIONS"), None)
        if not java:
            container["env"].append({"name": "JAVA_TOOL_OPTIONS", "value": _JAVA_OPTIONS})
        elif "value" in java:
            java["value"] += f" {_JAVA_OPTIONS}"
