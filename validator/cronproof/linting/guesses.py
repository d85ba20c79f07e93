"""No error rests on a guess of ours. Every guess that rendering makes is weighed here, for every rule.

Values that are stand-ins themselves are left to the `placeholder` note.
"""

from collections.abc import Sequence

from cronproof.inputs.objects import SourcedObject
from cronproof.inputs.origins.files import text_of
from cronproof.inputs.origins.helm import GUESSED_NAME, HelmOrigin
from cronproof.inputs.origins.location import Location
from cronproof.inputs.unrendered import STAND_IN
from cronproof.inputs.untyped import text_at
from cronproof.linting.findings import Finding, Severity
from cronproof.linting.neighbours import own_namespace
from cronproof.linting.rules import catalogue
from cronproof.model.problems import Harm, Problem, Problems
from cronproof.model.unit import UnitView
from cronproof.support.keypaths import has_key, value_at
from cronproof.support.lazy_regex import lazy_regex

_MAX_NAME = 52  # of a CronJob
# These rest on what is absent. An overlay that was not rendered may add it, and so may the branch of a
# template that real values would choose in place of our stand-ins.
_OF_AN_OVERLAY: tuple[str, ...] = ("missing-key",)
_OF_A_BRANCH = ("backup-lost", "does-nothing", "missing-environment")
_OF_A_BLANK = ("missing-field", *_OF_A_BRANCH)
_COMPUTED_IMAGE = lazy_regex(r"[- ]*image: .*\{\{")
_ASKS_NAMESPACE = lazy_regex(r"\{\{-?\s*if [^{}]{0,200}\b(?:eq|ne) [^{}]{0,20}\.Release\.Namespace")


def without_unlikely(problems: Problems, sourced: SourcedObject, unit: UnitView) -> Problems:
    """Leaves to `strict` what a guess has more likely made up than not."""
    origin = sourced.source.origin
    is_partial = sourced.source.is_partial or (isinstance(origin, HelmOrigin) and origin.has_unknown_values)
    unsure = _OF_AN_OVERLAY if is_partial else ()
    if origin and sourced.document.mentions(STAND_IN):
        unsure += _OF_A_BRANCH
    if any(rule == "enforced-pod-security" for rule, _ in problems) and _is_namespace_a_guess(sourced, unit):
        unsure += ("enforced-pod-security",)
    if not unsure:
        return problems
    return [(rule, each._replace(shown="strict") if rule in unsure else each) for rule, each in problems]


def hedged(
    finding: Finding, problem: Problem, sourced: SourcedObject, written: Sequence[Location]
) -> Finding:
    """One that holds only if our guess does says so. It is a note where the guess alone has made it."""
    origin, rule = sourced.source.origin, finding.rule
    if not isinstance(origin, HelmOrigin) or finding.severity == "note" or rule not in catalogue():
        return finding
    harm, at = catalogue()[rule].harm, written[0]
    severity: Severity = "note"
    if rule == "invalid-name" and origin.release == GUESSED_NAME and _fits_with_another_release(sourced):
        condition = f"if the release is named `{GUESSED_NAME}`; pass --release to be sure"
    elif harm in (Harm.OMISSION, Harm.EXPOSURE):
        return finding  # a required property is asked for all the same
    elif at.file in origin.examples:
        severity = "warning" if harm == Harm.REFUSAL else severity  # whoever copies it is refused
        condition = "if this example is deployed as it is"
    elif at.file in origin.fixtures and harm != Harm.REFUSAL:  # a refusal fails the chart's own test
        condition = "if these test values are deployed as they are"
    elif (origin.awaits_values and _is_left_blank(rule, problem, sourced, at, origin)) or (
        origin.has_unknown_values and _has_no_work_yet(rule, at, origin)
    ):
        condition = "unless whoever installs the chart fills that in"
    elif (
        finding.severity == "error"
        and origin.has_unknown_values
        and _rests_on_a_default(rule, problem, sourced, at)
    ):
        severity, condition = "warning", "unless values that are out of view change that"
    else:
        return finding
    return finding._replace(severity=severity, message=f"{finding.message}, {condition}")


def _fits_with_another_release(sourced: SourcedObject) -> bool:
    name = text_at(sourced.manifest, "metadata", "name")
    # The usual helper leaves out the name of a release that is called after its chart.
    shortest = name.removeprefix(f"{GUESSED_NAME}-").replace(GUESSED_NAME, "r")
    return len(shortest) <= _MAX_NAME < len(name)


def _has_no_work_yet(rule: str, at: Location, origin: HelmOrigin) -> bool:
    """A general chart's default image, such as nginx or busybox, stands where its user's goes."""
    is_idle = rule == "does-nothing" or (rule == "never-exits" and "image" in at.field)
    return is_idle and at.file == origin.paths.get("values.yaml")


def _is_left_blank(
    rule: str, problem: Problem, sourced: SourcedObject, at: Location, origin: HelmOrigin
) -> bool:
    """The templates have a place for what is missing, and the chart's defaults give it nothing."""
    if _has_no_work_yet(rule, at, origin):
        return True
    if rule not in ("missing-field", "invalid-name") or value_at(sourced.manifest, problem.path):
        return False
    if has_key(value_at(sourced.manifest, problem.path[:-1]), problem.path[-1]):
        written = "".join(text_of(at.file).lines[at.line - 1 : at.line + 1])
        return "{{" in written or at.file.endswith("values.yaml")
    lines = (line for span in origin.parts() for line in text_of(span.file).lines)
    return problem.path[-1] == "image" and any(map(_COMPUTED_IMAGE.match, lines))


def _rests_on_a_default(rule: str, problem: Problem, sourced: SourcedObject, at: Location) -> bool:
    """On a blank, or on the chart's own values.yaml."""
    origin = sourced.source.origin
    assert isinstance(origin, HelmOrigin)
    if rule in _OF_A_BLANK or value_at(sourced.manifest, problem.path) == "":
        return True
    if catalogue()[rule].harm not in (Harm.REFUSAL, Harm.FAILURE):  # a script loses work whatever its values
        return False
    if at.file != origin.paths.get("values.yaml") and any(span.file == at.file for span in origin.values):
        return False
    line = "".join(text_of(at.file).lines[at.line - 1 : at.line])
    return at.file.endswith("values.yaml") or (".Values" in line and rule != "unknown-field")


def _is_namespace_a_guess(sourced: SourcedObject, unit: UnitView) -> bool:
    """Nothing names the release's namespace, and whether the chart makes a Namespace depends on it."""
    if not isinstance(sourced.source.origin, HelmOrigin) or sourced.source.namespace:
        return False
    namespace = own_namespace(unit)
    return bool(
        namespace and namespace.name == "default" and _ASKS_NAMESPACE.search(text_of(namespace.file).text)
    )
