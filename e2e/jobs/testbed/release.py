"""The chart installed for one scenario, and the Jobs that it starts."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from cronproof.model.slots import job_name
from cronproof_e2e.clusters import Namespace, Object, condition
from cronproof_e2e.clusters.objects import container_status
from cronproof_e2e.waiting import wait_until

from .stack import CHART, Stack
from .world import World

_FINALIZER = "e2e.cronproof/watched"
_STRATEGIC = {"Content-Type": "application/strategic-merge-patch+json"}
# Small pages, and patience for as long as a test on a busy machine holds a run.
_SETTINGS = {"PAGE_SIZE": "10", "CALL_TIMEOUT_SECONDS": "300", "LOCK_WAIT_SECONDS": "300"}


@dataclass(frozen=True)
class Job:
    namespace: Namespace
    name: str

    def get(self) -> Object:
        return self.namespace.get("Job", self.name)

    def outcome(self) -> str:
        """`Complete`, or the reason for the failure."""
        failed = condition(self.namespace.wait_for_job(self.name, timeout=240), "Failed")
        return str(failed["reason"]) if failed else "Complete"

    def running_pod(self) -> str:
        return str(self.namespace.wait_for_running_pod(self.name)["metadata"]["name"])

    def pods(self) -> list[str]:
        return [pod["metadata"]["name"] for pod in self.namespace.pods_of(self.name)]

    def exit_codes(self) -> list[int]:
        return [self.namespace.wait_for_exit(pod) for pod in self.pods()]

    def log(self, event: str, pod: str = "") -> list[dict[str, Any]]:
        """The lines of one kind in a Pod's log, by default the newest Pod's."""
        lines = map(json.loads, self.namespace.logs(pod or self.pods()[-1]).splitlines())
        return [line for line in lines if line["event"] == event]

    def period(self) -> datetime:
        return datetime.fromisoformat(self.log("started")[0]["period"])

    def pages(self) -> list[int]:
        """The last id of each page that the newest Pod worked on."""
        return [page["last_id"] for page in self.log("page")]

    def wait_for_lock(self) -> None:
        """Until it runs, and has been denied the lock."""
        pod = self.running_pod()
        wait_until(lambda: self.log("waiting for the lock", pod), f"{pod} to be denied the lock")

    def watch_pod(self) -> str:
        """The running Pod, kept by a finalizer so that its exit code can be read after it is deleted."""
        pod = self.running_pod()
        self.namespace.api.request(
            "PATCH",
            self.namespace.path("Pod", pod),
            body={"metadata": {"finalizers": [_FINALIZER]}},
            headers=_STRATEGIC,
        )
        return pod

    def wait_for_sigterm(self, pod: str) -> None:
        """Until the Pod has noted the signal, or has ended without doing so."""

        def noted() -> bool:
            state = container_status(self.namespace.get("Pod", pod))["state"]
            return "terminated" in state or '"stopping"' in self.namespace.logs(pod)

        wait_until(noted, f"{pod} to get SIGTERM")


class Release:
    """Its CronJobs are suspended, so that only the test starts slots."""

    def __init__(self, namespace: Namespace, stack: Stack, world: World) -> None:
        self.namespace, self.stack, self.world = namespace, stack, world

    def install(self, jobs: Object | None = None, **defaults: Any) -> None:
        self._helm("install", jobs, defaults)

    def upgrade(self, jobs: Object | None = None, **defaults: Any) -> None:
        self._helm("upgrade", jobs, defaults)

    def _helm(self, action: str, jobs: Object | None, defaults: Object) -> None:
        values = self.stack.values(self.world)
        env = {**values["defaults"]["env"], **_SETTINGS, **defaults.get("env", {})}
        values |= {
            "builtinJobs": True,
            "namePrefix": "",
            "defaults": {"suspend": True, **defaults, "env": env},
            "jobs": jobs or {},
        }
        self.namespace.helm(action, "billing", CHART, values=values)

    def job(self, cronjob: str, slot: datetime) -> Job:
        return Job(self.namespace, job_name(cronjob, slot))

    def jobs(self) -> list[str]:
        return sorted(job["metadata"]["name"] for job in self.namespace.list("Job"))

    def start(self, cronjob: str, slot: datetime) -> Job:
        """Make the slot due. The real controller starts it when its policies allow."""
        return Job(self.namespace, self.namespace.start_slot(cronjob, slot, wait=False))

    def run(self, cronjob: str, slot: datetime) -> Job:
        job = self.start(cronjob, slot)
        assert job.outcome() == "Complete"
        return job

    def start_by_hand(self, cronjob: str, slot: datetime | None = None) -> Job:
        name = f"{cronjob}-by-hand"
        made = self.namespace.kubectl(
            "create", "job", name, f"--from=cronjob/{cronjob}", "--dry-run=client", "--output=json"
        )
        manifest = json.loads(made.stdout)
        if slot:
            container = manifest["spec"]["template"]["spec"]["containers"][0]
            container["env"].append({"name": "CRONJOB_SLOT", "value": slot.isoformat()})
        self.namespace.api.request("POST", self.namespace.path("Job"), body=manifest)
        return Job(self.namespace, name)

    def active(self, cronjob: str) -> list[str]:
        status = self.namespace.get("CronJob", cronjob)["status"]
        return sorted(job["name"] for job in status.get("active", ()))

    def reconcile(self, cronjob: str) -> None:
        """Wait until the controller has acted on the CronJob as it is now, to show that it started nothing.

        It drops a Job that does not exist from status.active at the end of the pass that would start one.
        """
        phantom = {"kind": "Job", "namespace": self.namespace.name, "name": "phantom", "uid": "phantom"}
        active = self.namespace.get("CronJob", cronjob)["status"].get("active", [])
        self.namespace.patch(
            "CronJob", cronjob, {"status": {"active": [*active, phantom]}}, subresource="status"
        )
        self.namespace.wait_for(
            "CronJob", cronjob, lambda seen: phantom not in seen["status"].get("active", ())
        )

    def let_pods_go(self) -> None:
        for pod in self.namespace.list("Pod"):
            if _FINALIZER in pod["metadata"].get("finalizers", ()):
                self.namespace.api.request(
                    "PATCH",
                    self.namespace.path("Pod", pod["metadata"]["name"]),
                    body={"metadata": {"$deleteFromPrimitiveList/finalizers": [_FINALIZER]}},
                    headers=_STRATEGIC,
                )
