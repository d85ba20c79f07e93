"""What S3 and SQS share: moto serves them in this process, with an account for each stage."""

import itertools
import re
import threading
from abc import abstractmethod
from functools import cache, partial
from typing import Any

from cronproof.model.runs import containers_of
from cronproof_e2e.clusters import Object
from cronproof_e2e.drill.protocols.http import HttpRequest, HttpResponse, serve_http
from cronproof_e2e.drill.servers.base import Server, Site
from cronproof_e2e.drill.servers.settings import JobSettings

REGION = "us-east-1"
LOCK = threading.RLock()
"""moto's state belongs to the process."""

USUAL_REGIONS = (
    *("us-east-1", "us-east-2", "us-west-1", "us-west-2", "ca-central-1", "sa-east-1", "eu-central-1"),
    *("eu-west-1", "eu-west-2", "eu-west-3", "eu-north-1", "ap-south-1", "ap-southeast-1", "ap-southeast-2"),
    *("ap-northeast-1", "ap-northeast-2", "ap-northeast-3"),
)
"""Those that every account has. A job may name its own only in its code."""

_ACCOUNTS = itertools.count(900_000_000_001)
# Without a key, a library would look for a role that only the real cluster has.
_DEFAULTS = {
    "AWS_ACCESS_KEY_ID": "test-value",
    "AWS_SECRET_ACCESS_KEY": "test-value",
    "AWS_EC2_METADATA_DISABLED": "true",
}


class AwsServer(Server):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.account = str(next(_ACCOUNTS))
        self.settings = JobSettings()
        self.defaults: dict[str, str] = {}
        """Variables for a job that does not set them."""

    def prepare(self, pod: Object, address: str) -> None:
        region = dict.fromkeys(("AWS_REGION", "AWS_DEFAULT_REGION"), regions_in(self.settings)[0])
        for container in containers_of(pod):
            given = {entry["name"] for entry in container.setdefault("env", [])} | set(
                self.settings.variables
            )
            container["env"] += [
                {"name": name, "value": value.format(address)}
                for name, value in (_DEFAULTS | region | self.defaults).items()
                if name not in given
            ]

    def start(self, site: Site) -> None:
        super().start(site)
        with LOCK:
            _application(self.kind)
        self.local_port = site.serve(partial(serve_http, self.respond))

    @abstractmethod
    def respond(self, request: HttpRequest) -> HttpResponse: ...

    def ask_moto(self, request: HttpRequest, host: str) -> HttpResponse:
        """Whatever the job's credentials are, and whatever region it names."""
        from werkzeug.test import EnvironBuilder, run_wsgi_app

        scope = f"Credential=drill/20000101/{REGION}/{self.kind}/aws4_request"
        headers = {name: value for name, value in request.headers.items() if name != "transfer-encoding"}
        headers |= {"host": host, "authorization": f"AWS4-HMAC-SHA256 {scope}, Signature=0"}
        headers |= {"x-moto-account-id": self.account, "content-length": str(len(request.body))}
        path, _, query = request.target.partition("?")
        environment = EnvironBuilder(
            path, f"https://{host}", query, request.method, headers=headers, data=request.body
        ).get_environ()
        environment["RAW_URI"] = environment["REQUEST_URI"] = request.target
        with LOCK:
            body, status, answered = run_wsgi_app(_application(self.kind), environment, buffered=True)
        kept = {k: v for k, v in answered if k.lower() != "content-length" or request.method == "HEAD"}
        return HttpResponse(int(status[:3]), b"".join(body), kept)


def regions_in(settings: JobSettings) -> list[str]:
    named = re.findall(r"\b(?:us|eu|ap|ca|sa|me|af|il|mx)(?:-gov)?-[a-z]+-\d\b", settings.text)
    return list(dict.fromkeys([*named, REGION]))


@cache
def _application(service: Any) -> Any:
    from moto.server import create_backend_app

    application = create_backend_app(service)
    application.debug = False  # an error of moto's own is then a 500, and not a closed connection
    return application
