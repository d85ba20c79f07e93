"""Vendored code, test data, archives and prose: what a repository holds without deploying it."""

import os
import re
from pathlib import Path

from cronproof.inputs.origins.files import for_this_run
from cronproof.support.lazy_regex import lazy_regex

_NEVER_OURS = lazy_regex(
    r"_?vendor(?:ed)?|third[-_]?party|site-packages|_*test[-_]?(?:data|fixtures|cases)|_*fixtures?_*"
    r"|__(?:snapshots?|tests|mocks)__|goldens?|unit[-_]?tests?",
    re.IGNORECASE,
)
# A plain `archive`, `backup` or `legacy` often names a job or a system in use. Only at the top of a
# repository in which Argo CD or Flux say what is deployed is `archive` taken at its word.
ARCHIVE = "archive"
_RETIRED = lazy_regex(
    r"[._]+(?:archive|disabled)|.*\.(?:old|bak)"
    r"|(?:apps|clusters?|k8s|kubernetes|manifests)[-_](?:archive|bak|old)|old[-_](?:k8s|kubernetes|manifests)"
    r"|[._]*(?:old|archived|deprecated|obsolete|unused|retired|decommissioned|graveyard)",
    re.IGNORECASE,
)
_ENVIRONMENTS = lazy_regex(r"overlays?|envs?|environments?|clusters?|stages?|namespaces?")
_ENVIRONMENT = lazy_regex(
    r"(?:prod(?:uction)?|prd|stag(?:e|ing)|stg|uat|preprod)(?:[-_][-\w]+)?|live|qa|base"
)
_TEST_FILE = lazy_regex(
    r"(?:^test_.*\.py|_(?:test|spec)\.(?!ya?ml|json)\w+|\.(?:test|spec|stories|cy|mock)\.[jt]sx?|\.(?:golden|snap|bats)"
    r"|\.golden\.ya?ml|values[^/]*\.snapshot\.ya?ml)$"
)
# These describe CronJobs, or cannot hold text.
_UNREAD = lazy_regex(
    r"\.(?:mdx?|markdown|rst|adoc|asciidoc|org|html?|ipynb|tex|po|patch|diff|log|lock|map|min\.js|css|csv|tsv|svg"
    r"|png|jpe?g|gif|ico|webp|pdf|woff2?|ttf|t?gz|zip|jar|mp[34]|pyc|so|md\.\w+)$"
    r"|^(?-i:README|CHANGELOG|NOTES)|^(?:readme|changelog|notes)(?:\.txt)?$",
    re.IGNORECASE,
)


def is_prose_or_binary(file: str) -> bool:
    return bool(_UNREAD.search(file.rpartition(os.sep)[2]))


def retired_folder(path: str) -> str:
    """The start of the path, up to the first folder that is named as if out of use. Or else nothing."""
    parts = path.split("/")
    ends = (
        end for end, name in enumerate(parts, 1) if _RETIRED.fullmatch(name) or (end, name) == (1, ARCHIVE)
    )
    return "/".join(parts[: next(ends, 0)])


def is_foreign(file: str, named: str) -> bool:
    """Only the folders below the `named` one count, so that naming test data has it checked."""
    folder, _, name = file.rpartition(os.sep)
    return _is_foreign_folder(folder or ".", named) or bool(_TEST_FILE.search(name))


@for_this_run
def _is_foreign_folder(folder: str, named: str) -> bool:
    if folder in (named, ".", os.sep):
        return False
    above, name = os.path.split(folder)
    if (
        _is_foreign_folder(above := above or ".", named)
        or _NEVER_OURS.fullmatch(name)
        or _RETIRED.fullmatch(name)
    ):
        return True
    return name in ("test", "tests") and not _is_deployed(above, name)


def _is_deployed(above: str, name: str) -> bool:
    """`overlays/test` is, to the test environment, and so is a chart in `charts/tests`."""
    parent = above.rpartition(os.sep)[2]
    if parent == "charts":
        return Path(above, name, "Chart.yaml").is_file()
    siblings = os.listdir(above)  # noqa: PTH208
    has_peer = any(map(_ENVIRONMENT.fullmatch, siblings)) or ("dev" in siblings and ".git" not in siblings)
    return name == "test" and bool(has_peer or _ENVIRONMENTS.fullmatch(parent))
