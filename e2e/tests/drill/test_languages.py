"""Jobs in other languages trust a fake's certificate with no change. The tutorial's test covers Node.js."""

import pytest

from cronproof_e2e.drill import open_drills

pytestmark = pytest.mark.provider("local", "kind")

RUBY = """
require 'net/http'
Net::HTTP.post_form(URI('https://api.example.com/charges'), order: 7).value
"""
JAVA = """
import java.net.URI;
import java.net.http.*;

class Job {
  public static void main(String[] arguments) throws Exception {
    var request = HttpRequest.newBuilder(URI.create("https://api.example.com/charges"))
        .header("Content-Type", "application/x-www-form-urlencoded")
        .POST(HttpRequest.BodyPublishers.ofString("order=7"));
    HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.discarding());
  }
}
"""


@pytest.mark.parametrize(
    ("package", "command", "source"),
    [("ruby", ["ruby", "job.rb"], RUBY), ("openjdk=21", ["java", "Job.java"], JAVA)],
    ids=["ruby", "java"],
)
def test_a_charge_over_https_is_an_effect(cluster, draft, package, command, source):
    (draft.folder / command[1]).write_text(source)
    draft.objects[1:] = []
    del draft.pod["volumes"], draft.container["volumeMounts"]
    draft.container.update(image="job", command=command)
    draft.drill = {
        "version": 1,
        "cronjob": draft.drill["cronjob"],
        "images": {"job": {"conda": {"packages": [package], "sources": [command[1]]}}},
        "fakes": {"api.example.com": {}},
    }
    with open_drills(draft.write(), cluster, parallel=1) as drills:
        report = drills.run("repeat")
    found = [(line.kind, line.line) for line in report.results[0].diff]
    assert found == [("doubled", 'api.example.com POST /charges: {"order": "7"}')], report
