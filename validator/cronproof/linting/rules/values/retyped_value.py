"""YAML reads an unquoted value as a number or a boolean, so the job gets other text than was written.

`0640` reaches the chart as 416, `1.10` as 1.1, `NO` as false, and Helm prints 123456789012 as
1.23456789012e+11. No template can tell. The rule fires where the changed text is in the job's command,
variables or image. Where the meaning may have survived, as with `0.50` or `yes`, it is reported under
`strict` only.
"""

import re
from collections.abc import Iterator
from decimal import Decimal

from cronproof.inputs.origins.files import for_this_run
from cronproof.inputs.origins.helm import HelmOrigin
from cronproof.inputs.origins.location import Location, Span
from cronproof.inputs.reading.scalars import resolve
from cronproof.linting.written_values import WrittenValue, values_in
from cronproof.model.cronjob import POD, Mapping
from cronproof.model.problems import Harm, Problem, Shown
from cronproof.model.unit import UnitView
from cronproof.registry.reference import split_reference
from cronproof.secrets import MASK
from cronproof.secrets.names import named
from cronproof.support.keypaths import list_at, mapping_at, mappings_at, value_at

HARM = Harm.FAILURE
HELP = 'quote it:\n  version: "1.10"'


def check_values(manifest: Mapping, origin: HelmOrigin, unit: UnitView) -> Iterator[tuple[Problem, Location]]:
    texts = list(_texts(manifest, unit))
    for value, printed in (each for span in origin.spans({}, 1) for each in _retyped_in(span)):
        if _has_arrived_as(printed, value, texts):
            text, arrived = (MASK, MASK) if named(value.name, value.text) else (value.text, printed)
            message = f"the unquoted `{text}` reaches the job as `{arrived}`"
            shown: Shown = "strict" if _may_mean_the_same(value) else "always"
            yield Problem((), message, f'quote it:\n  "{text}"', shown=shown), value.location


@for_this_run
def _retyped_in(span: Span) -> list[tuple[WrittenValue, str]]:
    """Each with what may be printed for it. One file may hold the values of hundreds of jobs."""
    return [(each, printed) for each in values_in(span) if each.is_plain for printed in _printed(each.text)]


def _texts(manifest: Mapping, unit: UnitView) -> Iterator[tuple[str, str]]:
    """Each with its variable's name, or its field's."""
    pod = value_at(manifest, POD)
    for container in (*mappings_at(pod, "initContainers"), *mappings_at(pod, "containers")):
        yield "tag", split_reference(str(container.get("image"))).tag
        yield from (("args", str(word)) for key in ("command", "args") for word in list_at(container, key))
        yield from ((str(each.get("name")), str(each.get("value"))) for each in mappings_at(container, "env"))
        for source in mappings_at(container, "envFrom"):
            if config := unit.named("ConfigMap", str(value_at(source, ("configMapRef", "name")))):
                data = mapping_at(config.manifest, "data")
                yield from ((str(key), str(text)) for key, text in data.items())


def _printed(text: str) -> set[str]:
    """What a template can make of it, where that is not the text. Helm holds every number as a float."""
    value = resolve(text)
    if isinstance(value, bool):
        return {str(value).lower()} - {text.lower()}
    if not isinstance(value, int | float):
        return set()
    mantissa, _, exponent = f"{Decimal(repr(float(value))).normalize():e}".partition("e")
    with_exponent = {f"{mantissa}e{int(exponent):+03}"} if abs(value) >= 10**6 else set()
    return {str(value), *with_exponent} - {text}


def _has_arrived_as(printed: str, value: WrittenValue, texts: list[tuple[str, str]]) -> bool:
    key = "args" if value.name.lower().endswith(("command", "args")) else value.name
    namesakes = (text for name, text in texts if _letters(name).endswith(_letters(key)))
    if any(printed in (text, text.partition("=")[2]) for text in namesakes):
        return True
    # Under another name it may be there by chance, above all if it is short.
    if printed in ("true", "false") or len(printed) < 3 or key.endswith("Mode"):
        return False
    whole = " ".join(text for _, text in texts)
    return _holds(whole, printed) and not _holds(whole, value.text)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _holds(text: str, word: str) -> bool:
    return word in text and bool(re.search(rf"(?<![\w.]){re.escape(word)}(?![\w.])", text))


def _may_mean_the_same(value: WrittenValue) -> bool:
    is_a_label = re.search(r"(?i)version|tag|country|lang|locale", value.name)
    return not is_a_label and bool(
        re.fullmatch(r"0\.\d+|[1-9]\d*\.0+|[Yy]es|YES|[Nn]o|(?i:on|off)", value.text)
    )
