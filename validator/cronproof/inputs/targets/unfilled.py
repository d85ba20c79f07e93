"""A kustomization or Chart.yaml that a pipeline fills in first. It is not broken, only not ready."""

import re
from collections.abc import Collection
from pathlib import Path

from cronproof.inputs.origins.files import text_of
from cronproof.inputs.repository import CannotRender
from cronproof.inputs.targets.target import Target
from cronproof.inputs.unrendered import placeholder_in, statement_in, without_default
from cronproof.inputs.walk import KUSTOMIZATION_NAMES

_COMMENT = re.compile(r"(?:^|\s)#(?!\{).*")


def failure_of(target: Target, tokens: Collection[str]) -> CannotRender | None:
    """Its own, unless it was only found, and its render stopped at a placeholder or one of the `tokens`."""
    failure = target.failure
    if not failure or failure.kind != "broken" or target.parent or not target.subject:
        return failure
    file, line = failure.at or target.declared[:2]
    lines = text_of(file).lines if Path(file).name in (*KUSTOMIZATION_NAMES, "Chart.yaml") else ()
    for number, text in enumerate((_COMMENT.sub("", each) for each in lines), 1):
        token = statement_in(text) or placeholder_in(text)
        token = token or min((each for each in tokens if each in text), default="")
        # Go names neither the line nor the text that is no number.
        if token and (number == line or token in str(failure) or "unmarshal" in str(failure)):
            reason = f"something has yet to fill in `{without_default(token)[:60]}`"
            return CannotRender(reason, "lint it once that is filled in", at=(file, number))
    return failure
