import pytest
from lint_support import CLEAN_TEXT, container, cronjob

WRITABLE = CLEAN_TEXT.replace("readOnlyRootFilesystem: true", "readOnlyRootFilesystem: false")
COMMENT = "# cronproof: ignore[read-only-root] it unpacks plugins"


def annotated(key, reason="it is built in this cluster"):
    containers = [container("first", image="a:1"), container("second", image="b:1")]
    return cronjob(meta={"annotations": {key: reason}}, pod={"containers": containers})


def above(marker, comment=COMMENT, text=WRITABLE):
    return text.replace(marker, f"{comment}\n{marker}", 1)


def test_an_annotation_covers_the_object_or_one_container(findings):
    assert findings(annotated("ignore.cronproof/image-digest")) == []
    [left] = findings(annotated("first.ignore.cronproof/image-digest"))
    assert "containers[second]" in left.field


@pytest.mark.parametrize(
    ("key", "reason", "message"),
    [
        ("ignore.cronproof/image-digest", " ", "gives no reason"),
        ("ignore.cronproof/image-digest", "true", "gives no reason"),
        ("ignore.cronproof/image-digests", "why", "did you mean `image-digest`"),
        ("frist.ignore.cronproof/image-digest", "why", "did you mean `first`"),
    ],
)
def test_a_faulty_ignore_hides_nothing(findings, key, reason, message):
    found = findings(annotated(key, reason))
    assert [entry.rule for entry in found] == ["invalid-ignore", "image-digest", "image-digest"]
    assert message in found[0].message


@pytest.mark.parametrize(
    "text",
    [
        WRITABLE.replace("Filesystem: false", f"Filesystem: false  {COMMENT}"),
        above("                readOnlyRootFilesystem"),
        above("            - name: report"),
        above("apiVersion"),
        f"{COMMENT}\n---\n{WRITABLE}",
        above(
            "spec:",
            "# cronproof: ignore[ttl, read-only-root] why",
            WRITABLE.replace("ttlSecondsAfterFinished", "#"),
        ),
    ],
    ids=["same line", "line above", "container", "document", "file header", "two rules"],
)
def test_a_comment_covers_its_key_and_what_is_below(findings, text):
    assert findings(text) == []


def test_a_comment_elsewhere_is_unused(findings):
    found = findings(above("              resources:"))
    assert [(entry.rule, entry.line) for entry in found] == [("unused-ignore", 44), ("read-only-root", 57)]


def test_a_comment_does_not_reach_the_next_document_or_list_item(findings):
    other = WRITABLE.replace("name: nightly-report", "name: other", 1)
    items = "".join("- " + text.replace("\n", "\n  ").rstrip(" ") for text in (WRITABLE, other))
    for text in (f"{COMMENT}\n{WRITABLE}---\n{other}", f"kind: List\nitems:\n{COMMENT}\n{items}"):
        assert [(entry.rule, entry.object) for entry in findings(text)] == [("read-only-root", "jobs/other")]


def test_an_ignore_of_a_rule_that_is_off_is_not_judged(write, findings):
    job = cronjob(meta={"annotations": {"ignore.cronproof/ttl": "why"}})
    assert [entry.rule for entry in findings(job)] == ["unused-ignore"]
    write(".cronproof.yaml", "version: 1\nrules: {ttl: off}")
    assert findings(job) == []
