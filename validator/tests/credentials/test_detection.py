import base64

import pytest
from credential_spellings import (
    ARGUMENTS,
    DOUBTFUL_SCRIPTS,
    DOUBTFUL_VARIABLES,
    HARMLESS_SCRIPTS,
    SCRIPTS,
    VARIABLES,
)

from cronproof.secrets import MASK, redact, redact_data, redact_error, redact_lines, remember
from cronproof.secrets.commands import in_command, in_free_text
from cronproof.secrets.known import forget
from cronproof.secrets.objects import in_container
from cronproof.secrets.signs import is_ordinary, may_be_certain

PLAIN, MIXED = "hunter22x", "Hunt3r2Zq9"  # only its place gives the first away


@pytest.fixture(autouse=True)
def _nothing_known():
    forget()
    yield
    forget()


def found_in(**container):
    return [(each.value, each.credential.is_certain) for each in in_container(container)]


def assert_found(value, is_certain, **container):
    [(found, was_certain)] = found_in(**container)
    assert (value in found, was_certain) == (True, is_certain)


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_credential_in_a_script_is_certain(script):
    value = MIXED if "&key=" in script else PLAIN
    script = script.replace("@@", value, 1)
    assert_found(value, True, command=["sh", "-c", script])
    assert may_be_certain(script)


@pytest.mark.parametrize("script", DOUBTFUL_SCRIPTS)
def test_a_doubtful_one_is_found_too(script):
    assert_found(MIXED, False, command=["sh", "-c"], args=[script.replace("@@", MIXED, 1)])


@pytest.mark.parametrize("words", ARGUMENTS)
def test_arguments(words):
    program, *args = (word.replace("@@", PLAIN, 1) for word in words)
    assert found_in(command=[program], args=args) == [(PLAIN, True)]


@pytest.mark.parametrize(("name", "value"), VARIABLES + DOUBTFUL_VARIABLES)
def test_variables(name, value):
    env = [{"name": name, "value": value.replace("@@", MIXED, 1)}]
    assert_found(MIXED, (name, value) in VARIABLES, env=env)


@pytest.mark.parametrize("script", HARMLESS_SCRIPTS)
def test_near_misses_are_left_alone(script):
    assert found_in(command=["sh", "-c", script]) == []
    assert redact(script) == script


def test_no_search_finds_anything_in_what_the_quick_look_passes(monkeypatch):
    scripts = [*SCRIPTS, *DOUBTFUL_SCRIPTS, "run root @@", "run --mnemonic @@", "run pat2=@@", "run @@"]
    lines = [each.replace("@@", value).split() for each in scripts for value in (PLAIN, MIXED, "sesame")]
    parts = {
        " ".join(line[at : at + size]) for line in lines for at in range(len(line)) for size in (1, 2, 3)
    }
    passed = sorted(filter(is_ordinary, parts))
    monkeypatch.setattr("cronproof.secrets.commands.is_ordinary", lambda text: False)
    monkeypatch.setattr("cronproof.secrets.commands.may_hold_one", lambda text: True)
    assert len(passed) > 100
    assert [text for text in passed if [*in_free_text(text), *in_command(text.split())]] == []


@pytest.mark.parametrize("script", SCRIPTS + DOUBTFUL_SCRIPTS)
def test_free_text_needs_no_parser(script):
    shown = redact(f"it failed (at `{script.replace('@@', MIXED, 1)} `")
    assert MIXED not in shown
    assert shown.startswith(f"it failed (at `{script[:2]}")


@pytest.mark.parametrize(
    "script",
    [
        "curl -d secret_id=sesame $VAULT",
        "echo sesame | vault login -",
        "rclone sync /data :sftp,host=nas,pass=sesame:bucket/path",
    ],
)
def test_a_plain_word_is_found_by_its_place_and_nothing_beside_it(script):
    assert [value for value, _ in found_in(command=["sh", "-c", script])] == ["sesame"]


def test_a_password_that_is_also_a_name_is_hidden_only_where_it_is_a_password():
    secret = {"kind": "Secret", "metadata": {"name": "wiki-db"}, "stringData": {"password": "wiki"}}
    remember(secret)
    assert redact("wiki-db: mysql -pwiki") == f"wiki-db: mysql -p{MASK}"
    assert redact_data(secret) == secret | {"stringData": {"password": MASK}}


@pytest.mark.parametrize(
    ("value", "is_certain"),
    [("web.shop.svc.web-tls-ca", False), ("f81d4fae-7dec-11d0-a765-00a0c91e6bf6", True)],
)
def test_a_variable_called_secret_may_hold_only_the_name_of_one(value, is_certain):
    assert found_in(command=["sh", "-c", f'SECRET="{value}"; run "$SECRET"']) == [(value, is_certain)]


@pytest.mark.parametrize(("name", "is_certain"), [("PROTOCOL_VERSION_KEY", False), ("PROTOCOL_KEY", True)])
def test_the_key_of_a_version_is_hidden_but_may_be_public(name, is_certain):
    value = f"200/{MIXED * 2}"
    assert found_in(env=[{"name": name, "value": value}]) == [(value, is_certain)]


def test_a_providers_token_needs_no_name():
    token = "SG." + "aB3" * 7 + "x." + "Zq9" * 14 + "x"
    assert found_in(args=[token]) == [(token, True)]


def test_a_secrets_values_are_hidden_in_every_spelling_but_its_settings_are_not():
    data = {"conn": base64.b64encode(b'open "sesame"').decode()}
    remember({"kind": "Secret", "data": data, "stringData": {"host": "db.shop.svc", "password": "postgres"}})
    for spelling in ('open "sesame"', r"open \"sesame\"", "open%20%22sesame%22", data["conn"]):
        assert redact(f"<{spelling}>") == f"<{MASK}>"
    assert redact('cut at open "ses...') == f"cut at {MASK}..."
    assert redact("postgres at db.shop.svc") == "postgres at db.shop.svc"


def test_data_keeps_its_shape():
    pod = {
        "args": ["--token", "abc"],
        "env": [{"name": "A", "value": "b"}, {"name": "DB_PASS", "value": "b"}],
    }
    hidden = {"args": ["--token", MASK], "env": [pod["env"][0], {"name": "DB_PASS", "value": MASK}]}
    secret = {"kind": "Secret", "stringData": {"pin": 7}}
    assert redact_data([pod, secret]) == [hidden, secret | {"stringData": {"pin": MASK}}]


@pytest.mark.parametrize(
    "text",
    [
        "args:\n- redis-cli\n- -a\n- @@\n",
        "kind: Secret\nstringData:\n  file: |\n    @@\n",
        "kind: Secret\nstringData: {a: 1, a: @@}\n",
        "\ufeffa: é\r\n---\r\nb: é\r\npassword: >\r\n  @@\r\n",
        "secretGenerator:\n- literals: [A=@@]\n",
        "a: &x @@\npassword: *x\n",
        "patches:\n- patch: |\n    kind: Secret\n    stringData:\n      a: @@\n",
        "{{- if .Values.on }}\nkind: Secret\nstringData:\n  a: @@\n{{- end }}\n",
        "schedule: x # PGPASSWORD=@@\n",
    ],
)
def test_a_line_is_judged_by_its_place(text):
    lines = redact_lines(text.replace("@@", "sesame"))
    assert "sesame" not in "".join(lines)
    assert (len(lines), lines[0][:4]) == (text.count("\n") + 1, text[:4])


def test_an_error_keeps_its_cause():
    said = redact_error('template: x.yaml:3: "sesame" is too short', ["db: {password: sesame}"])
    assert said == f'template: x.yaml:3: "{MASK}" is too short'


def test_a_variable_is_judged_by_its_use():
    env = [{"name": "U", "value": "backup"}, {"name": "P", "value": "sesame"}]
    assert found_in(command=["curl", "-u", "$(U):$(P)"], env=env) == [("sesame", False)]


@pytest.mark.parametrize(
    "text",
    [
        'resource "kubernetes_cron_job" "a" {\n  spec {\n    password = "@@"\n    value = "@@"\n  }\n}',
        'resource "a" "b" {\n  args = [\n    "--password",\n    "@@",\n    "shop",\n  ]\n}',
        "{{- if .Values.on }}\nargs:\n  - |\n    export PASSWORD=@@\n    pg_dump shop | gzip\n{{- end }}",
    ],
)
def test_terraform_and_templates_lose_only_the_credential(text):
    shown = "\n".join(redact_lines(text.replace("@@", "sesame")))
    assert shown.replace(f'"{MASK}"', MASK) == text.replace('"@@"', MASK).replace("@@", MASK)
