"""A volume belongs to root, and the job's user cannot read its files or change its mode.

For a Secret or ConfigMap with a mode such as 0400, a job that does not run as root needs an `fsGroup`, which
makes the files readable by that group. Even with one, `chmod` and `chown` fail on the top folder of an
`emptyDir`. OpenShift gives every Pod one, so a job whose namespace, annotations or images name OpenShift is
left alone; for others there, turn this rule off.
"""

from collections.abc import Iterator
from itertools import islice

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.files import projections
from cronproof.linting.runtime.launch import Launch
from cronproof.model.cronjob import EMPTY
from cronproof.model.problems import Harm, Problem
from cronproof.support.words import quoted

HARM = Harm.LIKELY_FAILURE
HELP = "add, in the Pod's `securityContext`:\n  fsGroup: 10001"


def _changes_to_a_top_folder(launch: Launch) -> Iterator[Problem]:
    for call in launch.calls_of("chmod", "chown", "chgrp"):
        for mount in (launch.mount(launch.resolved(path)) for path in call.operands[1:]):
            if mount and "emptyDir" in mount.volume and not mount.inside and not call.is_tested:
                yield Problem(
                    launch.place(call),
                    f"`{call.program}`{call.where} is refused, since the top folder of the volume "
                    f"{quoted(mount.spec.get('name', ''))} belongs to root",
                    "make a folder of the job's own:\n  mkdir -m 700 /data/private",
                )


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    job, container = launch.job, launch.container
    is_non_root = launch.user or (launch.user is None and job.security_setting(container, "runAsNonRoot")[1])
    if is_non_root and launch.is_alone and not job.pod.get("initContainers"):
        yield from islice(_changes_to_a_top_folder(launch), 1)
    if not is_non_root or "fsGroup" in job.pod_security or launch.is_on_openshift:
        return
    # With no stated group, a user that the image does not list is in root's group.
    group = job.security_setting(container, "runAsGroup")[1]
    readable = 0o004 if group and 0 not in job.pod_security.get("supplementalGroups", ()) else 0o044
    for place, volume in launch.volumes.items():
        for source in projections(volume, place):
            modes = {
                (*source.path, "items", number, "mode") if "mode" in item else source.mode_path: int(
                    item.get("mode", source.default_mode)
                )
                for number, item in enumerate(source.spec.get("items") or [EMPTY])
            }
            for path, mode in modes.items():
                if 0 <= mode <= 0o777 and not mode & readable:
                    yield Problem(
                        path,
                        f"the files of the {source.kind} {quoted(source.name)} have the mode {mode:04o} "
                        "and belong to root, and there is no `fsGroup`, so the job's user cannot read them",
                    )
