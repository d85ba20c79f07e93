"""Requests or limits break one of the API server's conditions.

A request cannot be negative or above its limit. Extended resources, such as GPUs, and huge pages need a limit
that equals the request. A Pod's own `resources` must cover those of its containers.
"""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from math import ceil

from cronproof.inputs.schema.formats import is_qualified
from cronproof.linting.context import Context
from cronproof.model.cronjob import EMPTY, POD, CronJob, Mapping
from cronproof.model.problems import Harm, Problem
from cronproof.model.quantity import parse_quantity
from cronproof.support.keypaths import KeyPath
from cronproof.support.words import quoted

HARM = Harm.REFUSAL
HELP = "write:\n  resources:\n    requests: {cpu: 100m, memory: 128Mi}\n    limits: {memory: 128Mi}"

_STANDARD = ("cpu", "memory", "ephemeral-storage")

_Amounts = tuple[tuple[str, str | float], ...]


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    faults: list[tuple[KeyPath, str]] = []
    for container in job.containers:
        faults += _own_faults(container.spec, container.path)
    if "resources" in job.pod:
        faults += (*_own_faults(job.pod, POD), *_pod_level_faults(job))
    for path, fault in faults:
        yield Problem(path, f"{fault}; the cluster refuses it")


def _own_faults(owner: Mapping, path: KeyPath) -> list[tuple[KeyPath, str]]:
    resources = owner.get("resources", EMPTY)
    requests, limits = resources.get("requests", EMPTY), resources.get("limits", EMPTY)
    faults = _faults(tuple(requests.items()), tuple(limits.items()), path is POD)
    return faults and [((*path, "resources", *place), fault) for place, fault in faults]


@lru_cache(maxsize=4096)
def _faults(requests: _Amounts, limits: _Amounts, for_pod: bool) -> list[tuple[KeyPath, str]]:
    faults: list[tuple[KeyPath, str]] = []
    for group, amounts in (("requests", requests), ("limits", limits)):
        for name, text in amounts:
            limit = dict(limits).get(name) if group == "requests" else text
            if fault := _name_fault(name, for_pod) or _amount_fault(name, text, limit):
                faults.append(((group, name), fault))
    names = {name for name, _ in requests + limits}
    if any(name.startswith("hugepages-") for name in names) and not names & {"cpu", "memory"}:
        faults.append(((), "huge pages need a request or limit for cpu or memory too"))
    return faults


def _millis(text: str | float) -> int | None:
    """The server rounds each amount away from zero, to thousandths."""
    amount = parse_quantity(text)
    return None if amount is None else ceil(abs(amount) * 1000) * (-1 if amount < 0 else 1)


def _page_size(name: str) -> int | None:
    size = parse_quantity(name.removeprefix("hugepages-")) if name.startswith("hugepages-") else None
    return int(size) if size and size > 0 and size == int(size) and is_qualified(name) else None


def _is_extended(name: str) -> bool:
    return "/" in name and "kubernetes.io/" not in name


def _name_fault(name: str, for_pod: bool) -> str | None:
    if name in ("cpu", "memory") or _page_size(name):
        return None
    if for_pod:
        return f"a Pod's own resources can only be cpu, memory and huge pages, not {quoted(name)}"
    if _is_extended(name):  # a quota names it with `requests.` in front, which must leave a valid name
        is_valid = (
            is_qualified(name) and is_qualified(f"requests.{name}") and not name.startswith("requests.")
        )
    else:
        is_valid = name in _STANDARD or ("/" in name and is_qualified(name))
    if is_valid and not name.startswith("hugepages-"):
        return None
    return (
        f"{quoted(name)} is not a resource (there are cpu, memory, ephemeral-storage and names with a domain)"
    )


def _amount_fault(name: str, text: str | float, limit_text: str | float | None) -> str | None:
    amount, page = _millis(text), _page_size(name)
    limit = None if limit_text is None else _millis(limit_text)
    if amount is None:
        return None
    if amount < 0:
        return f"{name} is negative"
    if _is_extended(name) and amount % 1000:
        return f"{name} must be a whole number"
    if page and -amount // 1000 % page:
        return f"{name} must be a whole number of pages"
    if (_is_extended(name) or page) and amount != limit:
        return f"{name} needs a limit that equals its request"
    if limit is not None and amount > limit >= 0:
        return f"the {name} request of {text} is above its limit of {limit_text}"
    return None


def _amounts(owner: Mapping, *groups: str) -> Counter[str]:
    """A later group wins, as a request does over the limit that is its default."""
    resources = owner.get("resources", EMPTY)
    return Counter(
        {name: _millis(text) or 0 for group in groups for name, text in resources.get(group, EMPTY).items()}
    )


def _peak_requests(job: CronJob) -> Counter[str]:
    """Sidecars run from their start to the end; any other init container runs alone beside them."""
    running, peak = Counter[str](), Counter[str]()
    for container in job.containers:
        needed = running + _amounts(container.spec, "limits", "requests")
        peak |= needed
        running = running if container.is_init and not container.is_sidecar else needed
    return peak


def _pod_level_faults(job: CronJob) -> Iterator[tuple[KeyPath, str]]:
    limits, peak = _amounts(job.pod, "limits"), _peak_requests(job)
    for name, amount in _amounts(job.pod, "limits", "requests").items():
        if peak[name] > amount >= 0:
            group = "requests" if name in _amounts(job.pod, "requests") else "limits"
            fault = f"the containers request more {name} in all than the Pod's own `{group}` has"
            yield (*POD, "resources", group, name), fault
    for container in job.containers:
        for name, amount in () if container.is_init else _amounts(container.spec, "limits").items():
            if name in limits and amount > limits[name] >= 0:
                yield (
                    (*container.path, "resources", "limits", name),
                    f"the {name} limit is above the Pod's own",
                )
