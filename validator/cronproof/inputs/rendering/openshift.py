"""An OpenShift Template as `oc process` gives it with no arguments, each value still on its own line."""

import json
import re
from typing import Any

from cronproof.inputs.reading.document import Document
from cronproof.inputs.reading.types import Position
from cronproof.inputs.untyped import as_text, text_at
from cronproof.support.keypaths import KeyPath, mapping_at, mappings_at, with_texts

_PARAMETER = re.compile(r"\$\{(\w+)\}", re.ASCII)
_TYPED_PARAMETER = re.compile(r"\$\{\{(\w+)\}\}", re.ASCII)
_MAX_VALUE_CHARACTERS = 2**20


class ProcessedTemplate(Document):
    """It reads as a List. A parameter with no value stays in place, as a placeholder."""

    def __init__(self, template: Document) -> None:
        super().__init__(template.text, template.first_line)
        self._template, self.is_json = template, template.is_json
        self._values = {
            text_at(parameter, "name"): as_text(parameter.get("value"))
            for parameter in mappings_at(template.data, "parameters")
            if as_text(parameter.get("value"))
        }
        labels = self._filled(mapping_at(template.data, "labels"))
        items = self._filled(template.data["objects"])
        for item in items:
            if labels and (metadata := mapping_at(item, "metadata")):
                metadata["labels"] = mapping_at(metadata, "labels") | labels
        self.data = {"apiVersion": "v1", "kind": "List", "items": items}
        self.duplicates = [
            each._replace(path=("items", *each.path[1:]))
            for each in template.duplicates
            if each.path[0] == "objects"
        ]

    def locate(self, path: KeyPath) -> Position:
        return self._template.locate(("objects", *path[1:]))

    def _filled(self, node: Any) -> Any:
        return with_texts(node, self._value, self._text)

    def _value(self, text: str) -> Any:
        if (typed := _TYPED_PARAMETER.fullmatch(text)) and typed[1] in self._values:
            try:
                return json.loads(self._values[typed[1]], parse_constant=str)
            except (ValueError, RecursionError):
                return self._values[typed[1]]
        return self._text(text)

    def _text(self, text: str) -> str:
        if sum(len(self._values.get(name, "")) for name in _PARAMETER.findall(text)) > _MAX_VALUE_CHARACTERS:
            return text
        return _PARAMETER.sub(lambda match: self._values.get(match[1], match[0]), text)
