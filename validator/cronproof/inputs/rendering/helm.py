"""One release of a chart, rendered by `helm template`."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from cronproof.inputs.origins.helm import HelmOrigin
from cronproof.inputs.origins.location import Location, Span
from cronproof.inputs.rendering.chart import Chart
from cronproof.inputs.rendering.guards import guards_of, without_bystanders
from cronproof.inputs.rendering.outcome import Outcome
from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.repository import CannotRender
from cronproof.inputs.source import Source
from cronproof.inputs.untyped import Data, as_text, has_mark, mapping_in, merged, text_at
from cronproof.support.keypaths import value_at

_TEMPLATE_HEADER = re.compile(
    r"---(?<![^\n]---)\n# Source: [^/\n]+/(.+)\n"
)  # a literal start is found quickly
# Renders run side by side and end soon, so Go gains nothing from more threads or from collecting early.
_SEALED = {
    "KUBECONFIG": os.devnull,
    "HELM_NO_PLUGINS": "1",
    "HELM_NAMESPACE": "default",
    "GOGC": "off",
    "GOMEMLIMIT": "512MiB",
    "GOMAXPROCS": "1",
}
# A cluster and Argo CD tell a chart of each kind. `helm template` knows only the groups, so a chart that asks
# for the kind would fall back on a version that no cluster serves.
_SERVED_KINDS = (
    *("batch/v1/CronJob", "batch/v1/Job", "policy/v1/PodDisruptionBudget", "apps/v1/Deployment"),
    *("networking.k8s.io/v1/NetworkPolicy", "networking.k8s.io/v1/Ingress"),
)
_REMEDY = (
    "give the chart the values that it needs, in a values-NAME.yaml or under `targets` in .cronproof.yaml"
)


class Release(NamedTuple):
    name: str = "release"
    namespace: str = ""
    values: Sequence[bytes] = ()  # the later ones win
    settings: Sequence[tuple[str, str]] = ()  # such as ("set-string", "a.b=c")
    kube_version: str = ""
    api_versions: Sequence[str] = ()
    written_in: Sequence[Span] = ()  # where the user wrote those values, the winning ones first
    is_needed_whole: bool = False  # even if it holds no CronJob
    values_names: Sequence[str] = ()  # the user's files behind the first `values`, for helm's errors
    is_guess: bool = False  # a pipeline may give it more values, so those that are missing get stand-ins


def render_release(
    renderer: Renderer, chart: Chart, release: Release, declared: Location, outcome: Outcome
) -> None:
    """Adds a source for each object, named after its template. Raises CannotRender."""
    outcome.inputs.update(chart.folders)
    outcome.dependencies.update(chart.folders[1:])
    outcome.unread.update(chart.unread)
    missing = [error for wanted, error in chart.missing if _is_enabled(wanted, chart, release)]
    try:
        is_whole = release.is_needed_whole or renderer.options.is_needed_whole(outcome.inputs)
        output = _output(renderer, chart, release._replace(is_needed_whole=is_whole))
    except CannotRender as error:
        raise (missing[0] if missing else _with_users_names(error, release)) from None
    outcome.gaps += missing
    is_excluded = renderer.options.is_excluded
    before, *parts = _TEMPLATE_HEADER.split(output)
    for template, text in [("", before)] * bool(before.strip()) + list(
        zip(parts[::2], parts[1::2], strict=True)
    ):
        name = chart.file_of(template)
        origin = HelmOrigin(name, chart.paths, release.written_in, declared, release.name)
        file = chart.paths.get(name, declared.file)
        if is_excluded and not release.is_needed_whole and is_excluded(file):
            continue
        outcome.sources.append(
            Source(
                file,
                "rendered",
                text,
                size=len(text),
                namespace=release.namespace,
                origin=origin,
                literal=("{{", "${"),
            )
        )


def _with_users_names(error: CannotRender, release: Release) -> CannotRender:
    """helm knows only our copies of the values files."""
    for number, name in enumerate(release.values_names, 1):
        before, found, after = str(error).partition(f"failed to parse values-{number}.yaml")
        if found and name:
            return CannotRender(f"{before}failed to parse {name}{after}", f"mend {name}")
    return error


def _output(renderer: Renderer, chart: Chart, release: Release) -> str:
    flags = [f"--{flag}={value}" for flag, value in release.settings]
    is_marked = any(map(has_mark, (*release.values, " ".join(flags).encode(errors="replace"))))
    flags += [f"--api-versions={version}" for version in (*_SERVED_KINDS, *release.api_versions)]
    version = renderer.options.helm.kube_version or release.kube_version
    for flag, value in (("namespace", release.namespace), ("kube-version", version)):
        flags += [f"--{flag}={value}"] if value else []
    may_skip = not (release.is_needed_whole or is_marked)
    if may_skip and not chart.marked:
        return ""
    helm = renderer.program("helm")

    def run() -> str:
        if may_skip and not _may_pass_guards(renderer, chart, release):
            return ""
        reads_files = any(b".Files" in data for data in release.values)  # through `tpl`
        files = (
            may_skip
            and not reads_files
            and renderer.once(
                ("trimmed", chart.digest), lambda: without_bystanders(chart.files, chart.marked)
            )
        )
        staged = renderer.once(
            ("staged", chart.digest, bool(files)), lambda: renderer.stage(files or chart.files)
        )
        folder = renderer.stage(
            {f"values-{number}.yaml": data for number, data in enumerate(release.values, 1)}
        )
        values = [f"--values=values-{number + 1}.yaml" for number in range(len(release.values))]
        return renderer.run(
            [helm, "template", *values, *flags, "--", release.name, str(staged)], folder, _SEALED, _REMEDY
        )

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
        texts = [data for data in release.values if path[0].encode() in data.replace(b"\0", b"")]
        defaults = renderer.once(
            ("defaults", chart.digest), lambda: _values([chart.files.get("values.yaml", b"")])
        )
        return path[0] in settings or bool(value_at(merged(defaults, _values(texts)), path))

    try:
        return any(all(map(may_be_set, guards)) for guards in places)
    except CannotRender:
        return True  # helm will say what is wrong with the values


def _values(texts: Sequence[bytes]) -> Data:
    if any(re.search(rb"\S\s*\n---", text) for text in texts):
        raise CannotRender("the values have several documents", "")
    return merged(*(mapping_in(text, "the values") for text in texts))


def _is_enabled(dependency: Data, chart: Chart, release: Release) -> bool:
    """The first path of its `condition` that has a boolean decides."""
    try:
        values = _values([chart.files.get("values.yaml", b""), *release.values])
    except CannotRender:
        return True
    for path in filter(None, map(str.strip, text_at(dependency, "condition").split(","))):
        given = [text.partition("=")[2] for _, text in release.settings if text.startswith(f"{path}=")]
        if (value := given[-1] if given else as_text(value_at(values, tuple(path.split("."))))) in (
            "true",
            "false",
        ):
            return value == "true"
    return True


def escaped(value: str) -> str:
    """A value for `--set`, in which a comma would start another."""
    return re.sub(r"([\\,]|^\{)", r"\\\1", value)
