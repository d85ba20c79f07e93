"""Keep credentials out of the values, which go into version control and Helm's release records."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, count
from typing import NamedTuple

from cronproof.adopt.importing.original import CannotImport, Original, SecretKey
from cronproof.adopt.importing.rewriting import Rewrite, has_references, in_argument, in_shell_script
from cronproof.model.cronjob import Mapping
from cronproof.secrets.known import KnownValues, is_distinctive
from cronproof.secrets.names import Credential, may_be_secret_name
from cronproof.secrets.objects import Occurrence, in_container, written_in
from cronproof.shell import script_of
from cronproof.support.keypaths import KeyPath, path_text, value_at


class SecretEntry(NamedTuple):
    """One of a Secret in the input."""

    namespace: str
    secret: str
    key: str
    value: str


def secret_entries(manifests: Iterable[Mapping]) -> list[SecretEntry]:
    return [
        SecretEntry(
            str(value_at(secret, ("metadata", "namespace")) or ""),
            str(value_at(secret, ("metadata", "name"))),
            written.credential.label,
            written.decoded,
        )
        for secret in manifests
        if secret.get("kind") == "Secret"
        for written in written_in(secret)
        if written.path[0] != "metadata"
    ]


class Credentials:
    """Those of one import: the Secrets that exist, and those that the user will have to make."""

    def __init__(self, existing: list[SecretEntry]) -> None:
        self.existing = existing
        self.new: dict[tuple[str, str], str] = {}  # the value of each Secret's key

    def withhold(self, original: Original) -> None:
        """Turns each credential into a reference to a Secret. Raises CannotImport."""
        for container in original.job.containers:
            self._in_command(original, container.spec)
            self._in_variables(original, container.spec)
        for written in written_in({"spec": original.job.spec, "metadata": original.job.metadata}):
            if _must_not_be_copied(written):
                raise CannotImport(f"{path_text(written.path)} holds a credential and cannot read a Secret")

    def check_none_is_left(self, original: Original) -> None:
        """For the end: one job may show a value to be secret that another has in an unknown place."""
        text = json.dumps([original.job.spec, original.job.metadata])
        for secret, key, value in chain(
            (entry[1:] for entry in self.existing), ((*place, value) for place, value in self.new.items())
        ):
            if is_distinctive(key, value) and json.dumps(value.strip())[1:-1] in text:
                raise CannotImport(f"it holds the value of {key} in the Secret {secret}; use a variable")

    def known(self) -> KnownValues:
        data = {f"{secret}.{key}": value for (secret, key), value in self.new.items()}
        return KnownValues(written_in({"kind": "Secret", "stringData": data}))

    def _in_command(self, original: Original, container: Mapping) -> None:
        script = script_of(container, ())
        found: dict[KeyPath, list[Credential]] = {script.path: []} if script else {}
        for written in in_container(container | {"env": []}):
            found.setdefault(written.path, []).append(written.credential)
        for (field, index), credentials in found.items():
            text = container[str(field)][index]
            if script and (field, index) == script.path:
                rewrites = in_shell_script(text, container)
            else:
                rewrites = in_argument(text, credentials, container)
            container[str(field)][index] = self._rewritten(original, container, text, rewrites, "the command")

    def _in_variables(self, original: Original, container: Mapping) -> None:
        found = [each for each in in_container(container) if each.path[0] == "env"]
        for index, variable in list(enumerate(container.get("env", ()))):
            if (text := variable.get("value")) is None:
                continue
            name, credentials = variable["name"], [each.credential for each in found if each.path[1] == index]
            is_known = any(
                each.value.strip() == text.strip() and is_distinctive(each.key, text)
                for each in self.existing
            )
            if has_references(text, container):
                rewrites = in_argument(text, credentials, container)
                variable["value"] = self._rewritten(original, container, text, rewrites, name)
            elif credentials or is_known:
                del variable["value"]
                variable |= self._reference(original, name, text.replace("$$", "$"), f"the value of {name}")

    def _rewritten(
        self, original: Original, container: Mapping, text: str, rewrites: list[Rewrite], place: str
    ) -> str:
        """Adds the variables that it reads. Their names are ones that no program reads by itself."""
        pieces, end = [], 0
        for each in rewrites:
            name = ""
            if each.value:
                stem = "SECRET_" + "_".join(re.findall("[A-Z0-9]+", each.label.upper()))
                taken = json.dumps(container)
                name = next(name for name in _numbered(stem) if not re.search(rf"\b{name}\b", taken))
                reference = self._reference(
                    original, name, each.value, f"the credential ({each.label}) in {place}"
                )
                container.setdefault("env", []).insert(0, {"name": name, **reference})
            pieces += [text[end : each.start], each.template.replace("NAME", name)]
            end = each.end
        return "".join([*pieces, text[end:]])

    def _reference(self, original: Original, name: str, value: str, description: str) -> Mapping:
        job = original.job
        for entry in self.existing:
            if entry.value == value and len({entry.namespace, job.namespace} - {""}) < 2:
                original.notes.append(f"{name} refers to the Secret {entry.secret}, which has its value.")
                return {"valueFrom": {"secretKeyRef": {"name": entry.secret, "key": entry.key}}}
        secret = original.secret_name or job.name
        keys = _numbered(re.sub(r"[^-\w.]", "_", name, flags=re.ASCII))
        key = next(key for key in keys if self.new.setdefault((secret, key), value) == value)
        original.secret_keys.append(SecretKey(secret, key, description, "\n" in value))
        return {"valueFrom": {"secretKeyRef": {"name": secret, "key": key}}}


def _numbered(stem: str) -> Iterator[str]:
    return chain([stem], (f"{stem}_{number}" for number in count(2)))


def _must_not_be_copied(written: Occurrence) -> bool:
    """Outside variables and commands, what is called a secret is mostly the name of one."""
    label = written.credential.label
    if label.lower().endswith("secret") and re.fullmatch(r"[-a-z./,]+", written.value):
        return False
    return written.credential.is_certain or may_be_secret_name(label) or label.startswith("URL")
