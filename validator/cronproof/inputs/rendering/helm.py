"""One release of a chart, rendered by `helm template`."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache, partial

from cronproof.inputs.census import definitions_in
from cronproof.inputs.origins.files import for_this_run
from cronproof.inputs.origins.helm import HelmOrigin
from cronproof.inputs.origins.location import Location
from cronproof.inputs.policies import facts
from cronproof.inputs.rendering.actions import is_helper, undefined_calls
from cronproof.inputs.rendering.chart import Chart
from cronproof.inputs.rendering.guards import guards_of, without_bystanders
from cronproof.inputs.rendering.outcome import Outcome
from cronproof.inputs.rendering.release import Release, values_ask_for_cronjob, values_of
from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.rendering.stand_ins import TEMPLATE_AT, StandIns
from cronproof.inputs.repository import CannotRender
from cronproof.inputs.source import rendered
from cronproof.inputs.untyped import (
    Data,
    as_text,
    as_utf8,
    has_mark,
    mapping_in,
    merged,
    searchable_text,
    text_at,
)
from cronproof.support.keypaths import value_at
from cronproof.support.words import first_few

_TEMPLATE_HEADER = re.compile(
    r"---(?<![^\n]---)\n# Source: (?:[^/\n]+/)?((?:templates|charts|crds)/.+)\n"
)  # a literal start is found quickly
_CRONJOB_KIND = re.compile(r"""(?:^|^[- ] |")kind"?:( *)["']?CronJob\b""", re.MULTILINE)
_LISTED_KIND = re.compile(r"""(?ms)^items:.*?^ *(?:- +)?kind:( *)["']?CronJob\b""")  # at any indentation
_MAX_STAND_INS = 25  # each costs a run of helm
# Renders run side by side and end soon, so Go gains nothing from more threads or from collecting early.
_SEALED = {
    "KUBECONFIG": os.devnull,
    "HELM_NO_PLUGINS": "1",
    "HELM_NAMESPACE": "default",
    "GOGC": "off",
    "GOMEMLIMIT": "512MiB",
    "GOMAXPROCS": "1",
}
_REMEDY = (
    "give the chart the values that it needs, in a values-NAME.yaml or under `targets` in .cronproof.yaml"
)


def render_release(
    renderer: Renderer, chart: Chart, release: Release, declared: Location, outcome: Outcome
) -> None:
    """Adds a source for each object, named after its template. Raises CannotRender."""
    outcome.inputs.update(chart.folders)
    outcome.dependencies.update(chart.folders[1:])
    outcome.unread.update(chart.unread)
    release = release._replace(kube_version=renderer.options.helm.kube_version or release.kube_version)
    missing = list(_missing_dependencies(chart, release))
    is_whole = release.is_needed_whole or renderer.options.is_needed_whole(outcome.inputs)
    numbered, defined = renderer.once(("numbered", chart.digest), lambda: _with_numbered_definitions(chart))
    stand_ins = StandIns(
        chart.with_files(numbered) if numbered else chart, release._replace(is_needed_whole=is_whole)
    )
    for attempt in range(_MAX_STAND_INS + 1):
        try:
            output = _output(renderer, stand_ins.chart, stand_ins.release)
            break
        except CannotRender as error:
            if attempt == _MAX_STAND_INS or not stand_ins.mend(error):
                raise _explained(error, chart, stand_ins, missing) from None
    has_unknown_values = release.is_forced or outcome.lacks_values or stand_ins.lacks_a_file
    awaits_values = (
        release.is_incomplete and "jobTemplate" in output and not stand_ins.reads_a_misspelt_value()
    )
    outcome.gaps += missing
    outcome.stand_ins += stand_ins.names if "jobTemplate" in output else []
    outcome.releases.append((chart, release))
    is_excluded = renderer.options.is_excluded
    before, *parts = _TEMPLATE_HEADER.split(output)
    documents = list(zip(parts[::2], parts[1::2], strict=True))
    for template, text in [("", before), *documents] if before.strip() else documents:
        name = chart.file_of(template)
        defined_at = _defined_at(text, defined.get(name, ()))
        origin = HelmOrigin(
            name,
            chart.paths,
            release.written_in,
            declared,
            release.name,
            defined_at,
            has_unknown_values,
            release.examples,
            release.fixtures,
            awaits_values,
        )
        file = chart.paths.get(name, declared.file)
        if is_excluded and not release.is_needed_whole and is_excluded(file):
            continue
        outcome.sources.append(rendered(file, text, origin, "{{", "${")._replace(namespace=release.namespace))


def _with_numbered_definitions(chart: Chart) -> tuple[dict[str, bytes], dict[str, tuple[int, ...]]]:
    """The templates that had to change, and the lines at which each template defines CronJobs.

    helm says only which template an object came from. Where one has several definitions, the number of
    spaces after each `kind:` tells them apart in the output, and changes nothing else.
    """
    numbered, defined = {}, {}
    for name, data in chart.marked.items():
        defined[name] = tuple(sorted(each.line for each in definitions_in(name, searchable_text(data))))
        if len(defined[name]) > 1:
            lines = data.splitlines(keepends=True)
            for spaces, line in enumerate((each for each in defined[name] if each <= len(lines)), 2):
                lines[line - 1] = re.sub(rb"^kind: +", b"kind:" + b" " * spaces, lines[line - 1])
            numbered[name] = b"".join(lines)
    return numbered, defined


def _defined_at(text: str, lines: tuple[int, ...]) -> tuple[int, ...] | None:
    if not (kind := "CronJob" in text and (_CRONJOB_KIND.search(text) or _LISTED_KIND.search(text))):
        return None
    return (lines[len(kind[1]) - 2 :][:1] if len(kind[1]) > 1 else ()) or lines


def _missing_dependencies(chart: Chart, release: Release) -> Iterator[CannotRender]:
    values = values_of(chart, release) if chart.missing else {}
    call_for_cronjob = cache(partial(_call_for_cronjob, chart, values))
    for wanted, error in chart.missing:
        conditions = (tuple(path.strip().split(".")) for path in text_at(wanted, "condition").split(","))
        switches = (as_text(value_at(values, path)) for path in conditions)
        if next((each for each in switches if each in ("true", "false")), "true") == "true":
            at = call_for_cronjob()
            own = values.get(text_at(wanted, "alias") or text_at(wanted, "name"))
            is_asked = at or values_ask_for_cronjob(own)
            yield CannotRender(str(error), error.remedy, "unchecked", at) if is_asked else error


def _call_for_cronjob(chart: Chart, values: Data) -> tuple[str, int] | None:
    """Where a template leaves whole objects to a library that is missing, with a sign of a CronJob."""
    is_asked = not chart.marked and values_ask_for_cronjob(values)
    for name, call in undefined_calls(chart.files):
        if name in chart.paths and not is_helper(name) and not re.search(rb"(?m)^kind:", call.string):
            is_named = re.search(rb"(?i)cron_?job", call[1])
            is_scheduled = is_named and re.search(r"schedule\w*': '[^']", str(values))
            if is_scheduled or is_asked:
                return chart.paths[name], call.string.count(b"\n", 0, call.start()) + 1
    return None


def _explained(
    error: CannotRender, chart: Chart, stand_ins: StandIns, missing: Sequence[CannotRender]
) -> CannotRender:
    """With the user's file and line, where helm knows only our copies."""
    said, release = str(error), stand_ins.release
    if error.kind != "broken":
        return error
    copies = {f"values-{n}.yaml": name for n, name in enumerate(release.values_names, 1) if name}
    if unparsed := re.search(r"(?:failed to parse|cannot load) (\S+?\.yaml)", said):
        name = copies.get(unparsed[1]) or chart.paths.get(unparsed[1])
        line = re.search(r"line (\d+)", said)
        at = (name, int(line[1]) if line else 1) if name else None
        return CannotRender(said.replace(unparsed[1], name or "the values"), "mend the values", "broken", at)
    places = [(chart.file_of(match[1]), match[2]) for match in TEMPLATE_AT.finditer(said)]
    if not places and not re.search(r"(?i)chart|schema|values|--set|release name|version|templat", said):
        return CannotRender(said, "see that `helm template` works here", "environment")
    is_syntax = "parse error at" in said
    if missing and not is_syntax:
        return CannotRender(str(missing[0]), missing[0].remedy, missing[0].kind)
    if blamed := stand_ins.to_blame_for(said):
        reason = f"its values lack {first_few(blamed)}, and the chart does not render with a stand-in"
        return CannotRender(reason, _REMEDY, "unsupported")
    own = [(chart.paths[name], line) for name, line in places if name in chart.paths]
    # Where the values are our guess, only what fails with any values is the user's fault.
    is_guess = release.is_incomplete and (stand_ins.names or "execution error" in said or "schema" in said)
    is_guess = is_guess or (release.is_guess and stand_ins.may_explain(said))
    if (places and not own) or (is_guess and not is_syntax):
        return CannotRender(said, _REMEDY, "unsupported")
    rendered_line = re.search(r"yaml: line (\d+)", said)
    at = (own[-1][0], int(own[-1][1] or (rendered_line[1] if rendered_line else 1))) if own else None
    return CannotRender(
        said, "mend the template" if is_syntax else "mend the template or its values", "broken", at
    )


def _output(renderer: Renderer, chart: Chart, release: Release) -> str:
    flags = [f"--{flag}={value}" for flag, value in release.settings]
    is_marked = any(map(has_mark, (*release.values, " ".join(flags).encode(errors="replace"))))
    flags += [
        f"--api-versions={each}" for each in (*facts("deployers")["served-kinds"], *release.api_versions)
    ]
    for flag, value in (("namespace", release.namespace), ("kube-version", release.kube_version)):
        flags += [f"--{flag}={value}"] if value else []
    may_skip = not (release.is_needed_whole or is_marked)
    if may_skip and not chart.marked:
        return ""
    helm = renderer.program("helm")

    def run() -> str:
        if may_skip and not _may_pass_guards(renderer, chart, release):
            return ""
        reads_files = any(b".Files" in data for data in release.values)  # through `tpl`
        trim = partial(without_bystanders, chart.files, chart.marked)
        files = renderer.once(("trimmed", chart.digest), trim) if may_skip and not reads_files else None
        stage = partial(renderer.stage, files or chart.files)
        staged = renderer.once(("staged", chart.digest, bool(files)), stage)
        values = {f"values-{number}.yaml": data for number, data in enumerate(release.values, 1)}
        words = [*(f"--values={name}" for name in values), *flags, "--", release.name, str(staged)]
        return renderer.run([helm, "template", *words], renderer.stage(values), _SEALED, _REMEDY)

    return renderer.cached(
        helm, [chart.digest, release.name, str(may_skip), repr(flags), *release.values], run
    )


def _may_pass_guards(renderer: Renderer, chart: Chart, release: Release) -> bool:
    places = renderer.once(("guards", chart.digest), lambda: guards_of(chart.files, chart.marked))
    if places is None or not all(places):
        return True
    settings = "\n".join(value for _, value in release.settings)

    def may_be_set(path: tuple[str, ...]) -> bool:
        """Text that lacks the key is not parsed, which would take as long as helm does."""
        texts = [data for data in release.values if path[0].encode() in as_utf8(data)]
        layers = map(_values_in, [chart.files.get("values.yaml", b""), *texts])
        return path[0] in settings or bool(value_at(merged(*layers), path))

    try:
        return any(all(map(may_be_set, guards)) for guards in places)
    except CannotRender:
        return True  # helm will say what is wrong with the values


@for_this_run
def _values_in(text: bytes) -> Data:
    if re.search(rb"\S\s*\n---", text):
        raise CannotRender("the values have several documents", "")
    return mapping_in(text, "the values")
