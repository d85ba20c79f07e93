"""Each server behind the proxy, on loopback: the real program, called by its real client."""

import asyncio
import base64
import gzip
import http.client
import json
import os
import smtplib
import socket
import ssl
import subprocess
import tempfile
import threading
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import boto3
import pika
import psycopg
import pymongo
import pymysql
import pytest
import redis
import slack_sdk
import stripe
from botocore.config import Config

from cronproof_e2e import images
from cronproof_e2e.drill.proxy import faults, forwarder
from cronproof_e2e.drill.proxy.proxy import Proxy
from cronproof_e2e.drill.proxy.relay import Destination
from cronproof_e2e.drill.proxy.traffic import Trap
from cronproof_e2e.drill.servers import SERVERS, fake_for
from cronproof_e2e.drill.servers.kubernetes import KubernetesApi, KubernetesProtocol
from cronproof_e2e.drill.servers.settings import JobSettings
from cronproof_e2e.drill.spec.subject import Subject
from cronproof_e2e.drill.stage.trust import Authority
from cronproof_e2e.programs import conda_prefix
from cronproof_e2e.waiting import wait_until
from jobs.testbed.local import free_port, local_servers

HERE = "127.0.0.1"


class Standing:
    """A server as the stage would stand it. `ports` maps those of its Service to those of its process."""

    def __init__(self, stack, server, ports=None, env=None, namespace=None, **variables):
        settings = JobSettings(variables)
        if server.kind in SERVERS:
            server.stand_at(server.addresses_in(settings), settings)
        self.server, self._ports, self._env = server, ports or {}, env
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.proxy = stack.enter_context(loopback_proxy())
        authority, self.bundle = Authority(), str(self.folder / "ca.pem")
        Path(self.bundle).write_bytes(base64.b64decode(authority.config_map(False)["binaryData"]["ca.pem"]))
        (self.folder / "key.pem").write_text(authority.certificate_for(HERE))
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(self.folder / "key.pem")
        self.trust = ssl.create_default_context(cafile=self.bundle)
        self.trust.verify_flags |= ssl.VERIFY_X509_STRICT
        server.start(
            SimpleNamespace(
                namespace=namespace, host=HERE, forward=self._ports.get, serve=self.proxy.serve, run=self.run
            )
        )
        stack.callback(server.close)

    def run(self, script, stdin=""):
        options = {"input": stdin, "env": self._env, "text": True, "check": True, "stdout": subprocess.PIPE}
        return subprocess.run(["sh", "-ec", script], **options).stdout

    def port(self, number=None):
        port = next(port for port in self.server.ports if number in (None, port.number))
        upstream = self.server.upstream(port.number)
        dial = partial(self.proxy.dial, upstream._replace(port=self._ports.get(upstream.port, upstream.port)))
        protocol = lambda _: self.server.protocol(port.number)  # noqa: E731
        return self.proxy.listen(0, "first", Destination("it", protocol, dial, lambda: self.tls, port.is_tls))

    def begin(self):
        self.proxy.drain()
        self.server.snapshot()
        self.before = self.held()
        self.proxy.clear()
        self.proxy.drain()  # so that a client sees that its connection was cut before it uses it

    def held(self):
        return sorted((item.collection, *item.fields.values()) for item in self.server.items())

    def added(self):
        self.proxy.drain()
        return [item for item in self.held() if item not in self.before]

    def steps(self):
        return [step.request.text for step in self.proxy.first.steps]

    def commits(self):
        return [step.request.verb for step in self.proxy.first.steps if step.request.commits]

    def trap(self, verb, side, fault=faults.cut):
        self.proxy.do(self.proxy.first.traps.append, Trap("it", {"verb": verb}, 1, side, fault))

    def unread(self):
        return [step.request.unread for step in self.proxy.first.steps if step.request.unread]

    def check_sees(self, do, changes):
        """Each change leaves an effect of its own, and none is left by the reset."""
        seen = [self.before]
        for change in changes:
            do(change)
            self.proxy.drain()
            assert self.held() not in seen, change
            seen.append(self.held())
            self.check_restores()

    def check_restores(self):
        assert self.held() != self.before
        self.proxy.clear()
        self.server.restore()
        assert self.held() == self.before


@contextmanager
def loopback_proxy():
    async def forward():
        await forwarder.serve(*await asyncio.open_connection(sock=theirs), HERE)

    ours, theirs = socket.socketpair()
    threading.Thread(target=asyncio.run, args=[forward()], daemon=True).start()
    with closing(Proxy(ours)) as proxy:
        yield proxy


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start(stack, tmp_path):
    """Runs the entry point of a server's image as a plain process."""

    def start(kind, port, *arguments, **variables):
        programs = conda_prefix(kind) / "bin"
        env = {"PATH": f"{programs}:{os.defpath}", "DATA": str(tmp_path), "ADDRESS": HERE, **variables}
        script = Path(images.__file__).with_name(f"{kind}-entrypoint.sh")
        process = stack.enter_context(subprocess.Popen(["sh", script, *arguments], env=env))
        stack.callback(process.terminate)

        def listens():
            assert process.poll() is None
            with socket.socket() as probe:
                return probe.connect_ex((HERE, port)) == 0

        wait_until(listens, kind, timeout=300)
        return env

    return start


def test_mysql(stack, start, tmp_path):
    port = free_port()
    env = start("mysql", port, f"--port={port}", f"--bind-address={HERE}")
    env |= {"MYSQL_UNIX_PORT": str(tmp_path / "mysql.sock")}
    it = Standing(stack, SERVERS["mysql"]("db"), {3306: port}, env, DB_SSL="true")
    login = {"host": HERE, "port": it.port(), "user": "anyone", "password": "x", "database": "shop"}
    client = f"mysql -h {HERE} -P {login['port']} -u other -pword --ssl-mode=REQUIRED shop"
    it.run(client, "CREATE TABLE t (id serial, b blob, d date); INSERT INTO t (b) VALUES (0xff00), ('it''s')")
    it.begin()
    for _ in range(2):  # the serial number is given out again
        with pymysql.connect(**login) as connection, connection.cursor() as cursor:
            cursor.execute("SELECT * FROM t")
            cursor.execute("INSERT INTO t (b, d) VALUES (%s, '2026-01-31')", ["ann"])
            it.trap("COMMIT", "answer")
            with pytest.raises(pymysql.OperationalError):
                connection.commit()
        assert it.added() == [("shop.t", "3", "ann", "2026-01-31")]
        assert it.steps()[-1] == "COMMIT after INSERT INTO t (b, d) VALUES ('ann', '2026-01-31')"
        assert it.commits() == ["COMMIT"]
        it.check_restores()
    it.server.advance_serials()
    it.run(client, "/*!50000 INSERT INTO t () VALUES () */")
    assert (it.added()[0][1], it.commits()) == ("20", ["INSERT"])
    it.check_restores()
    keys = "FOREIGN KEY (t) REFERENCES t (id), FOREIGN KEY (parent) REFERENCES u (n)"
    it.run(client, f"CREATE TABLE u (n int PRIMARY KEY, t bigint unsigned, parent int, {keys})")
    it.run(client, "INSERT INTO u VALUES (1, 1, 1)")
    assert [item.generated for item in it.server.items() if item.collection == "shop.u"] == [{"t": "t"}]
    it.check_restores()
    it.run(client, "ALTER TABLE t DROP d; CREATE DATABASE more; CREATE TABLE more.t (n int)")
    it.check_restores()
    parts = "PARTITION BY RANGE (n) (PARTITION old VALUES LESS THAN (1), PARTITION new VALUES LESS THAN (2))"
    it.run(client, f"CREATE TABLE log (n int) {parts}; CREATE VIEW v AS SELECT n FROM log WHERE n IN (1, 2)")
    it.begin()
    changes = [
        "ALTER TABLE log DROP PARTITION old",
        "CREATE INDEX i ON t (d)",
        "CREATE UNIQUE INDEX i ON t (d)",
        "ALTER VIEW v AS SELECT n FROM log",
        "CREATE TRIGGER x BEFORE INSERT ON t FOR EACH ROW SET NEW.d = NULL",
    ]
    it.check_sees(partial(it.run, client), changes)
    it.run(client, "CREATE USER reader; GRANT SELECT ON t TO reader; SET GLOBAL read_only = 0")
    assert it.unread() == ["(accounts)", "(accounts)", "(settings)"]


def test_postgres_shows_more_than_rows(stack):
    port = stack.enter_context(local_servers()).postgres.partition(":")[2]
    env = {"PATH": f"{conda_prefix('postgresql')}/bin:{os.defpath}", "PGHOST": HERE, "PGPORT": port}
    it = Standing(stack, SERVERS["postgres"]("db"), {5432: int(port)}, env)
    psql = partial(it.run, f"psql -q -p {it.port()} -U postgres")
    assert "PASSWORD" not in it.run("pg_dumpall -U postgres --roles-only")  # it would differ between stages
    psql("""
        CREATE TABLE t (n int, state varchar(9) CHECK (state IN ('a', 'b')));
        INSERT INTO t VALUES (1, 'a'), (1, 'b');
        CREATE TABLE log (n int) PARTITION BY LIST (n); CREATE TABLE one (n int);
        CREATE VIEW v AS SELECT n FROM t WHERE state IN ('a', 'b'); SELECT lo_from_bytea(0, 'scan');
    """)
    it.begin()
    changes = [
        "CREATE INDEX ON t (n)",
        "CREATE UNIQUE INDEX CONCURRENTLY ON t (n)",  # fails, and leaves an invalid one
        "ALTER TABLE log ATTACH PARTITION one FOR VALUES IN (1)",
        "ALTER TABLE t DROP CONSTRAINT t_state_check",
        "GRANT SELECT ON t TO PUBLIC",
        "CREATE OR REPLACE VIEW v AS SELECT n FROM one",
        "CREATE SCHEMA tenant",
        "SELECT lo_unlink(oid) FROM pg_largeobject_metadata",
    ]
    it.check_sees(psql, changes)
    for script, unread in {
        "NOTIFY paid": ["(notifications)"],
        "BEGIN; SELECT pg_notify('paid', n::text) FROM t FOR UPDATE; COMMIT": ["(notifications)"],
        "BEGIN; NOTIFY paid; UPDATE t SET n = 2; COMMIT": [],
        "NOTIFY cache, 'update'": ["(notifications)"],
        "BEGIN; NOTIFY paid; ROLLBACK": [],
        "CREATE FUNCTION f() RETURNS void AS $$ SELECT pg_notify('a', 'b') $$ LANGUAGE sql": [],
        "CREATE ROLE reader; GRANT SELECT ON t TO reader; GRANT reader TO postgres": ["(accounts)"] * 2,
        "ALTER DATABASE postgres SET work_mem = 4096": ["(settings)"],
    }.items():
        it.proxy.clear()
        psql(script)
        assert it.unread() == unread, script


def test_redis_shows_more_than_values(stack):
    port = int(stack.enter_context(local_servers()).redis.partition(":")[2])
    it = Standing(stack, SERVERS["redis"]("cache"), {6379: port})
    client = stack.enter_context(redis.Redis(HERE, port))
    for command in ("SET session ann", "XADD orders * n 1", "XGROUP CREATE orders billing 0", "PUBLISH a b"):
        client.execute_command(*command.split())
    it.begin()
    changes = ["EXPIRE session 86400", "XREADGROUP GROUP billing me STREAMS orders >", "PUBLISH paid 7"]
    it.check_sees(lambda command: client.execute_command(*command.split()), changes)
    client.client_kill_filter(_type="pubsub")
    assert it.added() == []
    for channel in ("lease.paid", "lease.paid", "redisson_lock__channel:{job}", "bull:mail:waiting"):
        client.publish(channel, "7")
    assert it.added() == [("(published) lease.paid", "7")] * 2


def test_postgres_and_redis_accept_any_login(stack):
    servers = stack.enter_context(local_servers())
    port = servers.postgres.partition(":")[2]
    env = {"PATH": f"{conda_prefix('postgresql')}/bin:{os.defpath}", "PGHOST": HERE, "PGPORT": port}
    it = Standing(stack, SERVERS["postgres"]("db"), {5432: int(port)}, env, PGSSLMODE="require")
    url = f"postgresql://o'neil:word@{HERE}:{it.port()}/shop?sslmode=verify-full&sslrootcert={it.bundle}"
    it.begin()
    for _ in range(2):
        with psycopg.connect(url) as connection:
            connection.execute("CREATE TABLE t AS SELECT current_user")
        assert ("shop.t", "o'neil") in it.added()
        it.check_restores()
    with psycopg.connect(url) as connection:
        connection.execute("CREATE TABLE u AS SELECT 1 log_cnt, 'EUR'::char(3) code, B'101'::bit(3) flags")
    it.begin()
    with psycopg.connect(url) as connection:
        connection.execute("UPDATE u SET log_cnt = 2")
    it.check_restores()
    it = Standing(stack, SERVERS["redis"]("cache"), {6379: int(servers.redis.partition(":")[2])})
    for login in ({"protocol": 2}, {"protocol": 2, "username": "app"}, {"protocol": 3, "username": "app"}):
        with redis.Redis(HERE, it.port(), password="word", **login) as client:
            assert client.ping()


def test_redis_shows_a_worker_that_has_taken_its_task_off_the_queue(stack):
    port = int(stack.enter_context(local_servers()).redis.partition(":")[2])
    server = Standing(stack, SERVERS["redis"]("cache"), {6379: port}).server
    client = stack.enter_context(redis.Redis(HERE, port))
    worker = stack.enter_context(socket.create_connection((HERE, port)))
    client.lpush("queue:other", "task")
    assert server.backlog() == 1
    client.delete("queue:other")
    worker.sendall(b"BRPOP queue:default 0\r\n")
    wait_until(lambda: client.info("clients")["blocked_clients"], "the worker to wait")
    assert not server.has_busy_worker()
    client.lpush("queue:default", "task")
    assert (server.backlog(), server.has_busy_worker()) == (0, True)
    worker.sendall(b"BRPOP queue:default 0\r\n")
    wait_until(lambda: not server.has_busy_worker(), "the worker to wait again")


def test_mongodb(stack, start):
    port = free_port()
    start("mongodb", port, f"--port={port}")
    url = "mongodb://app:w%40rd@{}/shop?replicaSet=prod"
    it = Standing(stack, SERVERS["mongodb"]("db"), {27017: port}, MONGO_URL=url.format("db.example.com"))
    assert it.server.hosts == ["db.example.com"]
    connect = partial(pymongo.MongoClient, url.format(f"{HERE}:{it.port()}"), directConnection=True)
    with connect() as client:  # `begin` cuts open connections, which would use up the driver's one retry
        client.shop.orders.insert_one({"_id": 1, "state": "new"})
    it.begin()
    client = stack.enter_context(connect())
    orders = client.shop.orders
    it.trap("update", "answer")
    orders.update_one({"_id": 1}, {"$inc": {"tries": 1}})  # the driver retries, and the server knows it
    with client.start_session() as session, session.start_transaction():
        orders.insert_one({"_id": 2}, session=session)
    assert it.added() == [("shop.orders", "1", "new", "1"), ("shop.orders", "2")]
    assert it.commits() == ["update", "update", "commitTransaction"]
    assert it.steps()[2] == 'insert shop.orders {"documents": [{"_id": 2}]}'
    client.other.things.insert_one({})
    it.check_restores()
    shop = stack.enter_context(pymongo.MongoClient(HERE, port, directConnection=True)).shop
    shop.create_collection("usage", timeseries={"timeField": "at", "metaField": "of"})
    shop.usage.insert_one({"at": datetime(2026, 1, 1, tzinfo=UTC), "of": "ann"})
    shop.create_collection("open", viewOn="orders", pipeline=[])
    it.begin()
    changes = [
        lambda: shop.orders.create_index("at", expireAfterSeconds=60),
        lambda: shop.usage.insert_one({"at": datetime(2026, 1, 2, tzinfo=UTC), "of": "bob"}),
        shop.usage.drop,
        shop.open.drop,
    ]
    it.check_sees(lambda change: change(), changes)


def test_mongodb_knows_a_login_that_is_given_as_options():
    server = SERVERS["mongodb"]("db")
    script = 'mongodump \\\n --username=ann --password="one" | gzip; mongosh -u bob -p two; mysql -u a -p b'
    script += '; mongosh -u cy -p"two words"; mongosh -u root -p "$P"'
    server.stand_at([], JobSettings({"MONGO_USER": "root", "MONGO_PASSWORD": "set"}, script))
    assert server._users == {"ann": "one", "bob": "two", "cy": "two words", "root": "set"}


def test_rabbitmq(stack, start):
    port, management = free_port(), free_port()
    ports = {"PORT": port, "MANAGEMENT_PORT": management, "RABBITMQ_DIST_PORT": free_port()}
    ports["ERL_EPMD_PORT"] = free_port()  # Erlang would otherwise leave a daemon behind
    mapper = [conda_prefix("rabbitmq") / "bin/epmd", "-address", HERE, "-port", str(ports["ERL_EPMD_PORT"])]
    stack.callback(stack.enter_context(subprocess.Popen(mapper)).terminate)
    start("rabbitmq", port, PROGRAM="erl", **{name: str(number) for name, number in ports.items()})
    it = Standing(stack, SERVERS["rabbitmq"]("mq"), {5672: port, 15672: management})
    address = pika.URLParameters(f"amqp://anyone:word@{HERE}:{it.port()}/shop")
    with pika.BlockingConnection(address) as connection:
        (channel := connection.channel()).confirm_delivery()  # or the snapshot may come before the message
        channel.basic_publish("", "work", b"seeded")
    it.begin()
    with pika.BlockingConnection(address) as connection:
        plain, confirmed = connection.channel(), connection.channel()
        confirmed.confirm_delivery()
        plain.basic_publish("", "work", b"one")
        confirmed.basic_publish("events", "order.paid", b"two")
        plain.basic_ack(plain.basic_get("work")[0].delivery_tag)
    published = [step for step in it.proxy.first.steps if step.request.verb == "publish"]
    assert [(step.request.text, step.is_answered) for step in published] == [
        ("publish to work one", False),
        ("publish to events/order.paid two", True),
    ]
    assert it.added() == it.held() == [("unrouted", "events/order.paid", "two"), ("work", "one")]
    it.check_restores()
    with pika.BlockingConnection(address) as connection:
        next((channel := connection.channel()).consume("work"))
        assert it.server.backlog() == 1  # it is taken, and not yet done
        channel.basic_ack(1)
        wait_until(lambda: not it.server.backlog(), "the queue to drain")


def test_the_kubernetes_api(stack, namespace):
    gallery = Path(__file__).parents[3] / "examples/drills/gallery/kubectl-restart"
    for manifest in Subject(str(gallery / "drill.yaml")).around:
        text = json.dumps(manifest.data).replace('"shop"', f'"{namespace.name}"')
        namespace.apply(json.loads(text))
    it = Standing(stack, KubernetesApi("kubernetes", "shop"), namespace=namespace)
    token = namespace.kubectl("create", "token", "restarter").stdout.strip()
    login = [
        f"--server=https://{HERE}:{it.port()}",
        f"--certificate-authority={it.bundle}",
        f"--token={token}",
    ]

    def kubectl(*arguments):
        return namespace.cluster.kubectl(*login, "--namespace=shop", *arguments, check=False)

    it.begin()
    for _ in range(2):
        assert kubectl("rollout", "restart", "deployment/web").returncode == 0
        assert it.steps() == ["get deployments/web", "patch deployments/web"]
        assert [item[:2] for item in it.added()] == [("deployments", "web"), ("rollouts", "deployment/web")]
        it.check_restores()
    assert "Forbidden" in kubectl("delete", "deployment/web").stderr
    assert "Forbidden" in kubectl("get", "deployment/coredns", "--namespace=kube-system").stderr


def test_an_object_counts_with_an_owner_and_in_any_version_of_its_api(stack, namespace):
    owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": "batch"}
    namespace.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "batch"}})
    owner["uid"] = namespace.kubectl("get", "configmap/batch", "--output=jsonpath={.metadata.uid}").stdout
    it = Standing(stack, KubernetesApi("kubernetes"), namespace=namespace)
    it.begin()
    path = f"/apis/autoscaling/v1/namespaces/{namespace.name}/horizontalpodautoscalers"
    it.server.protocol(443).take(bytearray(f"POST {path} HTTP/1.1\r\nHost: a\r\n\r\n".encode()))
    spec = {"maxReplicas": 2, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "a"}}
    metadata = {"name": "web", "ownerReferences": [owner]}
    namespace.api.request("POST", path, body={"metadata": metadata, "spec": spec})
    assert [item[:2] for item in it.added()] == [("horizontalpodautoscalers", "web")]
    it.check_restores()


def aws(it, service):
    keys = {"aws_access_key_id": "any", "aws_secret_access_key": "any", "region_name": "eu-west-1"}
    config = Config(retries={"mode": "standard"}, proxies={})
    return boto3.client(
        service, endpoint_url=f"https://{HERE}:{it.port(443)}", verify=it.bundle, config=config, **keys
    )


def test_s3(stack):
    it = Standing(stack, SERVERS["s3"]("s3"), TARGET="s3://exports/daily", AWS_REGION="eu-west-1")
    assert "exports.s3.eu-west-1.amazonaws.com" in it.server.hosts
    s3, other = aws(it, "s3"), Standing(stack, SERVERS["s3"]("s3"))
    s3.put_object(Bucket="exports", Key="old", Body=b"kept", Metadata={"inputs": "a"})
    assert s3.head_object(Bucket="exports", Key="old")["Metadata"] == {"inputs": "a"}
    it.begin()
    it.trap("PutObject", "request", partial(faults.error, name="503"))
    s3.put_object(Bucket="exports", Key="a b/ü.csv", Body=b"1,2")
    upload = {"Bucket": "exports", "Key": "big"}
    upload["UploadId"] = s3.create_multipart_upload(**upload)["UploadId"]
    tag = s3.upload_part(**upload, PartNumber=1, Body=b"part")["ETag"]
    assert it.added() == [("exports", "a b/ü.csv", "1,2")]
    s3.complete_multipart_upload(**upload, MultipartUpload={"Parts": [{"ETag": tag, "PartNumber": 1}]})
    assert s3.get_object(Bucket="exports", Key="big")["Body"].read() == b"part"
    s3.delete_object(Bucket="exports", Key="old")
    assert it.steps()[:2] == ["PutObject exports/a b/ü.csv"] * 2
    assert it.commits()[2:] == ["CompleteMultipartUpload", "DeleteObject"]
    assert aws(other, "s3").list_objects_v2(Bucket="exports")["KeyCount"] == 0
    other.begin()
    other.server.restore()  # which leaves this stage's objects alone
    for _ in range(2):
        it.check_restores()
        s3.put_object(Bucket="exports", Key="old", Body=b"changed")


def test_s3_shows_more_than_content(stack):
    it = Standing(stack, SERVERS["s3"]("s3"))
    s3, old = aws(it, "s3"), {"Bucket": "exports", "Key": "old"}
    s3.put_bucket_versioning(Bucket="exports", VersioningConfiguration={"Status": "Enabled"})
    assert it.unread() == ["(settings)"]
    first, _ = (s3.put_object(**old, Body=b"a")["VersionId"] for _ in range(2))
    it.begin()
    s3.put_object(**old, Body=b"a", Metadata={"mtime": "7"})
    assert it.held() == it.before
    changes = [
        partial(s3.put_object_tagging, Tagging={"TagSet": [{"Key": "expire", "Value": ""}]}),
        partial(s3.put_object_acl, ACL="public-read"),
        partial(s3.put_object, Body=b"a", StorageClass="STANDARD_IA"),
        partial(s3.put_object, Body=b"a", Metadata={"loaded": "yes"}),
        partial(s3.delete_object, VersionId=first),
    ]
    it.check_sees(lambda change: change(**old), changes)


def test_sqs(stack):
    it = Standing(stack, SERVERS["sqs"]("sqs"))
    sqs = aws(it, "sqs")
    queue = {"QueueUrl": sqs.get_queue_url(QueueName="work")["QueueUrl"]}
    sqs.send_message(**queue, MessageBody="seeded")
    it.begin()
    sqs.receive_message(**queue)
    assert not sqs.receive_message(**queue, WaitTimeSeconds=20).get("Messages")
    it.server.expire_claims()
    sqs.delete_message(**queue, ReceiptHandle=sqs.receive_message(**queue)["Messages"][0]["ReceiptHandle"])
    it.trap("SendMessage", "answer")
    sqs.send_message(**queue, MessageBody="twice")  # the library retries
    assert it.added() == it.held() == [("work", "twice")] * 2
    assert it.steps()[-1] == "SendMessage work twice"
    it.check_restores()


@pytest.mark.parametrize("port", [25, 587, 465])
def test_smtp(stack, port):
    it = Standing(stack, SERVERS["smtp"]("mail"))
    it.begin()
    client = partial(smtplib.SMTP_SSL, context=it.trust) if port == 465 else smtplib.SMTP
    with closing(client(HERE, it.port(port))) as mail:
        if port == 587:
            mail.starttls(context=it.trust)
        mail.login("anyone", "word")
        it.trap("DATA", "answer")
        with pytest.raises(smtplib.SMTPServerDisconnected):
            mail.sendmail("shop@example.com", ["ann@example.com"], "Subject: Receipt\n\n.Thanks")
    assert it.added() == [("mail", "ann@example.com", "shop@example.com", "Receipt", ".Thanks")]
    assert it.steps()[-1] == "DATA for ann@example.com"
    it.check_restores()


def test_stripe_s_library_meets_stripe_s_rules(stack, monkeypatch):
    it = Standing(stack, fake_for("api.stripe.com", {}))
    monkeypatch.setattr(stripe, "ca_bundle_path", it.bundle)
    api = stripe.StripeClient("test-value", base_addresses={"api": f"https://{HERE}:{it.port(443)}"}).v1
    ann = api.customers.create({"name": "ann"}).id
    it.begin()
    assert [customer.id for customer in api.customers.list().auto_paging_iter()] == [ann]
    charge, key = {"amount": 900, "currency": "eur", "customer": ann}, {"idempotency_key": "a"}
    assert api.payment_intents.create(charge, key).id == api.payment_intents.create(charge, key).id
    with pytest.raises(stripe.IdempotencyError):
        api.payment_intents.create(charge | {"amount": 901}, key)
    event = {"event_name": "calls", "identifier": "ann-1", "payload": {"value": "3"}}
    api.billing.meter_events.create(event)
    with pytest.raises(stripe.InvalidRequestError, match="already exists"):
        api.billing.meter_events.create(event)
    assert [item[0] for item in it.added()] == ["POST /v1/billing/meter_events", "POST /v1/payment_intents"]
    it.check_restores()


def test_slack_s_library_is_answered(stack):
    it = Standing(stack, fake_for("slack.com", {}))
    it.begin()
    slack = slack_sdk.WebClient("test-value", f"https://{HERE}:{it.port(443)}/api/", ssl=it.trust)
    assert slack.auth_test()["ok"]
    sent = slack.chat_postMessage(channel="C1", text="done")["ts"]
    assert [message["ts"] for message in slack.conversations_history(channel="C1")["messages"]] == [sent]
    assert [item[0] for item in it.added()] == ["POST /api/chat.postMessage"]


CHARGES = {"request": "POST /v1/charges", "status": 201, "body": {"id": "ch_$(ID)"}}


@pytest.fixture
def fake(stack):
    def stand(**declaration):
        it = Standing(stack, fake_for("api.example.com", declaration))
        it.begin()
        return it, partial(call, it.port(443), it.trust)

    return stand


def call(port, trust, method, target, body=None, **headers):
    with closing(http.client.HTTPSConnection(HERE, port, context=trust)) as client:
        client.request(method, target, body, {name.replace("_", "-"): v for name, v in headers.items()})
        response = client.getresponse()
        return response.status, response.read().decode()


def test_a_fake_s_accepted_writes_are_effects_however_they_are_written(fake):
    it, call = fake()
    assert call("GET", "/anything") == (200, "{}")
    call("POST", "/a", '{"b": 1, "a": "é"}'.encode())
    call("POST", "/a", iter([b'{"a":"\\u00e9",', b'"b":1}']))
    call("POST", "/a", gzip.compress('{"b":1,"a":"é"}'.encode()), Expect="100-continue")
    call("POST", "/b", "b=1&a=x+y", Content_Type="application/x-www-form-urlencoded")
    assert it.added() == [*[("POST /a", '{"a": "é", "b": 1}')] * 3, ("POST /b", '{"a": "x y", "b": "1"}')]
    it.check_restores()


def test_a_put_replaces_unless_it_is_declared_an_effect(fake):
    it, call = fake(answers=[{"request": "PUT /credit", "effect": True}, {"request": "PUT /*"}])
    for body in ("5", "6"):
        call("PUT", "/credit", body)
        call("PUT", "/file", body)
    assert it.added() == [("PUT /credit", "5"), ("PUT /credit", "6"), ("PUT /file", "6")]


def test_metrics_for_a_pushgateway_are_no_effect(fake):
    it, call = fake()
    call("POST", "/metrics/job/payouts", "5")
    call("POST", "/metrics", "6")
    assert it.added() == [("POST /metrics", "6")]


def test_only_declared_requests_are_answered_and_refusals_are_no_effects(fake):
    query = {"request": "GET /v1/charges?order=7", "body": "seven"}
    others = [{"request": "POST /token", "effect": False}, {"request": "* /closed/*", "status": 402}]
    it, call = fake(answers=[CHARGES, query, *others])
    assert call("GET", "/v1/charges?order=7") == (200, "seven")
    assert [call("POST", path)[0] for path in ("/token", "/closed/1", "/v1/refunds")] == [200, 402, 404]
    assert not it.added()
    assert it.server.complaints() == ["Under `fakes`, nothing answers POST api.example.com/v1/refunds."]


def test_a_repeated_key_gets_the_first_answer_unless_the_request_differs(fake):
    it, call = fake(answers=[CHARGES], idempotencyKey={"header": "Idempotency-Key"})
    first = call("POST", "/v1/charges", "1", Idempotency_Key="a")
    assert call("POST", "/v1/charges", "1", idempotency_key="a") == first
    assert call("POST", "/v1/charges", "2", Idempotency_Key="a")[0] == 400
    assert len(it.added()) == 1
    assert call("POST", "/v1/charges", "2") == call("POST", "/v1/charges", "2") != first
    assert len(it.added()) == 3


def test_a_key_in_the_body_and_an_error_for_its_repeat(fake):
    it, call = fake(idempotencyKey={"field": "event.id", "repeatStatus": 400})
    assert [call("POST", "/", f'{{"event": {{"id": {n}}}}}')[0] for n in (0, 1, 0)] == [200, 200, 400]
    assert len(it.added()) == 2


@pytest.mark.parametrize(("path", "unread"), [("pods/db-0/exec?command=vacuum", "exec"), ("pods/exec", "")])
def test_what_a_command_does_in_another_pod_is_known_to_be_unread(path, unread):
    head = f"GET /api/v1/namespaces/a/{path} HTTP/1.1\r\nHost: k\r\n"
    head += "Connection: Upgrade\r\nUpgrade: websocket\r\n\r\n"
    assert KubernetesProtocol("a", "b", set()).take(bytearray(head.encode())).request.unread == unread


@pytest.mark.parametrize(
    ("call", "unread"),
    [
        ("DELETE pods/web-1", "pods"),
        ("POST pods/web-1/eviction", "pods"),
        ("DELETE pods?labelSelector=app", "pods"),
        ("PATCH services/web/status", "status"),
        ("DELETE pods/bare", ""),
        ("GET pods/web-1", ""),
        ("DELETE services/web-1", ""),
    ],
)
def test_a_restart_by_deleting_a_pod_is_known_to_be_unread(call, unread):
    head = "{} /api/v1/namespaces/a/{} HTTP/1.1\r\nHost: k\r\n\r\n".format(*call.split())
    protocol = KubernetesProtocol("a", "b", set(), {"web-1"})
    assert protocol.take(bytearray(head.encode())).request.unread == unread
