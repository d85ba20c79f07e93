"""Files that users keep (configuration, baselines, drills), checked against a schema."""

from collections.abc import Iterator
from typing import Any

from cronproof.inputs.reading.document import Document
from cronproof.inputs.reading.stream import BrokenDocument, read_documents
from cronproof.inputs.reading.text import decode, read_bytes
from cronproof.inputs.reading.types import Position, ReadError
from cronproof.inputs.repository import leads_outside
from cronproof.support.errors import CronproofError
from cronproof.support.keypaths import KeyPath, path_text
from cronproof.support.words import choices_hint, did_you_mean, listing

FORMAT_VERSION = 1
_MAX_ERRORS_SHOWN = 10


class UserFile:
    """One YAML or JSON mapping with `version: 1`. Raises CronproofError. Treat `data` as read-only."""

    def __init__(self, path: str, schema: dict[str, Any]) -> None:
        self.path = path
        self._document = self._read()
        self.data: dict[str, Any] = self._document.data
        version = self.data.get("version")
        if version != FORMAT_VERSION or isinstance(version, bool):
            newer = isinstance(version, int) and version > FORMAT_VERSION
            problem = f"version {version} needs a newer cronproof" if newer else "the file needs `version: 1`"
            raise CronproofError(f"{self.where(('version',))}: {problem}")
        if problems := sorted(set(self._schema_problems(schema)), key=self._file_order):
            raise CronproofError(
                "\n".join(str(self.error(*problem)) for problem in problems[:_MAX_ERRORS_SHOWN])
            )

    def line(self, path: KeyPath) -> int:
        return self._document.first_line + self._document.locate(path)[0]

    def where(self, path: KeyPath) -> str:
        return f"{self.path}:{self.line(path)}"

    def error(self, path: KeyPath, message: str) -> CronproofError:
        """An error to raise, for a problem that the schema cannot express."""
        return CronproofError(f"{self.where(path)}: {path_text(path) + ': ' if path else ''}{message}")

    def _file_order(self, problem: tuple[KeyPath, str]) -> tuple[Position, str]:
        return self._document.locate(problem[0]), problem[1]

    def _read(self) -> Document:
        if leads_outside(self.path):
            raise CronproofError(
                f"{self.path} leads outside its repository through a link; name the real path"
            )
        try:
            documents = list(read_documents(decode(read_bytes(self.path))))
        except OSError as error:
            raise CronproofError(f"cannot open {self.path}: {error.strerror}") from error
        except ReadError as error:
            raise CronproofError(f"{self.path}:{error.position[0] + 1}: {error}") from error
        for document in documents:
            if isinstance(document, BrokenDocument):
                line = document.first_line + document.error.position[0]
                raise CronproofError(f"{self.path}:{line}: {document.error}")
            for path, first, second, *_ in document.duplicates:
                lines = document.first_line + first[0], document.first_line + second[0]
                raise CronproofError(
                    f"{self.path}:{lines[1]}: `{path[-1]}` is already set on line {lines[0]}"
                )
        if len(documents) > 1:
            raise CronproofError(f"{self.path}:{documents[1].first_line}: expected one document, found more")
        if not documents or not isinstance(documents[0].data, dict):
            raise CronproofError(f"{self.path}:1: expected a mapping that starts with `version: 1`")
        return documents[0]

    def _schema_problems(self, schema: dict[str, Any]) -> Iterator[tuple[KeyPath, str]]:
        import jsonschema_rs

        if jsonschema_rs.is_valid(schema, self.data):
            return
        # Slow to import, but its errors carry the schema that failed, which suggestions need.
        from jsonschema import Draft202012Validator
        from jsonschema.exceptions import best_match

        for found in Draft202012Validator(schema).iter_errors(self.data):
            error: Any = best_match([found])
            path = tuple(error.absolute_path)
            if error.validator == "additionalProperties":
                known = error.schema.get("properties", {})
                for key in error.instance.keys() - known.keys():
                    yield (
                        (*path, key),
                        "unknown key" + choices_hint(key, known),
                    )
            elif error.validator == "enum":
                choices = [str(choice) for choice in error.validator_value if choice is not False]
                yield path, f"must be {listing(choices, 'or')}{did_you_mean(str(error.instance), choices)}"
            elif error.validator == "type":
                wanted = error.validator_value
                yield (
                    path,
                    f"must be of type {listing([wanted] if isinstance(wanted, str) else wanted, 'or')}",
                )
            else:
                yield path, error.message[:300]
