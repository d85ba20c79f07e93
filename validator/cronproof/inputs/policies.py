"""Where the policies are: inside an installed wheel, or at the root of a checkout."""

from functools import cache
from pathlib import Path
from typing import Any

from cronproof.inputs.reading.document import YamlDocument

_PACKAGE = Path(__file__).parents[1]
POLICIES = _PACKAGE / "_policies" if (_PACKAGE / "_policies").is_dir() else _PACKAGE.parents[1] / "policies"


def policy_file(name: str) -> Any:
    text = (POLICIES / name).read_text("utf-8")
    if name.endswith(".json"):
        import json

        return json.loads(text)
    return YamlDocument(text, 1).data


@cache
def facts(name: str) -> Any:
    """`policies/NAME.yaml`, read once. Treat it as read-only."""
    return policy_file(f"{name}.yaml")
