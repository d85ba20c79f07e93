"""Flux HelmReleases."""

import hashlib
import os
from dataclasses import replace
from functools import partial

from cronproof.inputs.origins.location import Span
from cronproof.inputs.rendering.chart import Chart, load_chart, remote_chart
from cronproof.inputs.rendering.fetch import FETCH_REMEDY
from cronproof.inputs.rendering.helm import Release, render_release
from cronproof.inputs.rendering.kustomize import patch_sources
from cronproof.inputs.repository import CannotRender
from cronproof.inputs.targets.deployer import Deployer, entries_of
from cronproof.inputs.targets.flux import source_repository
from cronproof.inputs.targets.target import Target
from cronproof.inputs.untyped import Data, as_json, bytes_of, mapping_in, merged, text_at, texts_at
from cronproof.support.keypaths import mapping_at, mappings_at

_MAX_RELEASE_NAME = 53


def target_of(deployer: Deployer) -> Target | None:
    """One with no chart is a patch."""
    has_chart = "chartRef" in deployer.spec or "sourceRef" in mapping_at(deployer.spec, "chart", "spec")
    return deployer.target("flux", partial(_render, deployer)) if has_chart else None


def _render(deployer: Deployer, target: Target) -> None:
    spec, outcome, holder = deployer.spec, target.outcome, deployer.placed.source
    chart, chart_spans = _chart(deployer, target)
    named, settings, spans = _values_from(deployer, target)
    values = [*(text for _, text in named), as_json(mapping_at(spec, "values")).encode()]
    namespace = text_at(spec, "targetNamespace")
    name = text_at(spec, "releaseName") or "-".join(filter(None, (namespace, deployer.name)))
    if len(name) > _MAX_RELEASE_NAME:
        name = f"{name[:40]}-{hashlib.sha256(name.encode()).hexdigest()[:12]}"
    written_in = [*deployer.spans(), *reversed(spans), *reversed(chart_spans)]
    release = Release(
        name,
        namespace or deployer.namespace,
        values,
        settings,
        written_in=written_in,
        values_names=[shown for shown, _ in named],
    )
    render_release(deployer.renderer, chart, release, target.declared, outcome)
    for number, post_renderer in enumerate(
        mappings_at(spec, "postRenderers")
    ):  # these are data, not programs
        given = mapping_at(post_renderer, "kustomize")
        changes = {"patches": _inline_patches(given), "images": mappings_at(given, "images")}
        patch_sources(
            deployer.renderer,
            changes,
            deployer.layers("spec", "postRenderers", number, "kustomize"),
            target.declared,
            outcome,
        )
    is_open = holder.awaits_variables or holder.kind == "file"
    outcome.sources[:] = [
        source._replace(
            literal=("{{",) if is_open else source.literal, unset_variables=holder.unset_variables
        )
        for source in outcome.sources
    ]


def _inline_patches(given: Data) -> list[Data]:
    patches: list[Data] = [
        {key: each[key] for key in ("patch", "target") if key in each}
        for each in mappings_at(given, "patches")
    ]
    patches += [{"patch": as_json(each)} for each in mappings_at(given, "patchesStrategicMerge")]
    return patches + [
        {"patch": as_json(each.get("patch")), "target": each.get("target")}
        for each in mappings_at(given, "patchesJson6902")
    ]


def _chart(deployer: Deployer, target: Target) -> tuple[Chart, list[Span]]:
    namespace, wanted = deployer.namespace, mapping_at(deployer.spec, "chart", "spec")
    if reference := mapping_at(deployer.spec, "chartRef"):
        namespace, wanted = text_at(reference, "namespace") or namespace, _spec_of(deployer, reference)
        if reference.get("kind") != "HelmChart":
            version = next(
                filter(None, (text_at(wanted, "ref", key) for key in ("digest", "semver", "tag"))), ""
            )
            return remote_chart(deployer.renderer, text_at(wanted, "url"), "", version), []
    source, name = {"namespace": namespace} | mapping_at(wanted, "sourceRef"), text_at(wanted, "chart")
    files = texts_at(wanted, "valuesFiles") or list(filter(None, [text_at(wanted, "valuesFile")]))
    may_be_missing, spans = bool(wanted.get("ignoreMissingValuesFiles")), []
    if source.get("kind") == "HelmRepository":
        chart = remote_chart(
            deployer.renderer, text_at(_spec_of(deployer, source), "url"), name, text_at(wanted, "version")
        )
        if not may_be_missing and (
            absent := [file for file in files if os.path.normpath(file) not in chart.files]
        ):
            raise CannotRender(f"the chart has no {absent[0]}", "mend `valuesFiles`")
        contents = [(chart.files.get(os.path.normpath(file), b""), file) for file in files]
    else:
        repository = source_repository(deployer, source, namespace, name)
        path = repository.resolve(repository.root, name.lstrip("/"))
        paths = [repository.resolve(repository.root, file.lstrip("/")) for file in files]
        target.outcome.inputs.update([path, *paths])
        chart = load_chart(deployer.renderer, repository, path)
        contents = [
            (bytes_of(each, repository.shown(each)), repository.shown(each))
            for each in paths
            if not may_be_missing or os.path.lexists(each)
        ]
        spans = [] if repository.url else [Span(repository.shown(each)) for each in paths]
    if files:  # they take the place of the chart's own values
        defaults = as_json(merged(*(mapping_in(content, shown) for content, shown in contents)))
        chart = replace(chart, files=chart.files | {"values.yaml": defaults.encode()})
    return chart, spans


def _spec_of(deployer: Deployer, reference: Data) -> Data:
    kind, name = text_at(reference, "kind"), text_at(reference, "name")
    if not (found := deployer.find(kind, name, text_at(reference, "namespace") or deployer.namespace)):
        remedy = f"add the {kind} to the repository, and {FETCH_REMEDY}"
        raise CannotRender(f"its chart is remote, and the {kind} {name} is not in view", remedy)
    return mapping_at(found.manifest, "spec")


def _values_from(
    deployer: Deployer, target: Target
) -> tuple[list[tuple[str, bytes]], list[tuple[str, str]], list[Span]]:
    values, settings, spans = [], [], list[Span]()
    for reference in mappings_at(deployer.spec, "valuesFrom"):
        kind, name = text_at(reference, "kind"), text_at(reference, "name")
        found, key = (
            deployer.find(kind, name, deployer.namespace),
            text_at(reference, "valuesKey") or "values.yaml",
        )
        entries = entries_of(found.manifest) if found else {}
        if key not in entries and reference.get("optional"):
            continue
        if not found or (text := entries.get(key)) is None:
            state = "encrypted" if key in entries else "not in view"
            remedy = "name the chart with stand-in values under `targets` in .cronproof.yaml"
            raise CannotRender(f"its values need {key} of the {kind} {name}, which is {state}", remedy)
        spans += found.spans()
        target.outcome.inputs.update(os.path.realpath(span.file) for span in spans)
        if path := text_at(reference, "targetPath"):  # like --set, it wins over `values` too
            is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
            flag = "set-literal" if reference.get("literal") else "set-string" if is_quoted else "set"
            settings.append((flag, f"{path}={text[1:-1] if flag == 'set-string' else text}"))
        else:
            values.append((f"{key} of the {kind} {name}", text.encode()))
    return values, settings, spans
