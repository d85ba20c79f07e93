"""The ready-made images work under `restricted`, by digest, with no registry."""

import json

import psycopg
import redis

from cronproof_e2e.images import postgres_image, python_image, redis_image

PROBE = """
import pyarrow  # it looks for the C++ library beside glibc
import datetime, json, os, ssl, sys, zoneinfo
import psycopg, redis
db = psycopg.connect(host="db", user="app", password="it's", dbname="ledger")
print(json.dumps({
    "zone": str(zoneinfo.ZoneInfo("Asia/Kolkata").utcoffset(datetime.datetime(2030, 1, 1))),
    "sum": db.execute("SELECT 1 + 1").fetchone()[0],
    "cached": redis.Redis("cache").get("key").decode(),
    "compiled": [os.path.exists(module.__cached__) for module in (json, redis, sys.modules["__main__"])],
    "user": os.getuid(),
    "root_is_writable": os.access("/app", os.W_OK),
}))
"""


def test_python_reaches_postgres_and_redis_by_name(namespace, tmp_path):
    login = {"POSTGRES_USER": "app", "POSTGRES_PASSWORD": "it's", "POSTGRES_DB": "ledger"}
    namespace.serve("db", postgres_image(), 5432, env=login, wait=False)
    namespace.serve("cache", redis_image(), 6379, wait=False)
    (tmp_path / "probe.py").write_text(PROBE)
    image = python_image(
        "probe", packages=["psycopg[binary]", "redis", "pyarrow"], sources=[tmp_path / "probe.py"]
    )
    namespace.cluster.load_image(image)
    namespace.wait_for_service("db")

    with namespace.forward("service/cache", 6379) as port, redis.Redis("127.0.0.1", port) as cache:
        cache.set("key", "value")
    with (
        namespace.forward("service/db", 5432) as port,
        psycopg.connect(host="127.0.0.1", port=port, user="app", password="it's", dbname="ledger") as db,
    ):
        db.execute("CREATE TABLE t AS SELECT timestamptz '2030-01-01Z' AT TIME ZONE 'Asia/Kolkata' AS at")
    shown = namespace.exec("db", "psql", "-U", "app", "-At", "ledger", stdin="SELECT at FROM t")
    assert shown.stdout == "2030-01-01 05:30:00\n"

    namespace.run_pod("probe", image, ["python", "-m", "probe"])
    assert namespace.wait_for_exit("probe") == 0, namespace.logs("probe")
    assert json.loads(namespace.logs("probe")) == {
        "zone": "5:30:00",
        "sum": 2,
        "cached": "value",
        "compiled": [True, True, True],
        "user": 65532,
        "root_is_writable": False,
    }
