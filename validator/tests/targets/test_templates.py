import json
import textwrap

import pytest
from lint_support import CLEAN_TEXT, cronjob, put
from rule_cases import all_cases
from target_support import line_of

from cronproof.inputs.config import Config
from cronproof.inputs.source import Source, Unit
from cronproof.linting.run import lint_units
from cronproof.linting.settings import Policies, Settings

FAULTY = CLEAN_TEXT.replace("Etc/UTC", "Mars/Olympus")
SCHEDULE = '  schedule: "30 4 * * *"\n'
LANGUAGES = {
    "job.yml.j2": ("{{ when | default('x') }}", "{% if a %}", "{% else %}", "{% endif %}", "{# a\nb #}"),
    "job.yaml": ("{{ .When }}", "{{- if .A }}", "{{- else }}", "{{- end }}", "{{/* a\nb */}}"),
    "job.yaml.erb": ("<%= when %>", "<% if a -%>", "<% else -%>", "<% end -%>", "<%# a\nb %>"),
    "job.tftpl": ("${var.when}", "%{ if a ~}", "%{ else ~}", "%{ endif ~}", "# a"),
    "job.mustache": ("{{{when}}}", "{{#if a}}", "{{else}}", "{{/if}}", "{{! a }}"),
}


def faults(linted):
    found = linted("--profile", "strict")
    return sorted({(rule, line) for rule, _, _, line, *_ in found if rule != "placeholder"})


@pytest.mark.parametrize("name", LANGUAGES)
def test_each_branch_is_checked_at_its_own_line(write, linted, name):
    value, start, otherwise, end, comment = LANGUAGES[name]
    text = FAULTY.replace(
        SCHEDULE, f"{comment}\n{start}\n  schedule: {value}\n{otherwise}\n  schedule: 61 * * * *\n{end}\n"
    )
    write(name, text)
    assert faults(linted) == [
        ("invalid-schedule", line_of(text, "61 *")),
        ("invalid-time-zone", line_of(text, "Mars")),
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"30 4 * * *"', '"{{ end }}"'),
        ("600", "{{ minutes * 60 }}"),
        ("  concurrencyPolicy: Forbid", "  {{ more | indent(2) }}"),
        (
            "                - name: LOG_LEVEL",
            "{{ variables | indent(16) }}\n                - name: LOG_LEVEL",
        ),
        ("value: info", "value: {% raw %}'{{ literal }}'{% endraw %}"),
        (
            "                  value: info",
            "{% if plain %}\n                  value: a\n{% endif %}\n{% if not plain %}\n"
            "                  valueFrom: {secretKeyRef: {name: a, key: b}}\n{% endif %}",
        ),
        (SCHEDULE, "".join(f"{{% if stage == '{each}' %}}\n{SCHEDULE}{{% endif %}}\n" for each in "ab")),
        ("apiVersion", "{% macro m() %}\nnot: [yaml\n{% endmacro %}\napiVersion"),
    ],
)
def test_a_tag_causes_no_finding(write, linted, listed, old, new):
    write("job.j2", CLEAN_TEXT.replace(old, new))
    assert faults(linted) == []
    assert set(listed().of("name")) == {("nightly-report",)}


def test_a_second_if_that_excludes_the_first_is_checked_too(write, linted):
    other = "{% if stage == 'b' %}\n  schedule: 61 * * * *\n{% endif %}\n"
    write(
        "job.j2",
        text := CLEAN_TEXT.replace(SCHEDULE, f"{{% if stage == 'a' %}}\n{SCHEDULE}{{% endif %}}\n{other}"),
    )
    assert faults(linted) == [("invalid-schedule", line_of(text, "61 *"))]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("deploy.sh", f"set -e\nkubectl apply -f - <<EOF\n{FAULTY.replace('600', '$LIMIT')}EOF\necho done\n"),
        ("job.envsubst", FAULTY.replace("600", "$LIMIT").replace("30 4", "${MINUTE:-5} $hour")),
        (
            "tasks.yml",
            f"- kubernetes.core.k8s:\n    definition:\n{textwrap.indent(FAULTY, ' ' * 6)}  when: a\n",
        ),
    ],
    ids=["shell", "envsubst", "ansible"],
)
def test_a_manifest_is_found_in_what_holds_it(write, linted, name, text):
    write(name, text)
    assert faults(linted) == [("invalid-time-zone", line_of(text, "Mars"))]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[{{ a }}", "not YAML"),
        ("{{ a }}" * 4000, "limit"),
        ("".join(f"{{% if a == '{n}' %}}b{n}{{% endif %}}" for n in range(40)), "ways to branch"),
    ],
    ids=["syntax", "tags", "branches"],
)
def test_a_template_that_cannot_be_filled_in_is_unchecked(write, run, text, said):
    write("job.j2", CLEAN_TEXT.replace("value: info", f"value: {text}"))
    ran = run("lint", ".")
    assert (ran.code, said in ran.out) == (2, True)


def paths_in(node, path=()):
    yield path, node
    for key, child in (
        node.items() if isinstance(node, dict) else enumerate(node if isinstance(node, list) else ())
    ):
        yield from paths_in(child, (*path, key))


def test_no_placeholder_causes_a_finding_anywhere(monkeypatch):
    """Where this fails, `_READERS` of the rule `placeholder` lacks a field that a rule reads."""
    clean, changed = dict(paths_in(cronjob())), {}
    for case in [
        {},
        *(each for _, quiet in all_cases().values() for each in quiet if isinstance(each, dict)),
    ]:
        text = json.dumps(cronjob(**case))
        for path, value in paths_in(json.loads(text)) if "ignore.cronproof" not in text else ():
            is_new = path not in clean or (value != clean[path] and not isinstance(value, dict | list))
            if path[1:] and (is_new or not case):
                changed[f"{len(changed)}/{path}"] = put(json.loads(text), path, "${UNKNOWN}")
                holder = dict(paths_in(manifest := json.loads(text)))[path[:-1]]
                if isinstance(holder, dict):
                    del holder[path[-1]]
                    holder["${MORE}"] = "${MORE}"
                    changed[f"{len(changed)}/{path} among unknown keys"] = manifest
    monkeypatch.setattr("cronproof.linting.placing._excerpt", lambda *_: ("", 0))  # most of the time
    units = [Unit(name, "file", [Source(name, "file", json.dumps(each))]) for name, each in changed.items()]
    found = lint_units(units, Policies(Settings(Config({}), 1_800_000_000, "strict"))).findings
    assert len(changed) > 500
    assert not "\n".join(f"{each.rule} {each.file}" for each in found if each.rule != "placeholder")


def test_a_template_can_be_named(write, run):
    write("job.j2", FAULTY.replace("600", "{{ limit }}"))
    ran = run("lint", "job.j2")
    assert (ran.code, "invalid-time-zone" in ran.out) == (1, True)
