"""Keep a command's output from replacing the user's own files."""

import re
from collections.abc import Iterable
from pathlib import Path

from cronproof.inputs.reading.text import read_bytes
from cronproof.inputs.reading.types import ReadError
from cronproof.inputs.untyped import searchable_text
from cronproof.support.errors import CronproofError

_KUBECTL_FORMATS = re.compile(
    r"json|yaml|kyaml|wide|name|html|text|(jsonpath|go-template|custom-columns)\S*=.*"
)
_SOURCE_NAMES = (".yaml", ".yml", ".tpl", "kustomization")


def check_output(output: str, inputs: Iterable[str | None]) -> None:
    """For the `-o` of a report. `inputs` are the paths that the command reads. Raises CronproofError."""
    if _KUBECTL_FORMATS.fullmatch(output):
        raise CronproofError(
            f"-o names a file, not a format as in kubectl; use --format, or -o ./{output} for that file"
        )
    path = Path(output)
    if not path.is_file():
        return
    if any(name and Path(name).exists() and path.samefile(name) for name in inputs):
        raise CronproofError(f"will not overwrite {output}: it is an input of this command")
    if _holds_a_manifest(output):
        raise CronproofError(f"will not overwrite {output}: it holds a Kubernetes manifest")
    if path.resolve().name.lower().endswith(_SOURCE_NAMES):
        raise CronproofError(f"will not overwrite {output}: by its name it is YAML, and the output is not")


def _holds_a_manifest(path: str) -> bool:
    """By its keys, so that a template or a broken manifest counts too."""
    try:
        data = read_bytes(path)
    except (OSError, ReadError):
        return False
    text = searchable_text(data)
    return bool(re.search(r"""(?m)(^[- ]*|[{,] ?)["']?(apiVersion|jobTemplate)["']? *:""", text))
