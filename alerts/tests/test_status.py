"""The command, against a real Prometheus with prepared series, and against servers that misbehave."""

import json
import shutil
import socket
import ssl
import threading
import time
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from cronproof.cli import main
from cronproof_e2e.commands import run
from harness.monitoring import run_prometheus
from harness.programs import promtool


def samples(now):
    def cronjob(namespace, name, schedule="*/15 * * * *", success=None, **extra):
        for replica in "ab":
            labels = {
                "namespace": namespace,
                "cronjob": name,
                "instance": replica,
                "cluster": "prod",
                **extra,
            }
            yield "kube_cronjob_created", labels, now - 86400
            yield "kube_cronjob_info", labels | {"schedule": schedule, "timezone": "local"}, 1
            yield "kube_cronjob_spec_suspend", labels, int(name == "paused")
            if success:
                yield "kube_cronjob_status_last_successful_time", labels, now - success

    def other(metric, value, **labels):
        return metric, {"namespace": "shop", "cluster": "prod", **labels}, value

    yield from cronjob("shop", "healthy", "@every 240h", success=60)
    yield from cronjob("shop", "broken", success=3 * 3600)
    yield other("kube_job_owner", 1, job_name="broken-1", owner_kind="CronJob", owner_name="broken")
    yield other("kube_job_created", now - 600, job_name="broken-1")
    yield other("kube_job_failed", 1, job_name="broken-1", condition="true")
    yield other("kube_job_status_failed", 0, job_name="broken-1", reason="BackoffLimitExceeded")
    yield other("kube_job_status_failed", 1, job_name="broken-1", reason="DeadlineExceeded")
    yield from cronjob("shop", "paused")
    yield from cronjob("shop", "resumed")
    yield other("cronjob:resumed_at:seconds", now - 600, cronjob="resumed")
    yield from cronjob("shop", "patient", success=3 * 3600)
    yield other("cronjob:grace:seconds", 3600, cronjob="patient")
    yield other("cronjob:grace:seconds", 36000, cronjob="patient", cronproof_release="shop/x")
    for name, grace in {"annotated": "36000", "botched": "10h"}.items():
        yield from cronjob("graces", name, success=3 * 3600)
        labels = {"namespace": "graces", "cronjob": name, "annotation_cronproof_grace_seconds": grace}
        yield "kube_cronjob_annotations", labels, 1
    yield from cronjob("graces", "recorded", success=3 * 3600)
    yield "cronjob:grace:seconds", {"namespace": "graces", "cronjob": "recorded"}, 72000
    for name in ("NaN", "Inf"):
        yield from cronjob("numbers", name)
        for metric in ("cronjob:grace:seconds", "cronjob:resumed_at:seconds", "kube_cronjob_status_active"):
            yield metric, {"namespace": "numbers", "cronjob": name}, name
    yield from cronjob("odd", "unreadable", "61 * * * *")
    yield from cronjob("twice", "a", success=3 * 3600)
    yield from cronjob("twice", "a", "@every 240h", cluster="staging")
    yield from cronjob("monitoring", "a", success=3 * 3600, exported_namespace="relabelled")
    for metric, labels, value in cronjob("openshift", "a"):
        is_created = metric == "kube_cronjob_created"
        yield "kube_cronjob_next_schedule_time" if is_created else metric, labels, value


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    folder, now = tmp_path_factory.mktemp("prometheus"), int(time.time())
    lines = [
        metric + "{" + ",".join(f'{name}="{text}"' for name, text in labels.items()) + f"}} {value} {instant}"
        for metric, labels, value in samples(now)
        for instant in range(now, now + 1800, 240)  # ahead, to stay fresh however slow the run
    ]
    (folder / "samples").write_text("\n".join([*lines, "# EOF\n"]))
    run(promtool(), "tsdb", "create-blocks-from", "openmetrics", folder / "samples", folder / "data")
    with run_prometheus(folder) as server:
        yield server.url


@pytest.fixture
def status(capsys, monkeypatch):
    monkeypatch.delenv("CRONPROOF_PROMETHEUS_TOKEN", raising=False)

    def call(url, *arguments):
        code = main(["status", "--prometheus", url, *map(str, arguments)])
        return code, *capsys.readouterr()

    return call


@pytest.fixture
def serve():
    """A server with one answer. Gives its URL, and the Authorization headers that it has seen."""
    with ExitStack() as stack:

        def start(code, body="", headers=(), tls=None):
            seen = []

            class Handler(BaseHTTPRequestHandler):
                def do_GET(self):
                    seen.append(self.headers["Authorization"])
                    self.send_response_only(code)
                    for header in headers:
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(body.encode())

            server = stack.enter_context(HTTPServer(("127.0.0.1", 0), Handler))
            if tls:
                server.socket = tls.wrap_socket(server.socket, server_side=True)
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            stack.callback(server.shutdown)
            return f"http{'s' * bool(tls)}://127.0.0.1:{server.server_port}", seen

        yield start


def test_json(status, prometheus):
    code, out, err = status(prometheus, "-n", "shop", "--format", "json")
    report = json.loads(out)
    assert (code, err, report["summary"]) == (1, "", {"cronjobs": 5, "overdue": 1})
    assert [(job["name"], job["state"], job["grace_seconds"]) for job in report["cronjobs"]] == [
        ("broken", "overdue", 3600),
        ("patient", "failing", 36000),
        ("resumed", "failing", 3600),
        ("paused", "suspended", 3600),
        ("healthy", "ok", 3600),
    ]
    broken = report["cronjobs"][0]
    assert broken["reason"].endswith("ago: Job broken-1 failed (DeadlineExceeded)")
    assert broken["last_success"] < broken["due"] < report["time"] < broken["next_run"]
    keys = "namespace name schedule state reason last_success due next_run grace_seconds pause_expired"
    assert " ".join(broken) == keys


def test_table(status, prometheus):
    code, out, _ = status(prometheus + "/", "-n", "shop", "healthy", "broken", "--grace", "1d")
    header, broken, healthy, _, total = out.splitlines()
    assert code == 0
    assert " ".join(header.split()) == "NAMESPACE NAME SCHEDULE LAST SUCCESS NEXT RUN STATE WHY"
    assert broken[header.index("STATE") :].startswith("failing")
    assert healthy[header.index("NEXT RUN") :].startswith("in 8d23h") or "in 9d" in healthy
    assert total == "2 CronJobs: 1 failing, 1 ok"


def test_the_grace_is_that_of_the_page(status, prometheus):
    def graces(*flags):
        report = json.loads(status(prometheus, "-n", "graces", "--format=json", *flags)[1])
        return {job["name"]: job["grace_seconds"] for job in report["cronjobs"] if job["state"] != "unknown"}

    assert graces() == {"annotated": 36000, "recorded": 72000}
    assert graces("--grace=1d") == {"annotated": 36000, "recorded": 86400}


@pytest.mark.parametrize("namespace", ["relabelled", "openshift"])
def test_without_honor_labels_or_creation_times(status, prometheus, namespace):
    (job,) = json.loads(status(prometheus, "-n", namespace, "--format=json")[1])["cronjobs"]
    assert (job["namespace"], job["state"]) == (namespace, "overdue")


def test_one_cluster_of_several(status, prometheus):
    codes = [
        status(prometheus, "-n", "twice", "--label", f"cluster={name}")[0] for name in ("prod", "staging")
    ]
    assert codes == [1, 0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-n", "empty"], "found no CronJobs"),
        (["-n", 'x"} or kube_cronjob_created{namespace="shop'], "found no CronJobs"),
        (["-n", "shop", "helthy"], 'found no CronJob "helthy"'),
        (["-n", "odd"], "cannot judge 1 CronJob"),
        (["-n", "numbers"], "cannot judge 2 CronJobs"),
        (["-n", "twice"], "--label cluster=NAME"),
        (["-n", "monitoring"], "found no CronJobs"),
        (["--grace", "soon"], "--grace"),
        (["--token-file", "absent"], "cannot read the token"),
        (["--ca-file", "absent"], "cannot read the CA"),
    ],
)
def test_no_verdict_is_exit_2(status, prometheus, arguments, message):
    code, _, err = status(prometheus, *arguments)
    assert code == 2
    assert message in err


@pytest.mark.parametrize(
    ("code", "body", "message"),
    [
        (401, "who are you?", "401"),
        (503, "starting", "503"),
        (200, "<html>Log in</html>", "does not answer as Prometheus does"),
        (200, "[]", "does not answer as Prometheus does"),
        (200, '{"status": "success", "data": {"result": []}}', "empty answer"),
    ],
)
def test_a_bad_answer_is_exit_2(status, serve, code, body, message):
    exit_code, out, err = status(serve(code, body)[0])
    assert (exit_code, out) == (2, "")
    assert message in err


@pytest.mark.parametrize("body", ["[]", "<html>Log in</html>"])
def test_a_bad_answer_from_the_cluster_is_exit_2(serve, tmp_path, capsys, body):
    clusters = [{"name": "mock", "cluster": {"server": serve(200, body)[0]}}]
    contexts = [{"name": "mock", "context": {"cluster": "mock"}}]
    config = {"clusters": clusters, "contexts": contexts, "current-context": "mock"}
    (tmp_path / "config").write_text(json.dumps(config))
    assert main(["status", "--kubeconfig", str(tmp_path / "config")]) == 2
    assert "answer for /apis/batch/v1/cronjobs" in capsys.readouterr().err


def test_an_unreachable_server_is_exit_2_and_its_password_is_not_shown(status):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        code, out, err = status(f"http://me:hunter2@127.0.0.1:{closed.getsockname()[1]}")
    assert (code, out) == (2, "")
    assert "Connection refused" in err
    assert "hunter2" not in err


@pytest.mark.parametrize("url", ["", "prometheus:9090", "http://", "http://[", "ftp://127.0.0.1"])
def test_a_bad_url(status, url):
    assert status(url) == (
        2,
        "",
        "cronproof: --prometheus takes the server's base URL, such as http://localhost:9090\n",
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_token_goes_to_the_named_server_alone(status, serve, tmp_path, monkeypatch, encoding):
    elsewhere, seen_elsewhere = serve(200)
    url, seen = serve(302, headers=[("Location", elsewhere)])
    monkeypatch.setenv("http_proxy", elsewhere)
    monkeypatch.setenv("no_proxy", "none.invalid")
    (tmp_path / "token").write_bytes("s3cret\r\n".encode(encoding))
    code, _, err = status(url, "--token-file", tmp_path / "token")
    assert (code, seen, seen_elsewhere) == (2, ["Bearer s3cret"], [])
    assert "redirects" in err


def test_a_malformed_token_is_neither_sent_nor_shown(status, serve, monkeypatch):
    url, seen = serve(200)
    monkeypatch.setenv("CRONPROOF_PROMETHEUS_TOKEN", "s3cret\nmore")
    code, _, err = status(url)
    assert (code, seen) == (2, [])
    assert "s3cret" not in err


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl, to make a certificate")
def test_a_private_ca_is_trusted_only_when_named(status, serve, tmp_path, monkeypatch):
    certificate, key = tmp_path / "ca.pem", tmp_path / "key.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    run("openssl", *request.split(), "-out", certificate, "-keyout", key)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    url, seen = serve(403, tls=tls)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("CRONPROOF_PROMETHEUS_TOKEN", "s3cret")
    assert "CERTIFICATE_VERIFY_FAILED" in status(url)[2]
    assert seen == []
    assert "403" in status(url, "--ca-file", certificate)[2]
    assert seen == ["Bearer s3cret"]
