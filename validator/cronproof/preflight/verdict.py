"""All the checks of one job, and what they add up to."""

from contextlib import suppress
from typing import NamedTuple

from cronproof.model.checks import CheckResult, ClusterCheck
from cronproof.model.cronjob import POD
from cronproof.model.references import Reference, pull_secrets_of, references_of
from cronproof.preflight.admission import admissible_pod, check_admission
from cronproof.preflight.candidate import Candidate
from cronproof.preflight.lookups import ClusterReader, Forbidden
from cronproof.preflight.reading import read_checks
from cronproof.preflight.start import check_start


class Readiness(NamedTuple):
    name: str  # empty for a file that could not be read
    source: str
    checks: list[tuple[ClusterCheck, str]]  # each with its file and line

    @property
    def result(self) -> CheckResult:
        results = {check.result for check, _ in self.checks}
        return "failed" if "failed" in results else "not made" if "not made" in results else "passed"


def readiness(candidate: Candidate, reader: ClusterReader, start_timeout: int | None) -> Readiness:
    """Starts no Pod without a `start_timeout`."""
    job, read = candidate.job, read_checks(candidate, reader)
    references = [*references_of(job), *pull_secrets_of(job)]
    absent = {(each.kind, each.name) for each in references if not _is_in_place(each, candidate, reader)}
    if any((check.name, check.result) == ("key", "failed") for check in read):  # it would hide other faults
        absent |= {(each.kind, each.name) for each in references if each.kind in ("Secret", "ConfigMap")}
    pod = admissible_pod(candidate, absent)
    admitted = list(check_admission(candidate, reader, pod))
    is_counted = all(check.result != "not made" for check in admitted[-2:])
    if is_counted and not candidate.changes_quotas:  # the server's own count is the better
        read = [check for check in read if check.name != "quota"]
    checks = admitted + read
    if start_timeout and admitted[-1].result == "failed":
        checks.append(ClusterCheck("start", "not made", "the cluster refuses the Pod", POD))
    elif start_timeout:
        checks += check_start(candidate, reader, pod, absent, start_timeout)
    located = [(check, "" if candidate.is_live else candidate.origin.where(check.path)) for check in checks]
    source = "" if candidate.is_live else candidate.origin.source.target_name
    return Readiness(f"{job.namespace}/{job.name}", source, located)


def _is_in_place(reference: Reference, candidate: Candidate, reader: ClusterReader) -> bool:
    """Whether a Pod that is made now would find it as the job's runs will."""
    if reference.kind in ("Secret", "ConfigMap") and candidate.coming(reference.kind, reference.name):
        return False
    with suppress(Forbidden):
        return reader.exists(reference.url)
    return True
