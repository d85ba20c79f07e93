"""A stranger's repository reaches no network, no program and no file outside itself."""

import functools
import json
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from lint_support import CLEAN_TEXT, cronjob
from target_support import TEMPLATE, application, flux, flux_kustomization, source

from cronproof.inputs.rendering import renderer


@pytest.fixture
def outside(tmp_path_factory):
    return tmp_path_factory.mktemp("outside")


@pytest.fixture
def server(outside, monkeypatch):
    """Serves `outside` as files, as a Helm repository and, through git's own backend, as git repositories."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            (self.do_POST if ".git/" in self.path else super().do_GET)()

        def do_POST(self):
            path, _, query = self.path.partition("?")
            environment = {
                "GIT_PROJECT_ROOT": str(outside),
                "GIT_HTTP_EXPORT_ALL": "1",
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            }
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            answer = subprocess.run(
                ["git", "http-backend"], input=body, env=environment, capture_output=True
            ).stdout
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=outside)) as served:
        threading.Thread(target=served.serve_forever, kwargs={"poll_interval": 0.01}).start()
        served.url, served.requests = f"http://127.0.0.1:{served.server_port}", requests
        yield served
        served.shutdown()


@pytest.fixture
def remote(server, outside):
    """A chart, a base and a file on the server."""
    files = {
        "job.yaml": CLEAN_TEXT,
        "shared.git/base/job.yaml": CLEAN_TEXT,
        "shared.git/base/kustomization.yaml": "resources: [job.yaml]",
        "shared.git/app/Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}",
        "shared.git/app/values.yaml": "schedule: '@daily'",
        "shared.git/app/templates/job.yaml": TEMPLATE,
    }
    for name, text in files.items():
        (outside / name).parent.mkdir(parents=True, exist_ok=True)
        (outside / name).write_text(text)
    commit = (
        "git init --quiet && git add . && "
        "git -c user.name=test -c user.email=test@example.com commit --quiet -m a && git tag v1"
    )
    subprocess.run(commit, shell=True, cwd=outside / "shared.git", check=True)
    subprocess.run(
        "helm package shared.git/app && helm repo index .",
        shell=True,
        cwd=outside,
        check=True,
        capture_output=True,
    )
    return server


def test_only_fetch_reaches_the_network_and_later_runs_use_the_cache(
    write, chart, remote, listed, linted, tmp_path
):
    url, git = remote.url, f"{remote.url}/shared.git"
    chart("umbrella", None, "", dependencies=[{"name": "app", "version": "1.0.0", "repository": url}])
    write("on-base/kustomization.yaml", f"resources: ['{git}//base?ref=v1']")
    write("on-file/kustomization.yaml", f"resources: ['{url}/job.yaml']")
    release = {"chart": "app", "version": "1.x", "sourceRef": {"kind": "HelmRepository", "name": "charts"}}
    write(
        "apps.yaml",
        application("argo-chart", source={"repoURL": url, "chart": "app", "targetRevision": "1.0.0"}),
        application("argo-git", source={"repoURL": git, "path": "app", "targetRevision": "v1"}),
        flux("HelmRepository", "charts", url=url),
        flux("HelmRelease", "flux-chart", chart={"spec": release}, values={"schedule": "0 0 * * 7"}),
        flux("GitRepository", "repo", url=git, ref={"tag": "v1"}),
        flux_kustomization("flux-git", "base"),
    )
    targets = ["argo-chart", "argo-git", "flux-chart", "flux-git", "on-base", "on-file", "umbrella"]
    before = sorted(tmp_path.rglob("*"))
    reasons = listed().reasons
    assert (sorted(reasons), remote.requests) == (targets, [])
    assert all("--fetch" in reason for reason in reasons.values())
    assert listed("--fetch").of("target") == [(name,) for name in targets]
    remote.requests.clear()
    assert [found[:3] for found in linted()] == [("invalid-schedule", "flux-chart", "apps.yaml")]
    assert (remote.requests, sorted(tmp_path.rglob("*"))) == ([], before)


def test_a_failed_fetch_is_reported(write, server, listed):
    write(
        "apps.yaml",
        application("a", source={"repoURL": server.url.replace("//", "//me:hunter2@"), "chart": "app"}),
    )
    reason = listed("--fetch").reasons["a"]
    assert ("cannot be fetched" in reason, "hunter2" in reason) == (True, False)


@pytest.mark.parametrize(
    "kustomization",
    [
        "resources: [job.yaml, 'URL']",
        "Resources: [job.yaml, 'URL']",
        "{resources: [job.yaml], components: ['URL']}",
        "{resources: [job.yaml], patches: [{Path: 'URL'}]}",
        "{resources: [job.yaml], crds: ['URL']}",
        "{resources: [job.yaml], openapi: {path: 'URL'}}",
        "{resources: [job.yaml], configMapGenerator: [{name: a, files: ['a=URL']}]}",
        "resources: [job.yaml]\ntransformers:\n- |\n  apiVersion: builtin\n"
        "  kind: PatchTransformer\n  metadata: {name: a}\n  path: URL",
        "resources: [job.yaml]\ntransformers:\n"
        "- \"{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: 'URL'}\"",
        "{resources: [job.yaml], helmCharts: [{name: app, repo: 'URL'}]}",
    ],
)
@pytest.mark.parametrize("is_remote", [True, False], ids=["address", "path"])
def test_a_kustomization_reaches_nothing_outside(write, server, outside, listed, kustomization, is_remote):
    (outside / "other.yaml").write_text(CLEAN_TEXT.replace("nightly-report", "private"))
    write("a/job.yaml", cronjob())
    write(
        "a/kustomization.yaml",
        kustomization.replace("URL", f"{server.url if is_remote else outside}/other.yaml"),
    )
    found, gets_a_stand_in = listed(), is_remote and "Generator" in kustomization
    assert (list(found.reasons), server.requests, [job["name"] for job in found.jobs]) == (
        [] if gets_a_stand_in else ["a"],
        [],
        ["nightly-report"],
    )


def test_a_charts_schema_reaches_nothing_outside(write, chart, server, listed):
    chart()
    write("chart/values.schema.json", json.dumps({"$ref": f"{server.url}/schema.json"}))
    assert (listed().of("target"), server.requests) == ([("chart",)], [])


def test_links_and_paths_do_not_lead_out(write, chart, outside, listed, tmp_path):
    (outside / "secret").write_text("schedule: private")
    for name in ("linked", "valued", "depending"):
        chart(
            name,
            **(
                {"dependencies": [{"name": "a", "repository": f"file://{outside}"}]}
                if name == "depending"
                else {}
            ),
        )
    (tmp_path / "linked/secret.txt").symlink_to(outside / "secret")
    (tmp_path / "valued/values-a.yaml").symlink_to(outside / "secret")
    up = f"../../{outside.name}"
    write(
        "apps.yaml",
        application("path", source=source(up[3:])),
        application("values", source=source("other", helm={"valueFiles": [f"{up}/secret"]})),
    )
    chart("other")
    found = listed()
    assert (found.jobs, sorted(found.reasons)) == (
        [],
        ["depending", "linked", "path", "valued", "valued/values-a.yaml", "values"],
    )
    assert all("outside the repository" in reason for reason in found.reasons.values())


def test_no_plugin_runs(write, listed, tmp_path):
    write("a/job.yaml", cronjob())
    write("a/plugin.sh", f"#!/bin/sh\ntouch {tmp_path}/ran\n").chmod(0o755)
    metadata = {"name": "a", "annotations": {"config.kubernetes.io/function": "exec: {path: ./plugin.sh}"}}
    write("a/plugin.yaml", {"apiVersion": "example.com/v1", "kind": "Maker", "metadata": metadata})
    write("a/kustomization.yaml", "{resources: [job.yaml], generators: [plugin.yaml]}")
    write("b/notes.txt", "")
    write("app.yaml", application("b", source=source("b", plugin={})))
    assert ["runs no plugin" in reason for reason in listed().reasons.values()] == [True, True]
    assert not (tmp_path / "ran").exists()


def test_loops_end(write, chart, listed):
    write("a/kustomization.yaml", "resources: [../b]")
    write("b/kustomization.yaml", "resources: [../a]")
    chart("self", dependencies=[{"name": "self", "repository": "file://."}])
    endless = application("{{ .Release.Name }}x", source=source("endless"))
    chart("endless", json.dumps(endless))
    reasons = listed().reasons
    assert sorted(reasons) == ["endless", "self"]
    assert all("past the limit" in reason for reason in reasons.values())


@pytest.mark.parametrize(
    ("limit", "value", "loop", "words"),
    [
        ("MAX_SECONDS", 1, "{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}", "1 s"),
        ("MAX_OUTPUT_BYTES", 2**20, '# {{ repeat 2000000 "x" }}', "1 MiB of output"),
        ("MAX_MEMORY_BYTES", 2**30, '# {{ repeat 4000000000 "x" | len }}', "1 GiB of memory"),
    ],
)
def test_a_runaway_render_hits_a_limit(chart, listed, monkeypatch, limit, value, loop, words):
    monkeypatch.setattr(renderer, limit, value)
    chart(template=f"{TEMPLATE}{loop}")
    assert f"limit of {words}" in listed().reasons["chart"]
