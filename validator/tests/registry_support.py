"""A real container registry for tests."""

import hashlib
import json
import re
import subprocess
import threading
from contextlib import contextmanager

import bcrypt
import requests

from harness.programs import docker_registry

LOGIN = ("deployer", "s3cret pass")
IMAGE = "application/vnd.oci.image.manifest.v1+json"
INDEX = "application/vnd.oci.image.index.v1+json"


def digest_of(data):
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


class Registry:
    login = LOGIN

    def __init__(self, host):
        self.host = host
        self.session = requests.Session()
        self.session.auth, self.session.trust_env = LOGIN, False

    def push(self, name, tag, content=""):
        """An image for two platforms. Returns the index's digest."""
        images = []
        for architecture in ("amd64", "arm64"):
            platform = {"os": "linux", "architecture": architecture}
            config = json.dumps(platform | {"author": f"{name} {tag} {content}"}).encode()
            upload = self.session.post(f"http://{self.host}/v2/{name}/blobs/uploads/").headers["Location"]
            self.session.put(upload, params={"digest": digest_of(config)}, data=config).raise_for_status()
            described = {"mediaType": "application/vnd.oci.image.config.v1+json", "size": len(config)}
            image = self._put(name, "", IMAGE, config=described | {"digest": digest_of(config)}, layers=[])
            images.append(image | {"platform": platform})
        return self._put(name, tag, INDEX, manifests=images)["digest"]

    def _put(self, name, tag, media_type, **fields):
        data = json.dumps({"schemaVersion": 2, "mediaType": media_type, **fields}).encode()
        url = f"http://{self.host}/v2/{name}/manifests/{tag or digest_of(data)}"
        self.session.put(url, data=data, headers={"Content-Type": media_type}).raise_for_status()
        return {"mediaType": media_type, "size": len(data), "digest": digest_of(data)}


@contextmanager
def running_registry(folder):
    """Debian's docker-registry on loopback, behind a password."""
    hashed = bcrypt.hashpw(LOGIN[1].encode(), bcrypt.gensalt(4)).decode()
    (folder / "htpasswd").write_text(f"{LOGIN[0]}:{hashed}\n")
    config = {
        "version": "0.1",
        "log": {"accesslog": {"disabled": True}},
        "storage": {"inmemory": {}},
        "http": {"addr": "127.0.0.1:0", "secret": "test"},
        "auth": {"htpasswd": {"realm": "test", "path": str(folder / "htpasswd")}},
    }
    (folder / "config.yml").write_text(json.dumps(config))
    command = [docker_registry(), "serve", folder / "config.yml"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            host = next(m[1] for line in process.stderr if (m := re.search(r"listening on ([\d.:]+)", line)))
            threading.Thread(target=process.stderr.read, daemon=True).start()
            yield Registry(host)
        finally:
            process.kill()
