import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from lint_support import CLEAN_TEXT, CORPUS, FAULTS, cronjob, needs_corpus

from cronproof import lint
from cronproof.inputs.policies import POLICIES
from cronproof.inputs.reading.document import YamlDocument
from cronproof.inputs.reading.exact import read_exact
from cronproof.inputs.reading.quick import Unusual, read_quick
from cronproof.inputs.reading.stream import BrokenDocument, read_documents
from cronproof.inputs.reading.types import MAX_FILE_BYTES, MAX_NESTING
from cronproof.support.keypaths import value_at

FAULTY_TEXT = (FAULTS / "01-tag-only-image.yaml").read_text()


def data(text):
    [document] = read_documents(text)
    return document.data


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[(word, True) for word in ("y", "Y", "yes", "On", "TRUE")],
        *[(word, False) for word in ("n", "No", "OFF")],
        *[(word, 8) for word in ("010", "0o10", "08", "0x8", "0b1000", "8.0", "0.8e1", "+8")],
        *[(word, word) for word in ("yEs", "1:30", "2024-01-02", "1.2.3", "0x", "-x", "1e")],
        ("1_000", 1000),
        ("1e3", 1000),
        ("~", None),
        ("'yes'", "yes"),
        ("!!str 5", "5"),
    ],
)
def test_scalars_mean_what_they_mean_to_kubectl(text, value):
    for read in (data(f"k: {text}\n")["k"], read_exact(f"k: {text}\n").data["k"]):
        assert (read, type(read)) == (value, type(value))


def test_a_colon_before_a_bracket_is_text():
    assert data('a: [db:, "b:]", c:]\nd: |\n  [e:]\n') == {"a": ["db:", "b:]", "c:"], "d": "[e:]\n"}


def test_keys_become_strings():
    assert data("on: 1\n80: 2\n") == {"true": 1, "80": 2}


def test_a_merge_overrides_earlier_keys_and_yields_to_later_ones():
    text = "a: &a {x: 1, y2: 1, z: 1}\nb: &b {x: 2, w: 2}\nc:\n  y2: 0\n  <<: [*a, *b]\n  z: 0\n"
    assert data(text)["c"] == {"x": 1, "y2": 1, "z": 0, "w": 2}


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + FAULTY_TEXT.encode(),
        FAULTY_TEXT.encode("utf-16"),
        b"\xfe\xff" + FAULTY_TEXT.replace("\n", "\r\n").encode("utf-16-be"),
        FAULTY_TEXT.replace("\n", "\r\n"),
        FAULTY_TEXT.rstrip(),
        FAULTY_TEXT + "---\n# nothing\n--- # more\n\n---",
        FAULTY_TEXT + "...\n",
    ],
)
def test_files_as_people_save_them_give_the_same_finding(findings, content):
    assert [(found.rule, found.line, found.column) for found in findings(content)] == [
        ("image-digest", 38, 15)
    ]


def test_lists_and_json_streams_are_searched(findings):
    bad = cronjob(container={"image": "job:1"})
    bare = {key: value for key, value in bad.items() if key not in ("apiVersion", "kind")}
    for text in (
        yaml.safe_dump({"apiVersion": "v1", "kind": "List", "items": [{"kind": "Secret"}, bad]}),
        json.dumps({"apiVersion": "batch/v1", "kind": "CronJobList", "items": [bare]}, indent="\t"),
        '{"kind": "Secret", "note": "\\ud83d\\ude00 \\ud83d"}\n' + json.dumps(bad, indent=1),
        '{"kind": "Secret"}\n---\n' + json.dumps(bad, indent=1),
        json.dumps(bad),
    ):
        [found] = findings(text)
        assert found.rule == "image-digest"
        assert text.split("\n")[found.line - 1][found.column - 1 :].lstrip('"').startswith("image")


def test_kubectl_cannot_read_bare_arrays_or_nested_lists(findings):
    nested = {"kind": "List", "items": [{"kind": "List", "items": [cronjob()]}]}
    for content in (json.dumps([cronjob()]), nested):
        assert [found.rule for found in findings(content)] == ["api-version"]


@pytest.mark.parametrize("kind", [{"kind": "LIST"}, {"kind": "list"}, {"kind": " List "}, {}])
def test_a_list_of_a_botched_kind_does_not_hide_its_cronjobs(findings, kind):
    [found] = findings({"apiVersion": "v1", "items": [cronjob()]} | kind)
    assert (found.rule, "only from a List" in found.message) == ("api-version", True)


def test_duplicate_keys_in_json_are_one_finding_that_names_both_places(findings):
    text = json.dumps(cronjob(), indent=1).replace('"timeZone"', '"schedule": "0 5 * * *",\n  "timeZone"')
    [found] = findings(text)
    assert (found.rule, found.line, found.message.endswith("line 12")) == ("duplicate-key", 13, True)


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (CLEAN_TEXT.replace('"30 4 * * *"', "*/5 * * * *"), 9, "needs quotes"),
        (CLEAN_TEXT.replace("  timeZone", "\ttimeZone"), 10, "a tab is used"),
        (CLEAN_TEXT.replace("timeZone: ", "timeZone:\xa0"), 10, "no-break space"),
        (f"```yaml\n{CLEAN_TEXT}```\n", 1, "Markdown"),
        ('// generated\n{\n"kind": "CronJob"}', 1, "JSON has no comments"),
        (CLEAN_TEXT.replace('drop: ["ALL"]', 'drop: ["ALL"'), 58, "expected ',' or ']'"),
        (CLEAN_TEXT.replace("info", "café").encode("latin-1"), 43, "not valid UTF-8"),
        (CLEAN_TEXT.encode("utf-16-le"), 1, "UTF-16 without a byte order mark"),
        (CLEAN_TEXT.encode("utf-32"), 1, "UTF-32"),
        (b"\xef\xbb\xbf" + CLEAN_TEXT.replace("info", "café").encode("latin-1"), 43, "0xe9 is not valid"),
        (CLEAN_TEXT.encode("utf-16")[:-1], 58, "not valid UTF-16"),
        (b"\x7fELF\x02\x01\x00\x00", 1, "binary"),
        ('{"kind": "CronJob",\n "spec": {]}', 2, "invalid JSON"),
        ("--- {kind: CronJob}\n", 1, "after `---`"),
        ("a: &a [*a]\n", 1, "anchor"),
        ("a: 1\nb: [http://api/run?full=1]\n", 2, "quotes around a value with `?`"),
        ('a: &a "éééé"\nb: "x\\/y"\n', 2, "escape"),
    ],
)
def test_unreadable_input_names_its_line_and_cause(findings, content, line, cause):
    [found] = findings(content)
    assert (found.rule, found.severity, found.line) == ("yaml-syntax", "error", line)
    assert cause in found.message


def test_a_broken_document_does_not_stop_the_next(findings):
    found = findings("a: [\n---\n" + FAULTY_TEXT)
    assert [(entry.rule, entry.line) for entry in found] == [("yaml-syntax", 1), ("image-digest", 40)]


@pytest.mark.parametrize(
    "content",
    [
        "a: " + "[" * 100_000,
        '{"a":' * 100_000,
        "[" * (MAX_NESTING + 5) + "]" * (MAX_NESTING + 5),
        "".join(f"{' ' * depth}a:\n" for depth in range(MAX_NESTING + 5)),
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)),
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(MAX_NESTING + 5)),
    ],
    ids=["flow", "json", "closed json", "block", "alias bomb", "alias chain"],
)
def test_input_past_a_limit_is_refused(findings, content):
    assert [found.rule for found in findings(content)] == ["input-limit"]


def test_a_file_past_the_size_limit_is_not_read(write):
    with write("huge.yaml", "").open("r+b") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    assert [found.rule for found in lint("huge.yaml").findings] == ["input-limit"]


def paths(node, path=()):
    yield path
    if isinstance(node, dict | list):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from paths(child, (*path, key))


def readers_agree(text):
    """False if the quick reader passes the text on."""
    try:
        quick = read_quick(text)[0]
    except Unusual:
        return False
    exact = read_exact(text)
    assert (repr(quick), exact.duplicates) == (repr(exact.data), [])
    for path in list(paths(quick))[1:]:
        expected = exact.marks[id(value_at(exact.data, path[:-1])), path[-1]]
        assert YamlDocument(text, 1).locate((*path, "missing")) == expected
    return True


def test_the_quick_reader_takes_and_matches_ordinary_manifests():
    taken = [readers_agree(path.read_text()) for path in sorted(FAULTS.glob("*.yaml"))]
    assert taken.count(False) == 2  # the duplicate key, and the file of two documents


@pytest.mark.parametrize("name", ["images.yaml", "programs.yaml"])
def test_the_policies_that_most_runs_read_suit_the_quick_reader(name):
    assert readers_agree((POLICIES / name).read_text())


@needs_corpus
def test_the_quick_reader_matches_on_real_manifests():
    documents = [found for path in CORPUS.glob("*.yaml") for found in read_documents(path.read_text())]
    taken = [readers_agree(document.text) for document in documents]
    assert sum(taken) > len(taken) * 0.8


@pytest.mark.parametrize(
    "flow", ["{ }", "{a: b}", '{ a.b/c: "d: e, f",g:  010 , h: no }', "{on: 1}", "{a: 1, b}", '{a: ""}']
)
def test_the_quick_reader_takes_and_matches_flow_mappings(flow):
    assert readers_agree(f"root: {flow}\n")


@pytest.mark.parametrize("blanks", [1, 10_000])
def test_the_quick_reader_finds_the_lines_after_blanks_and_scripts(blanks):
    assert readers_agree(
        "\n" * blanks + "# c\na:\n- |\n  b: 1\n\n  c\n\n- [x, null]\n# c\n-   b: >\n      x\n    c:\nb: 2\n"
    )


KEYS = st.sampled_from(
    ["a: ", "b: ", "c:", '"d e": ', "on: ", "- ", "- a: ", "-   b: ", "-", "", "<<: ", "k.x/y : ", "f -g: "]
)
VALUES = st.sampled_from(
    [
        *(
            "",
            "",
            "",
            "x",
            "x y # c",
            "x#y",
            "x: y",
            "x:",
            "-x",
            "- x",
            "-1",
            ".5",
            ".inf",
            "010",
            "no",
            "~",
            "# c",
        ),
        *(
            "|",
            "|-",
            "|+",
            ">",
            ">-",
            "| # c",
            '"q"',
            '"q\\n"',
            '"q" x',
            '"open',
            "'i''s'",
            "'#'",
            "a\tb",
            "é",
        ),
        *(
            "[]",
            "{}",
            '[a, "b,c", 1]',
            "[-a, --b=c, '1', 'd, e']",
            "{a: -b, c: 'd: e', f: ''}",
            "[a,]",
            "[a: b]",
            "{a: 1, a: 2}",
            "[",
            "&x y",
            "*x",
            "[&x y]",
            "!t y",
            "...",
            "?",
        ),
    ]
)
LINES = st.builds(
    lambda indent, key, value: " " * indent + key + value, st.sampled_from([0, 0, 1, 2, 2, 4]), KEYS, VALUES
)


@settings(max_examples=1500)
@given(st.lists(LINES, max_size=5))
def test_the_quick_reader_matches_the_exact_one_or_passes(lines):
    readers_agree("root:\n" + "".join(f" {line}\n" for line in lines))


TREES = st.recursive(
    st.none() | st.integers(-5, 5) | st.text("ab :#-\n'\"|", max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner, max_size=3),
)


@settings(max_examples=300)
@given(TREES, st.sampled_from([None, "|", '"']))
def test_what_yaml_writes_is_read_back(tree, style):
    dumper = type("Dumper", (yaml.SafeDumper,), {})
    dumper.add_representer(
        str,
        lambda self, text: self.represent_scalar(
            "tag:yaml.org,2002:str", text, style if len(text) > 1 else None
        ),
    )
    assert data(yaml.dump({"a": tree, "z": 1}, Dumper=dumper)) == {"a": tree, "z": 1}


@settings(max_examples=500)
@given(st.text("a: -[]{},\n\"'&*!|>#%?\t\\0.", max_size=30))
def test_any_text_is_read_or_refused_with_a_position(text):
    for document in read_documents(text):
        for path in [()] if isinstance(document, BrokenDocument) else paths(document.data):
            assert 1 <= document.first_line + document.locate(path)[0] <= text.count("\n") + 2
