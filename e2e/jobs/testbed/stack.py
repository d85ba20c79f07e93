"""The jobs' image, and their servers on a cluster.

with cluster.namespace("stack") as namespace, deploy_stack(namespace) as stack:
    world = World(stack.local)
    world.add_costs(100)
    namespace.helm("install", "billing", CHART, values=stack.values(world))
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from cronproof_e2e.clusters import Namespace, Object
from cronproof_e2e.images import Image, postgres_image, python_image, redis_image
from cronproof_e2e.waiting import wait_until

from . import JOBS_FOLDER
from .world import Servers, World

CHART = Path(__file__).parents[3] / "charts/cronjobs"
DISPATCHER = "cost-settlement-dispatcher"
PROCESSOR = "cost-settlement-processor"
RETENTION = "offboarding-retention-expiry"

_PORTS = {"postgres": 5432, "redis": 6379, "meter": 8080}


@cache
def jobs_image() -> Image:
    """What the Dockerfile makes, with a shell and the test meter."""
    packages = (JOBS_FOLDER / "requirements.txt").read_text().split()
    sources = [JOBS_FOLDER / "cronjobs", JOBS_FOLDER / "billing_meter.py"]
    return python_image("cronjobs", packages=packages, sources=sources)


@dataclass(frozen=True)
class Stack:
    image: Image
    local: Servers
    in_cluster: Servers

    def values(self, world: World) -> Object:
        """The least that the chart needs to run the three jobs in this world, from any namespace."""
        return {
            "image": {"repository": self.image.repository, "digest": self.image.digest},
            "defaults": {"env": world.env(self.in_cluster)},
        }


@contextmanager
def deploy_stack(namespace: Namespace) -> Iterator[Stack]:
    """Apply stack.yaml, and forward its ports to this machine."""
    built = {"postgres": postgres_image(), "redis": redis_image(), "cronjobs": jobs_image()}
    images = {name: namespace.cluster.load_image(image) for name, image in built.items()}
    for manifest in yaml.safe_load_all((JOBS_FOLDER / "stack.yaml").read_text()):
        for container in manifest["spec"].get("containers", ()):
            container["image"] = images[container["image"]].reference
        namespace.apply(manifest)
    for name in _PORTS:
        namespace.wait_for_service(name, timeout=300)
    # A ready endpoint is not yet a route. A job that started too early would spend a retry.
    probe = " && ".join(f"nc -w 2 {name} {port} -e true" for name, port in _PORTS.items())
    wait_until(lambda: not namespace.exec("meter", "sh", "-c", probe, check=False).returncode, "the Services")
    with ExitStack() as forwards:
        ports = [forwards.enter_context(namespace.forward(name, port)) for name, port in _PORTS.items()]
        yield Stack(
            images["cronjobs"],
            local=Servers(*(f"127.0.0.1:{port}" for port in ports)),
            in_cluster=Servers(*(f"{name}.{namespace.name}:{port}" for name, port in _PORTS.items())),
        )
