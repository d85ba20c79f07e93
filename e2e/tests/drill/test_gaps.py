"""What no fault can strike keeps a drill from passing, and a lease is found in any protocol."""

import pytest
import yaml

from cronproof_e2e.drill import open_drills

pytestmark = pytest.mark.provider("local")

# A lock with a lease, by a clock that cannot be moved, and a ledger that takes a key.
API = """
import threading, time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
ledger, lease = {}, [0]

class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        status, (_, verb, *key) = 200, self.path.split("/")
        if verb == "take" and lease[0] > time.monotonic():
            status = 409
        elif verb in ("take", "give", "reset"):
            lease[0] = time.monotonic() + 4 if verb == "take" else 0
        if verb == "reset":
            ledger.clear()
        if verb == "pay":
            ledger[key[0] if key else len(ledger)] = "paid\\n"
        self.send_response(status)
        self.end_headers()
        self.wfile.write("".join(ledger.values()).encode())
    do_GET = do_POST

ThreadingHTTPServer(("", 8080), Handler).serve_forever()
"""
CLIENT = """
import mmap, os, socket, sys, urllib.error, urllib.request
def call(path, data=b""):
    return urllib.request.urlopen(f"http://{os.environ['API']}:8080/{path}", data).read()
"""
UNDER_A_LEASE = """
call("take")
if not call("ledger", None):
    call(PAY)
call("give")
"""
RETRIES_ON_5XX = """
if not call("ledger", None):
    try:
        call("pay")
    except urllib.error.HTTPError:
        call("pay")
"""
WITH_GAPS = """
socket.socket(type=socket.SOCK_DGRAM).sendmsg([b"runs:1|c"], [], 0, ("metrics", 8125))
with socket.create_connection(("api", 8080)) as grpc:
    grpc.sendall(b"PRI * HTTP/2.0\\r\\n\\r\\nSM\\r\\n\\r\\n")
    grpc.recv(1)
with open("/data/counter", "w+b") as file:
    file.truncate(1)
    mmap.mmap(file.fileno(), 1)[0] = 1
call("pay/1")
"""
OBJECTS = """
- {apiVersion: v1, kind: Service, metadata: {name: api, namespace: billing},
   spec: {clusterIP: None, selector: {app: api}, ports: [{port: 8080}]}}
- {apiVersion: v1, kind: Service, metadata: {name: metrics, namespace: billing},
   spec: {selector: {app: api}, ports: [{port: 8125, protocol: UDP}]}}
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: api, namespace: billing}
  spec:
    serviceName: api
    selector: {matchLabels: {app: api}}
    template:
      metadata: {labels: {app: api}}
      spec: {containers: [{name: api, image: python, command: [python, /app/api.py]}]}
"""


@pytest.fixture
def drill_file(draft):
    def write(script, host="api", **more):
        draft.objects[1:3] = yaml.safe_load(OBJECTS)
        draft.scripts.update({"job.sh": CLIENT + script, "common.sh": ""})
        draft.container.update(
            image="python", command=["python", "/job/job.sh"], env=[{"name": "API", "value": host}]
        )
        (draft.folder / "api.py").write_text(API)
        ask = {"in": "api", "run": "wget -qO- http://localhost:8080/ledger"}
        draft.drill = {"version": 1, "cronjob": draft.drill["cronjob"], "observe": ask, **more}
        draft.drill["reset"] = ask | {"run": ask["run"].replace("ledger", "reset")}
        draft.drill["images"] = {"python": {"python": {"sources": ["api.py"]}}}
        return draft.write()

    return write


@pytest.mark.parametrize(("pay", "verdict"), [("pay", "fail"), ("pay/1", "pass")])
def test_a_lease_in_a_server_of_the_user_s_is_measured(cluster, drill_file, pay, verdict):
    file = drill_file(UNDER_A_LEASE.replace("PAY", repr(pay)), host="api-0.api")
    with open_drills(file, cluster, parallel=1) as drills:
        (result,) = drills.run("stall", seed=1, at=3).results
    assert result.verdict == verdict, result
    assert any(moment.text.startswith("its lease of") for moment in result.timeline)


def test_an_error_can_come_after_the_work_is_done(cluster, drill_file):
    with open_drills(drill_file(RETRIES_ON_5XX), cluster, parallel=1) as drills:
        lost, error = drills.run("lost-reply,http-error", seed=1, at=2).results
    assert (lost.verdict, error.verdict) == ("pass", "fail"), (lost, error)
    assert "504, although the server had done the work" in error.summary


@pytest.mark.parametrize("bookkeeping", [[], ["metrics"]])
def test_what_cannot_be_struck_is_named(cluster, draft, drill_file, bookkeeping):
    draft.share_a_volume()
    with open_drills(drill_file(WITH_GAPS, bookkeeping=bookkeeping), cluster, parallel=1) as drills:
        killed, lost, error = drills.run("sigkill,lost-reply,http-error", seed=1).results
    assert (killed.verdict, error.verdict) == ("partial", "partial"), (killed, error)
    assert "Its calls to api are in HTTP/2" in error.summary
    if bookkeeping:
        assert (lost.verdict, "/data/counter through memory" in killed.summary) == ("pass", True), killed
    else:
        assert (lost.verdict, "It calls metrics past" in lost.summary) == ("partial", True), lost
