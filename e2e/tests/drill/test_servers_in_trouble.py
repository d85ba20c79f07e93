"""What a drill says when the trouble is not the job's."""

import pytest

from cronproof.support.errors import CronproofError
from cronproof_e2e.drill import open_drills

pytestmark = pytest.mark.provider("local", "kind")


def test_a_server_that_dies_is_reported_with_its_log(cluster, draft):
    command = ["sh", "-c", "redis-cli -h cache shutdown; sleep 600"]
    file = draft.write_only_a_job({"builtin": "redis"}, command, servers={"cache": "redis"})
    with (
        pytest.raises(CronproofError, match="User requested shutdown"),
        open_drills(file, cluster, parallel=1),
    ):
        pass


def test_a_refused_certificate_is_named(cluster, draft):
    trusts_none = "ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)"
    script = f"import ssl, http.client as c; c.HTTPSConnection('api.test', context={trusts_none}).connect()"
    file = draft.write_only_a_job({"python": {}}, ["python", "-c", script], fakes={"api.test": {}})
    with open_drills(file, cluster, parallel=1) as drills:
        assert "refused the drill's certificate for api.test" in drills.run("repeat").undisturbed.summary
