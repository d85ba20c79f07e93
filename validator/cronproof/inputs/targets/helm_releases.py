"""Flux HelmReleases."""

import copy
import hashlib
import os
from dataclasses import replace
from functools import partial

from cronproof.inputs.origins.location import Span
from cronproof.inputs.rendering.chart import Chart, load_chart, remote_chart
from cronproof.inputs.rendering.fetch import FETCH_REMEDY
from cronproof.inputs.rendering.helm import render_release
from cronproof.inputs.rendering.kustomize import patch_sources
from cronproof.inputs.rendering.release import Release
from cronproof.inputs.rendering.set_values import escaped, set_values
from cronproof.inputs.repository import OWN_RENDER, CannotRender
from cronproof.inputs.targets.deployer import Deployer, check_options, entries_of
from cronproof.inputs.targets.flux import common_metadata, inline_patches
from cronproof.inputs.targets.flux_artifacts import artifact_of
from cronproof.inputs.targets.target import Target
from cronproof.inputs.unrendered import STAND_IN
from cronproof.inputs.untyped import Data, as_json, bytes_of, mapping_in, merged, text_at, texts_at
from cronproof.support.keypaths import mapping_at, mappings_at

_MAX_RELEASE_NAME = 53


def target_of(deployer: Deployer) -> Target | None:
    """One with no chart is a patch."""
    has_chart = "chartRef" in deployer.spec or "sourceRef" in mapping_at(deployer.spec, "chart", "spec")
    return deployer.target("flux", partial(_render, deployer)) if has_chart else None


def _render(deployer: Deployer, target: Target) -> None:
    spec, outcome, holder = deployer.spec, target.outcome, deployer.sourced.source
    chart, chart_spans = _chart(deployer, target)
    check_options(spec, "flux-helm-release")
    values, spans = _values(deployer, target)
    skips_schema = mapping_at(spec, "install").get("disableSchemaValidation")
    namespace = text_at(spec, "targetNamespace")
    name = text_at(spec, "releaseName") or "-".join(filter(None, (namespace, deployer.name)))
    if len(name) > _MAX_RELEASE_NAME:
        name = f"{name[:40]}-{hashlib.sha256(name.encode()).hexdigest()[:12]}"
    written_in = [*deployer.spans(), *reversed(spans), *reversed(chart_spans)]
    release = Release(
        name,
        namespace or deployer.namespace,
        [as_json(values).encode()],
        [("skip-schema-validation", "true")] if skips_schema else [],
        written_in=written_in,
    )
    render_release(deployer.renderer, chart, release, target.declared, outcome)
    skips_hooks = spec.get("postRenderStrategy") == "nohooks"
    hooks = [each for each in outcome.sources if skips_hooks and "helm.sh/hook" in each.read()]
    outcome.sources[:] = [each for each in outcome.sources if each not in hooks]
    for number, post_renderer in enumerate(mappings_at(spec, "postRenderers")):
        check_options(post_renderer, "flux-post-renderer")  # kustomize's is data, not a program
        given = mapping_at(post_renderer, "kustomize")
        check_options(given, "flux-post-renderer-kustomize")
        changes = {"patches": inline_patches(given), "images": mappings_at(given, "images")}
        layers = deployer.layers("spec", "postRenderers", number, "kustomize")
        patch_sources(deployer.renderer, changes, layers, target.declared, outcome)
    if changes := common_metadata(spec):
        patch_sources(deployer.renderer, changes, [], target.declared, outcome)
    outcome.sources += hooks
    is_open = holder.variables.awaited or holder.kind == "file"
    changed: Data = {"variables": holder.variables} | ({"literal": ("{{",)} if is_open else {})
    outcome.sources[:] = [source._replace(**changed) for source in outcome.sources]


def _chart(deployer: Deployer, target: Target) -> tuple[Chart, list[Span]]:
    namespace, wanted = deployer.namespace, mapping_at(deployer.spec, "chart", "spec")
    if reference := mapping_at(deployer.spec, "chartRef"):
        namespace, wanted = text_at(reference, "namespace") or namespace, _spec_of(deployer, reference)
        if reference.get("kind") == "ExternalArtifact":
            raise CannotRender("its chart is an ExternalArtifact, which only the cluster has", OWN_RENDER)
        if reference.get("kind") != "HelmChart":
            version = next(
                filter(None, (text_at(wanted, "ref", key) for key in ("digest", "semver", "tag"))), ""
            )
            return remote_chart(deployer.renderer, text_at(wanted, "url"), "", version), []
    source, name = {"namespace": namespace} | mapping_at(wanted, "sourceRef"), text_at(wanted, "chart")
    files = texts_at(wanted, "valuesFiles") or list(filter(None, [text_at(wanted, "valuesFile")]))
    may_be_missing, spans = bool(wanted.get("ignoreMissingValuesFiles")), []
    if source.get("kind") == "HelmRepository":
        url = text_at(_spec_of(deployer, source), "url")
        chart = remote_chart(deployer.renderer, url, name, text_at(wanted, "version"))
        absent = [file for file in files if os.path.normpath(file) not in chart.files]
        if absent and not may_be_missing:
            raise CannotRender(f"the chart has no {absent[0]}", "mend `valuesFiles`")
        contents = [(chart.files.get(os.path.normpath(file), b""), file) for file in files]
    else:
        artifact = artifact_of(deployer, source, namespace, name)
        repository, path = artifact.locate(name)
        paths = [artifact.locate(file)[1] for file in files]
        target.outcome.inputs.update([path, *paths, *artifact.inputs])
        chart = load_chart(deployer.renderer, repository, path)
        if artifact.ignores(f"{path}/Chart.yaml"):
            raise deployer.broken(f"its source ignores the chart {name}", "chart")
        kept = {key: data for key, data in chart.files.items() if not artifact.ignores(f"{path}/{key}")}
        chart = chart if len(kept) == len(chart.files) else replace(chart, files=kept)
        contents = [
            (bytes_of(each, repository.shown(each)), repository.shown(each))
            for each in paths
            if not may_be_missing or os.path.lexists(each)
        ]
        spans = [] if repository.url else [Span(repository.shown(each)) for each in paths]
    check_options(wanted, "flux-helm-chart")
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


def _values(deployer: Deployer, target: Target) -> tuple[Data, list[Span]]:
    """As in Flux, a `targetPath` beats `values` only inside a mapping that it shares with them."""
    result: Data = {}
    inline, spans = copy.deepcopy(mapping_at(deployer.spec, "values")), list[Span]()
    for reference in mappings_at(deployer.spec, "valuesFrom"):
        check_options(reference, "flux-values-from")
        kind, name, path = (text_at(reference, key) for key in ("kind", "name", "targetPath"))
        found = deployer.find(kind, name, deployer.namespace)
        entries = entries_of(found.manifest) if found else {}
        key = text_at(reference, "valuesKey") or "values.yaml"
        if key not in entries and reference.get("optional"):
            continue
        spans += found.spans() if found else []
        target.outcome.inputs.update(os.path.realpath(span.file) for span in spans)
        shown = f"{key} of the {kind} {name}"
        if (text := entries.get(key)) is None:
            if not path and key not in entries:
                remedy = "name the chart with stand-in values under `targets` in .cronproof.yaml"
                raise CannotRender(f"its values need {shown}, which is not in view", remedy)
            target.outcome.stand_ins.append(shown)
            target.outcome.lacks_values |= not path
        if path:
            text, is_literal = STAND_IN if text is None else text, bool(reference.get("literal"))
            is_quoted = text[:1] in ("'", '"') and text[0] == text[-1]
            text = escaped(text) if is_literal else text.strip("'\"") if is_quoted else text
            set_values(result := merged(result, inline), f"{path}={text}", as_string=is_literal or is_quoted)
        elif text:
            result = merged(result, mapping_in(text, shown))
    return merged(result, inline), spans
