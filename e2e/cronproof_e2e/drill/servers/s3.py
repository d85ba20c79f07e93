"""S3, served by moto. A bucket is made when it is first named, and its objects are the effects."""

import pickle
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote

from cronproof_e2e.drill.items import Item, content
from cronproof_e2e.drill.protocols.base import SETTINGS, Protocol, Request, generalised
from cronproof_e2e.drill.protocols.http import (
    SAFE_METHODS,
    TROUBLE,
    Http,
    HttpRequest,
    HttpResponse,
    refusals,
)
from cronproof_e2e.drill.servers.aws import LOCK, REGION, USUAL_REGIONS, AwsServer, regions_in
from cronproof_e2e.drill.servers.base import Port
from cronproof_e2e.drill.servers.settings import HOST, JobSettings, ServerAddress

_PLAIN_PORT = 9000
_BUCKET = r"[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]"
# s3://BUCKET, rclone's REMOTE:BUCKET, and the flag of `aws s3api`.
_NAMED_BUCKET = re.compile(
    rf"(?:\bs3a?://|\brclone\b.*?\s[\w-]*:(?:s3[^:\s]*:)?|--bucket[= ])[\"']?({_BUCKET})"
)
# restic's s3:HOST/BUCKET, and the flags of aws, rclone, s3cmd and mc.
_NAMED_ENDPOINT = re.compile(
    r"(?:\bs3:(?!//)(?=\w+://|[\w-]+\.[\w.:-]+/)|--(?:s3-)?endpoint(?:-url)?[= ]"
    r"|^endpoint *= *|alias set \S+ )[\"']?(\S+?)[\"']?(?:\s|$)",
    re.MULTILINE,
)
_AMAZON = re.compile(rf"\b(?:({_BUCKET})\.)?s3(?:[.-][a-z0-9-]+)*\.amazonaws\.com\b")
_OPERATIONS = {  # by the method, and what the query says
    ("POST", "uploads"): "CreateMultipartUpload",
    ("POST", "uploadId"): "CompleteMultipartUpload",
    ("POST", "delete"): "DeleteObjects",
    ("PUT", "uploadId"): "UploadPart",
    ("DELETE", "uploadId"): "AbortMultipartUpload",
    ("GET", "location"): "GetBucketLocation",
}
# Not the times and checksums that copying tools keep there.
_OWN_METADATA = re.compile(r"x-amz-meta-(?!.*(?:[abcm]time|attrs|md5|sha\d)).*")
_RESTIC_FILE = re.compile(r"(.*?)(data/[0-9a-f]{2}|index|locks|snapshots)/([0-9a-f]{64})")


class S3(AwsServer):
    kind = "s3"
    ports = (Port(_PLAIN_PORT), Port(443, is_tls=True), Port(80))
    tls_schemes, stem = "https", r"S3|MINIO|AWS"
    url = f"http://{{}}:{_PLAIN_PORT}"

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._owners: dict[str, tuple[str, str]] = {}
        self._saved = b""
        # Those of the snapshot. To write an object again is no second effect, though it adds a version.
        self._versions: set[tuple[str, str, str]] = set()
        self._days: dict[str, str] = {}  # by the job's clock, of the objects written since the snapshot

    @classmethod
    def addresses_in(cls, settings: JobSettings) -> list[ServerAddress]:
        endpoints = JobSettings({f"{n}_S3_ENDPOINT": url for n, url in _endpoints(settings)})
        found = [*super().addresses_in(settings), *endpoints.host_variables("S3")]
        found += [ServerAddress(host[0]) for host in _AMAZON.finditer(settings.text)]
        found = [address for address in found if not address.host.startswith("sqs.")]
        is_meant = re.search(r"\bs3(?:a|api)?\b|S3_|AWS_", " ".join([*settings.variables, settings.text]))
        return found or [ServerAddress("s3.amazonaws.com")] * bool(is_meant and _buckets_in(settings))

    def stand_at(self, addresses: Sequence[ServerAddress], settings: JobSettings) -> None:
        """A library makes the host name from the bucket and the region."""
        self.settings, buckets = settings, _buckets_in(settings)
        zones = [
            "",
            *(f"{dot}{region}" for region in regions_in(settings) for dot in (".", "-", ".dualstack.")),
        ]
        zones += [f".{region}" for region in USUAL_REGIONS]
        endpoints = [self.name, *(one.host for one in addresses if not _AMAZON.match(one.host))]
        bases = [*endpoints, *(f"s3{zone}.amazonaws.com" for zone in zones)]
        names = [f"{prefix}{base}" for base in bases for prefix in ("", *(f"{name}." for name in buckets))]
        super().stand_at([*addresses, *map(ServerAddress, filter(HOST.fullmatch, names))], settings)
        if not buckets and not settings.values("^AWS_ENDPOINT_URL"):
            # The bucket is named only in the code. Given an IP address, libraries put it in the path.
            self.defaults = {"AWS_ENDPOINT_URL_S3": f"http://{{}}:{_PLAIN_PORT}"}

    def protocol(self, port: int) -> Protocol:
        return S3Protocol(self.hosts)

    def respond(self, request: HttpRequest) -> HttpResponse:
        request = _in_path_style(request, self.hosts)
        bucket = request.path.split("/")[1]
        makes_it = request.method == "PUT" and request.target.strip("/") == bucket
        with self._backend() as backend:
            if request.method == "PUT":
                self._days[request.path] = request.headers.get("x-amz-date", "")[:8]
            if re.fullmatch(_BUCKET, bucket) and bucket not in backend.buckets and not makes_it:
                backend.create_bucket(bucket, REGION)
            return self.ask_moto(request, "localhost")

    def snapshot(self) -> None:
        with self._backend() as backend:
            self._days.clear()
            self._versions = _versions_in(backend)
            # A bucket's own pickle has only the latest version of each object.
            versions = {name: list(bucket.keys.iterlists()) for name, bucket in backend.buckets.items()}
            self._saved = pickle.dumps((backend.buckets, backend.tagger, self._owners, versions))

    def restore(self) -> None:
        with self._backend() as backend:
            # moto's own reset would close the objects of every stage.
            for bucket in backend.buckets.values():
                for version in (one for _, versions in bucket.keys.iterlists() for one in versions):
                    if hasattr(version, "dispose"):
                        version.dispose()
            self._days.clear()
            backend.buckets, backend.tagger, self._owners, saved = pickle.loads(self._saved)
            for name, objects in saved.items():
                for key, versions in objects:
                    backend.buckets[name].keys.setlist(key, versions)

    def items(self) -> Iterable[Item]:
        with self._backend() as backend:
            buckets = {
                # A delete marker has no value.
                name: {
                    key: (one.value, _marks(one, backend))
                    for key, one in bucket.keys.items()
                    if hasattr(one, "value")
                }
                for name, bucket in backend.buckets.items()
            }
            kept = sorted(self._versions & _versions_in(backend))
        return [
            *(item for name, objects in buckets.items() for item in _items(name, objects, self._days)),
            *(Item(name, {"object": key, "": "(a version)"}) for name, key, _ in kept),
        ]

    @contextmanager
    def _backend(self) -> Iterator[Any]:
        from moto.s3.models import s3_backends

        with LOCK:
            s3_backends.bucket_accounts = self._owners  # as in AWS, accounts would share the buckets' names
            yield s3_backends[self.account]["aws"]


def _marks(stored: Any, backend: Any) -> dict[str, str]:
    marks = {
        "class": stored.storage_class != "STANDARD" and stored.storage_class,
        "access": stored.acl and stored.acl.public_read and "public",
        "retention": stored.lock_mode,
        "hold": stored.lock_legal_status,
        **{f"tag:{name}": value or "''" for name, value in backend.tagger.tags.get(stored.arn, {}).items()},
        **{name: value for name, value in stored.metadata.items() if _OWN_METADATA.fullmatch(name)},
    }
    return {name: str(value) for name, value in sorted(marks.items()) if value}


def _versions_in(backend: Any) -> set[tuple[str, str, str]]:
    return {
        (name, key, one.version_id)
        for name, bucket in backend.buckets.items()
        for key, versions in (bucket.keys.iterlists() if bucket.is_versioned else ())
        for one in versions
    }


def _items(
    bucket: str, objects: Mapping[str, tuple[bytes, dict[str, str]]], days: Mapping[str, str]
) -> Iterator[Item]:
    """Of a restic repository only the snapshots count: the rest is encrypted, and may be left over."""
    new = {key: day for key in objects if "snapshots/" in key and (day := days.get(f"/{bucket}/{key}"))}
    for key, (data, marks) in objects.items():
        if not (restic := _RESTIC_FILE.fullmatch(key)) or f"{restic[1]}config" not in objects:
            yield Item(bucket, {"object": key, "": content(data), **marks})
        elif restic[2] == "snapshots":
            fields = {"id": str(int(restic[3][:8], 16))}
            if key in new and new[key] > min(new.values()):  # it is another backup, and no repeat
                fields[""] = "of a later day"
            yield Item(f"{bucket}/{restic[1]}snapshots", fields, {"id": "restic snapshots"})


def _endpoints(settings: JobSettings) -> Iterator[tuple[int, str]]:
    return enumerate(
        [*_NAMED_ENDPOINT.findall(settings.text), *settings.values("^RCLONE_.*ENDPOINT$|^MC_HOST_")]
    )


def _buckets_in(settings: JobSettings) -> list[str]:
    named = [*_NAMED_BUCKET.findall(settings.text), *settings.values("BUCKET(_NAME)?$")]
    named += [path.split("/")[1] for path in re.findall(r"\bs3:(?:\w+://)?([^/\s]+/\S+)", settings.text)]
    return [name for name in dict.fromkeys(named) if re.fullmatch(_BUCKET, name)]


def _in_path_style(request: HttpRequest, hosts: Sequence[str]) -> HttpRequest:
    host = request.headers.get("host", "").partition(":")[0]
    if amazon := _AMAZON.fullmatch(host):
        bucket = amazon[1]
    else:
        bucket = next((host.removesuffix(f".{base}") for base in hosts if host.endswith(f".{base}")), None)
    return request._replace(target=f"/{bucket}{request.target}") if bucket else request


class S3Protocol(Http):
    ERRORS = refusals(
        lambda status: (
            f"<Error><Code>{'SlowDown' if status == 503 else 'InternalError'}</Code>"
            f"<Message>{TROUBLE}</Message></Error>"
        ),
        throttled=503,
    )
    OPENING = None

    def __init__(self, hosts: Sequence[str]) -> None:
        super().__init__()
        self._hosts = hosts

    def describe(self, request: HttpRequest) -> Request:
        request = _in_path_style(request, self._hosts)
        path, query, method = unquote(request.path).strip("/"), request.query, request.method
        operation = next((_OPERATIONS[method, key] for key in query if (method, key) in _OPERATIONS), "")
        if not operation and "/" in path:
            operation = "CopyObject" if "x-amz-copy-source" in request.headers else f"{method.title()}Object"
        elif not operation:
            operation = "ListObjects" if method == "GET" else f"{method.title()}Bucket"
        path += f"/{query['prefix']}" if query.get("prefix") else ""
        shape = f"{operation} {generalised(re.sub('/[0-9a-f]{2}/', '/', path))}"
        commits = method not in SAFE_METHODS and operation not in ("UploadPart", "CreateMultipartUpload")
        unread = SETTINGS * bool(operation in ("PutBucket", "DeleteBucket") and "?" in request.target)
        return Request(operation, f"{operation} {path}", shape, [path], commits, unread=unread)
