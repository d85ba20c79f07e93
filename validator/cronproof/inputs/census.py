"""Find each definition of a CronJob in a file of any kind, by its text alone.

This knows no layout and no tool, so that it still counts what no target reaches. A mere mention, such as a
comment, an RBAC resource or the target of a patch, is no definition.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

from cronproof.inputs.walk import MANIFEST_SUFFIXES
from cronproof.support.lazy_regex import lazy_regex

# manifest: a document of its own. nested: inside another YAML or JSON object. code: in another language.
# values: settings that ask a chart for one. hint: the same, in a file that may as well be an application's.
Form = Literal["manifest", "nested", "code", "values", "hint"]

_Q = r"""(?:\\?["'])?"""
_WORD = lazy_regex(r"ron[-_]?[jJ]ob")
_PLAIN = "apiVersion: batch/v1\nkind: CronJob\n"
_KIND = lazy_regex(rf"""(?<![\w.$]){_Q}kind{_Q}\s*(?::|=>?)\s*{_Q}cronjob{_Q}(?![-\w.]| +[a-z])""", re.I)
_TYPE_DECLARATION = lazy_regex(r"""kind\??: *["']CronJob["'] *[;|]""")
_CONSTRUCTOR = lazy_regex(
    r'^\s*resource\s+"?kubernetes_cron_job(?:_v1)?\b'  # Terraform
    r'|^\s*"kubernetes_cron_job(?:_v1)?"\s*:\s*[{[]'  # and its JSON
    r"|^[\s@-]*(?:run: +)?(?:kubectl|oc)\s[^|#]*\bcreate\s+cronjob\s+(?!-h|--help)"
    r"|\bkube\.CronJob\(|\b_?Object\([^()]*[\"']CronJob[\"']"  # Jsonnet
    r"|#CronJob\s*&|\.CronJob::|\btype:\s*kubernetes:batch/v1\w*:CronJob\b"  # CUE, Dhall, Pulumi's YAML
)
# A call of the constructor, or a short name for it.
_JSONNET_NEW = lazy_regex(r"(?i)cron_?job\.new\(|\blocal (?!cron_?job\b)\w+ *= *[\w.$]+\.cronjob *[;,]")
# KCL, Pkl and Nix. In a program, these words would be a type of its own.
_CONFIGURED = lazy_regex(r"^amends .*CronJob\.pkl|\bCronJob\s*\{|\bcronJobs(?:\.[-\w\".]+)?\s*=")
_SDK = lazy_regex(r"(?i)pulumi[-_/.]kubernetes|cdk8s|imports[/.]k8s")
_SDK_CONSTRUCTOR = lazy_regex(r"(?:\bnew\s+(?:\w+\.)*|\w\.|\bKube)(?:New)?(?:Kube)?CronJob(?:V1\w*)?\(")
# Longhorn runs that schedule itself.
_VALUES_KEY = lazy_regex(rf"^[ -]*{_Q}(?!snapshotDataIntegrity)\w*cron[-_]?jobs?{_Q}\s*:(?:\s|$)", re.I)
_VALUES_TYPE = lazy_regex(
    rf"\b\w*(?:kind|type|controller|workload|mode){_Q}\s*:\s*{_Q}cronjob\b(?![-.])", re.I
)
_SCHEDULE = lazy_regex(
    rf"(?i)(?:schedule|cron)\w*{_Q}\s*:\s*{_Q}(?:@\w|(?:[-\d*/,?]+ +){{2}})|schedule{_Q}:\s*{_Q}(?:\$|\{{\{{)"
)
_SWITCH = lazy_regex(
    rf"(?i)^[ -]*\w*cron_?jobs?:\s*\{{[^{{}}]*enabled: *(\w+)|^ *(?:enabled?|create): *{_Q}(\w+)"
)
_CRONJOB_FIELD = lazy_regex(r"(?m)^[ -]*(?:\w+JobsHistoryLimit|concurrencyPolicy|startingDeadlineSeconds):")
_WORKLOAD_KEY = lazy_regex(r"(?i)[ -]*(?:values\w*|workload|controller|deployment):")
_VALUES_HOLDER = lazy_regex(r"""(?i)[ -]*["']?(?:[-\w.]*values[-\w.]*|helm)["']?:""")
_VALUES_PATH = lazy_regex(r"(?i)values|helm|(?<![a-z])charts?/")
_CHART_KEY = lazy_regex(
    r"(?m)^ *(?:replicaCount|(?:full)?nameOverride|imagePullSecrets|(?:imageP|p)ullPolicy):"
)
_COMMENT = lazy_regex(r"\s*(?:#(?!CronJob)|//|/?\*|--\s|\{\{-?\s*/\*|\{#)")
_TEMPLATE_COMMENT = lazy_regex(r"\{\{-?\s*/\*.*?\*/\s*-?\}\}|\{#\s.*?#\}|^[ \t]*/\*.*?\*/", re.S | re.M)
_STRUCTURE_FREE = ("{{", "{%", "%{", "<%", "#")  # such a line says nothing of the indentation around it
_PATCH_KEY = lazy_regex(r"[ -]*(?:patch\w*|pattern|anyPattern|postRenderers|example\w*|description):")
_COMPUTED_KIND = lazy_regex(r"kind(?<![^\n]kind): *[\"']?(?:\{\{|\$|<%)")  # a literal start is quick
# The indentation of the objects in a List or an OpenShift Template, or of one in JSON.
_OBJECTS = lazy_regex(
    r"""^(?:items|objects|\s{2,4}"items"): *\[?\n(?:\s*\{\n)?([ -]+)|\A\{\n( +)(?![\s\S]{0,200}"items")""",
    re.M,
)
_JOB_TEMPLATE = lazy_regex(r"job_?[tT]emplate")
_JOB_TEMPLATE_KEY = lazy_regex(r"""(?m)^[^#\n]*(?<![\w./])jobTemplate["']?\s*:""")
_ANY_KIND = lazy_regex(rf"(?m)^[^#\n]*?(?<![\w.$])(?={_Q}kind{_Q}\s*:)")
_REACH = 400  # lines around a `kind` in which its object's other keys are looked for


class Definition(NamedTuple):
    file: str
    line: int
    form: Form = "manifest"


class Census(NamedTuple):
    """How many definitions the named paths hold, and which of them are no concern of the run."""

    definitions: int = 0  # without those below
    excluded: int = 0  # by the configuration
    set_aside: Sequence[str] = ()  # the file of each in vendored code and test data


NO_CENSUS = Census()


def may_define(data: bytes) -> bool:
    """A quick test that most files fail."""
    if b"CronJob" in data:
        return True
    lower = data.lower()
    return b"cronjob" in lower or b"cron_job" in lower or b"cron-job" in lower or b"jobtemplate" in lower


def mentions_definition(text: str) -> bool:
    """For text that is too broken for its indentation to tell a definition from a mention."""
    if not may_define(text.encode(errors="ignore")):
        return False
    first_kind = _ANY_KIND.search(text)
    return bool(
        (first_kind and "batch/" in text and _KIND.match(text, first_kind.end()))
        or (not first_kind and "schedule" in text and _JOB_TEMPLATE_KEY.search(text))
        or any(each.form in ("manifest", "nested") for each in definitions_in("broken.yaml", text))
    )


def asks_for_cronjob(text: str) -> bool:
    """Whether values, or the object that holds them, show a sign of one."""
    lines = text.split("\n")
    # Under whatever key, a schedule beside a field that only a CronJob has.
    for field in _CRONJOB_FIELD.finditer(text) if "chedule" in text else ():
        number = text.count("\n", 0, field.start())
        column = _column_of(lines[number])
        block = _siblings(lines, number, column)
        is_workflow = any("workflowSpec" in lines[each] for each in block)
        if not is_workflow and _is_request(lines, number, block, column, is_enough=False):
            return True
    return any(definitions_in("values.yaml", text, is_values=True))


def definitions_in(file: str, text: str, *, is_values: bool = False) -> Iterator[Definition]:
    """Where the text `is_values` for certain, switching a CronJob on counts even without a schedule."""
    may_be_template = "{" in text or "$" in text or "<" in text  # one character is found ten times as fast
    if "/*" in text or (may_be_template and "{#" in text):
        text = _TEMPLATE_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    is_data = file.lower().endswith(MANIFEST_SUFFIXES)
    unplain: list[int] = []
    number = start = 0
    for word in _WORD.finditer(text):  # most are plain manifests, for which the text is never split
        breaks, start = text.count("\n", start, word.start()), word.start()
        number += breaks
        if is_data and text.endswith(_PLAIN, 0, word.end() + 1):
            yield Definition(file, number + 1)
        elif breaks or not unplain:
            unplain.append(number)
    if unplain:
        yield from _definitions_at(file, text, unplain, is_data, is_values)
    for kind in _COMPUTED_KIND.finditer(text) if may_be_template and "jobTemplate" in text else ():
        if _JOB_TEMPLATE_KEY.search(text[kind.end() :].partition("\n---")[0]):
            yield Definition(file, text.count("\n", 0, kind.start()) + 1)


def _definitions_at(
    file: str, text: str, numbers: list[int], is_data: bool, is_values: bool
) -> Iterator[Definition]:
    lines = text.split("\n")
    has_sdk = not is_data and bool(_SDK.search(text))
    object_column = _object_column(text) if "items" in text or "objects" in text or text[:1] == "{" else 0
    may_be_values = is_data or file.endswith((".yaml.gotmpl", ".yml.gotmpl", "values.gotmpl"))
    covered = 0  # values nest, as in `cronjob:` below `type: cronjob`
    for number in numbers:
        line = lines[number]
        if (line == "kind: CronJob" and is_data and _is_whole_document(lines, number)) or (
            object_column
            and is_data
            and _column_of(line) == object_column
            and _KIND.match(line, object_column)
        ):
            yield Definition(file, number + 1)
        elif _COMMENT.match(line) or _TYPE_DECLARATION.search(line):
            continue
        elif _CONSTRUCTOR.search(line) or (has_sdk and _SDK_CONSTRUCTOR.search(line)):
            if not re.match(r"\s*CronJob\(.*\)::", line):  # a library's own function, which defines none
                yield Definition(file, number + 1, "code")
        elif _is_made_by_its_language(file, text, line):
            yield Definition(file, number + 1, "code")
        elif (kind := _KIND.search(line)) and (form := _form_of(lines, number, kind.start(), is_data)):
            yield Definition(file, number + 1, form)
        elif may_be_values and number >= covered and (end := _end_of_request(lines, number, is_values)):
            covered = end
            is_sure = is_values or (is_data and _are_values(file, lines, range(number, end)))
            yield Definition(file, number + 1, "values" if is_sure else "hint")


def _is_made_by_its_language(file: str, text: str, line: str) -> bool:
    if file.endswith((".jsonnet", ".libsonnet")):
        return bool(_JSONNET_NEW.search(line))
    return file.endswith((".k", ".pkl", ".nix")) and "schedule" in text and bool(_CONFIGURED.search(line))


def _object_column(text: str) -> int:
    start = _OBJECTS.search(text)
    return len(start[1] or start[2]) if start else 0


def _is_whole_document(lines: list[str], number: int) -> bool:
    """Not so for the values of a chart that has a key `kind`."""
    if lines[number - 1].startswith("apiVersion"):
        return True
    keys = [lines[each].lstrip("\"'") for each in _siblings(lines, number, 0)]
    return any(key.startswith(("apiVersion", "metadata", "spec", *_STRUCTURE_FREE[:-1])) for key in keys)


def _form_of(lines: list[str], number: int, column: int, is_data: bool) -> Form | None:
    if column == 0 and _is_whole_document(lines, number):
        return "manifest"
    if lines[number][:column].strip(" \t-"):  # in flow style, a string or a call
        rest = lines[number][column:]
        is_closed = rest.count("}") + rest.count("]") > rest.count("{") + rest.count("[")
        around = [number] if is_closed else range(max(number - 3, 0), min(number + 40, len(lines)))
    else:
        around = _siblings(lines, number, column)
    body = "\n".join(lines[each] for each in around)
    has_spec = _JOB_TEMPLATE.search(body) and "schedule" in body
    is_template = not is_data and "batch/v1" in body and re.search(r"(?m)(?:^|,)\s*spec\+?:", body)
    if not (has_spec or is_template) or any(
        _PATCH_KEY.match(line) for line in _parents(lines, number, column)
    ):
        return None
    if is_data:
        return "nested" if re.search(r"apiVersion|\bspec\b", body) else "values"
    return "code"


def _end_of_request(lines: list[str], number: int, is_values: bool) -> int:
    """The line after values that ask for a CronJob at this line, or 0 if they do not."""
    line = lines[number]
    column = _column_of(line)
    if _VALUES_KEY.match(line):
        block = [number, *_run(lines, range(number + 1, len(lines)), column + 1, lists_at=column)]
        inner = min((_column_of(lines[each]) for each in block[1:] if lines[each].strip()), default=0)
    elif _VALUES_TYPE.search(line):
        block, inner = list(_siblings(lines, number, column)), column
    else:
        return 0
    parent = next(_parents(lines, number, column), "values:")
    is_chosen = re.search("(?i)(?:type|controller|mode): cronjob", line) or (
        _VALUES_TYPE.search(line) and _WORKLOAD_KEY.match(parent)
    )
    is_enough = is_values and bool(is_chosen or _switch_of(lines, number, block, inner) == "true")
    return block[-1] + 1 if _is_request(lines, number, block, inner, is_enough=is_enough) else 0


def _switch_of(lines: list[str], number: int, block: Sequence[int], column: int) -> str:
    own = (lines[each] for each in block if each == number or _column_of(lines[each]) == column)
    return next((match[1] or match[2] for text in own if (match := _SWITCH.match(text))), "").lower()


def _is_request(lines: list[str], number: int, block: Sequence[int], column: int, *, is_enough: bool) -> bool:
    """Whether the block, with its keys at the column, has a schedule and is neither off nor a patch."""
    body = "\n".join(lines[each] for each in block if not lines[each].lstrip().startswith("#"))
    return (
        bool(is_enough or _SCHEDULE.search(body))
        and _switch_of(lines, number, block, column) != "false"
        and not any(map(_PATCH_KEY.match, _parents(lines, number, _column_of(lines[number]))))
    )


def _are_values(file: str, lines: list[str], block: range) -> bool:
    """Applications, Ansible roles and custom resources have settings called `cronjob` too."""
    if any(map(_VALUES_HOLDER.match, _parents(lines, block[0], _column_of(lines[block[0]])))):
        return True
    text = "\n".join(lines[each] for each in _siblings(lines, block[0], 0))
    is_object = re.search(r"""(?m)^(?:apiVersion|openapi|swagger):|^ {0,4}"(?:apiVersion|\$schema)":""", text)
    return not is_object and bool(
        _VALUES_PATH.search(file) or _CHART_KEY.search(text) or _CRONJOB_FIELD.search(text)
    )


def _column_of(line: str) -> int:
    return len(line) - len(line.lstrip(" \t-"))


def _siblings(lines: list[str], number: int, column: int) -> range:
    """The lines of the mapping that has a key at this line and column."""
    first = number
    if "-" not in lines[number][:column]:
        first = min(_run(lines, range(number - 1, -1, -1), column), default=number)
        if first and _column_of(lines[first - 1]) == column > 0:  # the item's first line, with its dash
            first -= 1
    return range(first, max(_run(lines, range(number + 1, len(lines)), column), default=number) + 1)


def _run(lines: list[str], numbers: range, column: int, lists_at: int = -1) -> list[int]:
    """As long as the lines are indented to the column, or are the items of a list at `lists_at`."""

    def is_inside(number: int) -> bool:
        text = lines[number].lstrip()
        indent = len(lines[number]) - len(text)
        if text.startswith("---") and indent <= column:
            return False
        is_item = indent == lists_at and text.startswith("- ")
        return indent >= column or is_item or not text or text.startswith(_STRUCTURE_FREE)

    return list(takewhile(is_inside, numbers[:_REACH]))


def _parents(lines: list[str], number: int, column: int) -> Iterator[str]:
    for line in reversed(lines[max(number - 10 * _REACH, 0) : number]):
        if column == 0:
            return
        if line.strip() and not line.lstrip().startswith(_STRUCTURE_FREE) and _column_of(line) < column:
            column = _column_of(line)
            yield line
