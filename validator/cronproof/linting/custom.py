"""A team's own rules, as JSON Schemas over the whole CronJob."""

from collections.abc import Iterator
from typing import Any, NoReturn

from cronproof.inputs.schema.definitions import Definitions
from cronproof.linting.context import Check, Context
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Problem
from cronproof.support.keypaths import KeyPath


def _refuse_to_fetch(uri: str) -> NoReturn:
    raise ValueError("cronproof does not fetch schemas; put it under $defs")


def compile_schema(schema: dict[str, Any]) -> Any:
    """Raises ValueError."""
    import jsonschema_rs

    try:
        return jsonschema_rs.validator_for(schema, retriever=_refuse_to_fetch)
    except jsonschema_rs.ReferencingError as error:
        raise ValueError(str(error)) from None


def custom_check(rule: dict[str, Any]) -> Check:
    validator = compile_schema(rule["schema"])

    def check(job: CronJob, context: Context) -> Iterator[Problem]:
        paths: dict[KeyPath, None] = {}
        # The validator's own message is not shown: it quotes the value, which may be a secret.
        for error in validator.iter_errors(job.manifest):
            path = Definitions.key_path(job.manifest, error.instance_path)
            paths[(*path, error.kind.value) if error.kind.name == "required" else path] = None
        for path in paths:
            yield Problem(
                path, rule["message"], rule.get("help") or "this rule is defined in .cronproof.yaml"
            )

    return check
