"""What a job is seen to do that no fault can strike. Each gap is a case that keeps a drill from passing."""

from cronproof.support.words import listing
from cronproof_e2e.drill.drills.baseline import CleanRuns
from cronproof_e2e.drill.drills.plan import DrillCase
from cronproof_e2e.drill.results import Partial


def bypassed_calls(baseline: CleanRuns) -> list[DrillCase]:
    return _gap(
        "It calls {} past the drill's proxy, so those calls could not be struck.",
        "The proxy takes TCP to a server, a fake or a Service with TCP ports alone, by name. If those calls "
        "are no effect, such as metrics, name their target under `bookkeeping`.",
        set(baseline.bypassed),
    )


def hidden_http(baseline: CleanRuns) -> list[DrillCase]:
    return _gap(
        "Its calls to {} are in HTTP/2 or encrypted, so they could not be answered with an error.",
        "Have it use plain HTTP/1 here, or a fake. If they are not HTTP, name this drill under `skip`.",
        {step.target for step in baseline.steps if step.request.may_hide_http},
    )


def mapped_files(baseline: CleanRuns) -> list[DrillCase]:
    """SQLite builds its shared index anew after a crash."""
    paths = (step.request.values[0] for step in baseline.steps if step.is_file and step.request.verb == "map")
    return _gap(
        "It writes to {} through memory, so it could not be killed between those writes.",
        "Turn mapping off for the drill, or name this drill under `skip`.",
        {path for path in paths if not path.endswith("-shm")},
    )


def _gap(summary: str, advice: str, names: set[str]) -> list[DrillCase]:
    def admit(*_: object) -> str:
        raise Partial(summary.format(listing(sorted(names)[:5])), advice)

    return [DrillCase(admit)] if names else []
