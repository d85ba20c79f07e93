"""`cronproof migrate`."""

import argparse
import json
from collections import defaultdict

from cronproof.adopt.migration import ValuesFile, migration_steps
from cronproof.editing.files import EditableFile, save_together
from cronproof.editing.text import CannotEdit
from cronproof.inputs.reading.stream import BrokenDocument
from cronproof.model.problems import Edit
from cronproof.support.errors import CronproofError
from cronproof.support.keypaths import mapping_at, path_text
from cronproof.support.terminal import printable

_EXAMPLES = """examples:
  cronproof migrate my-values.yaml
  cronproof migrate charts/cronjobs/values-prod.yaml common.yaml prod.yaml
  cronproof migrate shop/values.yaml --under cronjobs"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add = parser.add_argument
    add("paths", nargs="+", metavar="VALUES", help="one release's values files, in the order that helm gets")
    add("--under", default="", metavar="KEY", help="where the values are, as for a subchart or a HelmRelease")
    add("--check", action="store_true", help="change nothing, and exit 1 if anything needs changing")


def run(args: argparse.Namespace) -> int:
    root = tuple(filter(None, args.under.split(".")))
    files = [_opened(path, args.paths) for path in args.paths]
    layers = [ValuesFile(file.path, mapping_at(_data(file), *root)) for file in files]
    if not any(
        layer.values.keys() & {"image", "defaults", "jobs", "exporter", "builtinJobs"} for layer in layers
    ):
        raise CronproofError(
            "these are not the chart's values; if they are under a key, name it with --under"
        )
    edits: dict[int, list[Edit]] = defaultdict(list)
    lines, is_finished = [], True
    for number, path, message, own in migration_steps(layers):
        document = files[number].passages[0].document
        if any("$imagepolicy" in document.lines[document.locate((*root, *each.path))[0]] for each in own):
            own, message = (
                (),
                "Flux updates this image's tag and digest apart. Mark one whole reference instead",
            )
        own = [edit._replace(path=(*root, *edit.path)) for edit in own]
        try:
            files[number].edited({0: own})
        except CannotEdit as error:
            settings = (f"{path_text(edit.path)}: {json.dumps(edit.value)}" for edit in own)
            own, message = (), f"{error}, so set {' and '.join(settings)} yourself"
        if own:
            edits[number] += own
        is_finished &= bool(own)
        line = document.first_line + document.locate((*root, *path))[0]
        verb = "left to you" if not own else "would change" if args.check else "changed"
        lines.append(printable(f"{files[number].path}:{line}: {verb}: {message}"))
    texts = {files[number]: _edited(files[number], own) for number, own in edits.items()}
    if not args.check:
        save_together(texts)
    print(*lines or ["These values are up to date."], sep="\n")
    return 0 if is_finished and not (args.check and texts) else 1


def _opened(path: str, named: list[str]) -> EditableFile:
    try:
        return EditableFile(path, named)
    except CannotEdit as error:
        raise CronproofError(f"{path}: {error}") from error


def _data(file: EditableFile) -> object:
    documents = [passage.document for passage in file.passages]
    for each in documents:
        if isinstance(each, BrokenDocument):
            raise CronproofError(f"{file.path}:{each.first_line + each.error.position[0]}: {each.error}")
    if any(each.data for each in documents[1:]):
        raise CronproofError(f"{file.path}:{documents[1].first_line}: a values file must be one document")
    return documents[0].data if documents else None


def _edited(file: EditableFile, edits: list[Edit]) -> str:
    try:
        return file.edited({0: edits})
    except CannotEdit as error:
        raise CronproofError(f"cannot edit {file.path}, so nothing was changed: {error}") from error
