"""A job that spills its credentials wherever it can leaves none in a report."""

import pytest

from cronproof.cli import main

pytestmark = pytest.mark.provider("local", "kind")

# Only the Secret, or the variable's name, gives the first two away.
SPILLS = """
. /job/common.sh
set -x
echo "using $CONNECTION and $API_TOKEN"
sql "INSERT INTO claims VALUES ('$CONNECTION $API_TOKEN https://app:markedthird@db ' || gen_random_uuid())"
"""


@pytest.mark.usefixtures("on_cluster")
def test_no_report_holds_a_credential(draft, capsys):
    draft.scripts["job.sh"] = SPILLS
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}}
    draft.objects.append(secret | {"stringData": {"CONNECTION": "markedfirst"}})
    draft.container["envFrom"] = [{"secretRef": {"name": "db"}}]
    draft.container["env"].append({"name": "API_TOKEN", "value": "markedsecond"})
    draft.drill["observe"]["run"] = ["psql", "-Atc", "SELECT left(key, -37) FROM claims"]
    reports = [draft.folder / f"report.{suffix}" for suffix in ("html", "json", "xml", "txt")]
    flags = ["--only=repeat,sigkill", "--parallel=1", "--points=2", *(f"--report={each}" for each in reports)]
    assert main(["drill", draft.write(), *flags]) == 1
    for text in ("".join(capsys.readouterr()), *(each.read_text() for each in reports)):
        assert "******** ******** https://app:********@db" in text
        assert "marked" not in text
