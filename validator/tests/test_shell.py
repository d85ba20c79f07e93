import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cronproof.shell import script_of
from cronproof.shell.analysis import analyse
from cronproof.shell.errors import syntax_error
from cronproof.shell.syntax import ShellError, parse_script


def verdict(script):
    parse_script(script)  # a script that cannot be parsed would be silent too
    return analyse(script, frozenset())


@pytest.mark.parametrize(
    "script",
    [
        "pg_dump db | gzip > out.gz",
        "set -e\ndump |& upload",
        "dump |\n  upload\nset -o pipefail",
        "rows=$(query | jq length)",
        "if ready; then dump | upload; fi",
        "for db in a b; do dump $db | upload; done",
        "case $1 in a|b) dump | upload ;; esac",
        "backup() { dump | upload; }\nbackup",
        "echo x | render | upload",
        "dump | upload || exit 1",
        "list | xargs -r kubectl delete pod",
        "list | xargs rm -f",
        "# set -o pipefail\ndump | upload",
        "echo 'set -o pipefail'; dump | upload",
    ],
)
def test_a_pipe_that_hides_a_failure(script):
    assert verdict(script).unguarded_pipes


@pytest.mark.parametrize(
    "script",
    [
        "set -euo pipefail\ndump | upload",
        "set -e -o pipefail; dump | upload",
        "f() { dump | upload; }\nset -o pipefail\nf",
        "grep 'a|b' file",
        'grep "a|b" file',
        "grep a\\|b file",
        "work || fallback",
        "case $x in a|b) work ;; (c|d) other ;; esac",
        "work # dump | upload",
        "psql <<'SQL'\nselect a | b;\nSQL",
        "psql <<-SQL\n\tselect 1 | 2\n\tSQL\n",
        "work $((a | b)) ${x//|/,} >| out",
        "[[ $x =~ ^(a|b)$ ]] && work",
        "(( flags |= 4 ))",
        "ls @(a|b)",
        'echo "$json" | jq .',
        "cat <<EOF | kubectl apply -f -\nkind: Pod\nEOF",
        "if list | grep x; then work; fi",
        "list | grep -q x && work",
        "dump | upload || true",
        "list | xargs kubectl delete pod",
        "pg_dump -Fc a | PGHOST=b pg_restore -d a",
        "render | kubectl apply -f -",
        "dump | upload; exit ${PIPESTATUS[0]}",
        ". /lib/strict.sh\ndump | upload",
    ],
)
def test_what_is_no_pipe_or_is_guarded(script):
    assert not verdict(script).unguarded_pipes


@pytest.mark.parametrize(
    ("script", "line"),
    [
        ("migrate; echo done", 1),
        ("echo start\nmigrate\nreport", 2),
        ("#!/bin/sh -e\nmigrate\nreport", 2),
        ("migrate\nset -e\nreport", 1),
        ("for db in a b; do\n  dump $db\ndone\necho done", 2),
        ("migrate && report\nexit 0", 1),
        ("token=$(login)\nreport", 1),
    ],
)
def test_a_command_whose_failure_is_lost(script, line):
    assert verdict(script).hidden_failures[0].line == line


@pytest.mark.parametrize(
    "script",
    [
        "migrate",
        "migrate && report",
        "migrate\n--all",
        "migrate &&\n  report",
        "set -eu\nmigrate\nreport",
        "set -o errexit; migrate; report",
        "trap 'exit 1' ERR\nmigrate\nreport",
        "export A=1; echo start; date; exec report",
        "migrate || exit 1\nreport",
        "migrate; code=$?; echo done; exit $code",
        "if migrate; then report; else exit 1; fi",
        "until ready; do sleep 1; done; report",
        "for i in 1 2; do work && exit 0; sleep 1; done; exit 1",
        "proxy &\nreport",
        "run; code=$?; curl localhost:15020/quitquitquit; exit $code",
        "if ! run; then notify; exit 1; fi",
        'code=$(curl x)\necho "$code"\nif [ "$code" != 200 ]; then exit 1; fi',
        "echo 'a; b'",
    ],
)
def test_a_script_that_reports_its_failures(script):
    assert not verdict(script).hidden_failures


@pytest.mark.parametrize(
    ("script", "swallows"),
    [
        ("prepare; work; echo done", True),
        ("dump | upload", True),
        ("echo start; sleep 600", True),
        ("exec >log; work; report", True),
        ("trap cleanup EXIT; work; report", True),
        ("work --all", False),
        ("prepare; exec work", False),
        ("trap 'kill $pid' INT SIGTERM; work & pid=$!; wait", False),
    ],
)
def test_sigterm(script, swallows):
    assert verdict(script).swallows_sigterm == swallows


@pytest.mark.parametrize(
    ("container", "path", "options"),
    [
        ({"command": ["/bin/sh", "-c", "S"]}, ("command", 2), {"c"}),
        (
            {"command": ["bash"], "args": ["-euo", "pipefail", "-c", "S", "x"]},
            ("args", 3),
            {"errexit", "pipefail"},
        ),
        ({"args": ["/usr/bin/env", "A=1", "bash", "-c", "-e", "S"]}, ("args", 5), {"errexit"}),
        ({"command": ["tini", "--", "sh", "-xec"], "args": ["S"]}, ("args", 0), {"errexit"}),
    ],
)
def test_the_script_and_its_options_are_found(container, path, options):
    script = script_of(container, ())
    assert (script.text, script.path) == ("S", path)
    assert options <= script.options


@pytest.mark.parametrize(
    "command",
    [[], ["sh"], ["sh", "-c"], ["sh", "job.sh"], ["python", "-c", "a | b"], ["echo", "sh", "-c", "x"]],
)
def test_other_commands_hold_no_script(command):
    assert script_of({"command": command}, ()) is None


@pytest.mark.parametrize("script", ["$(" * 5000, "(" * 5000, "f() " * 5000, "{ " * 5000, '"$(' * 5000])
def test_deep_nesting_is_refused(script):
    with pytest.raises(ShellError):
        parse_script(script)


@pytest.mark.parametrize(
    ("script", "statements"),
    [
        ("a && b > f | c", [["a", "b|c"]]),
        ("a | b > f && c 2>&1 | d", [["a|b", "c|d"]]),
        ("a <<E | b && c\nx\nE\nd", [["a|b", "c"], ["d"]]),
        ("a <<E && b || c\nx\nE", [["a", "b", "c"]]),
        ("a | b | c\n\nd\ne &&\n f >&2", [["a|b|c"], ["d"], ["e", "f"]]),
        ('x=$({ a || b; } <<< "$y") && c', [["x=$", "c"]]),
        ("x= y=\n\nb", [["x="], ["b"]]),
        ("a\n\\b", [["a"], ["b"]]),
        ('[ "$a" \\< b ] && time c', [["[", "c"]]),
        ("a {\U000e0100", [["a"]]),
    ],
)
def test_commands_are_grouped_as_the_shell_groups_them(script, statements):
    assert statements == [
        ["|".join(command.words[0] for command in pipeline) for pipeline in statement.pipelines]
        for statement in parse_script(script)
    ]


def is_refused_by(shell, script):
    return bool(subprocess.run([shell, "-n", "-c", script], capture_output=True).stderr)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("for a in b; do\n  if c; then d\ndone", "an `if` has no `fi`"),
        ("while a; do b", "a `do` has no `done`"),
        ("case $a in b) c ;;\nd", "a `case` has no `esac`"),
        ("f() {\n  a\nf", "a `{` has no `}`"),
        ("a\nif b\n  c\nfi", "the `if` on line 2 has no `then`"),
        ("if [ -f a ] then b; fi", "is missing before"),
        ("for a in b do c done", "is missing before"),
        ("a\nfi", "`fi` on line 2 belongs to nothing"),
        ("if a; then\n  # later\nfi", "an empty branch"),
        ("a\n  && b", "line 2 starts with an operator"),
        ("a &&\n", "ends with an operator"),
        ('a\necho "b\nc "d"', 'a " on line 2 is never closed'),
        ("echo it's", "a ' on line 1 is never closed"),
        ("a=$(b\nc", "has no `)`"),
        ("psql <<SQL\n  vacuum;\n  SQL\nb\n", "indented on line 3"),
    ],
)
def test_a_syntax_error_is_one_for_bash_too_and_its_cause_is_named(script, cause):
    assert is_refused_by("bash", script)
    assert cause in syntax_error(script)


@pytest.mark.parametrize(
    "script",
    [
        "for a do b; done",
        "cat <<A; b\nx\nA\n",
        "a=$(b) > c",
        "coproc A { b; }",
        "time { a; }",
        "echo done fi then # it's",
        "for a in b; do\n  cat <<-A\n\tx\n\tA\ndone",
        "cat <<A\n  A\nx\nA\n",
        """if a; then\n  echo "`b 'c'`" "'d'."\n  e=$(f)\n  echo "  $g"\nfi""",
    ],
)
def test_what_bash_accepts_is_no_syntax_error_even_where_the_grammar_fails(script):
    assert not is_refused_by("bash", script)
    assert syntax_error(script) is None


FRAGMENTS = (
    "a b=1 | || && ; ;; & ( ) { } $( ${ $(( ` ' \" \\ \n # << < > if then fi for in do done case esac [[ ]] !"
)
SCRIPTS = st.lists(st.sampled_from([*FRAGMENTS.split(" "), " "]), max_size=14)


@settings(max_examples=1000)
@given(SCRIPTS, st.sampled_from(["", " "]))
def test_a_pipe_is_only_found_where_there_is_a_bar(fragments, gap):
    script = gap.join(fragments)
    assert "|" in script or not analyse(script, frozenset()).unguarded_pipes


@given(SCRIPTS)
def test_nothing_in_single_quotes_is_syntax(fragments):
    text = " ".join(fragments).replace("'", "")
    [statement] = parse_script(f"work '{text}'")
    assert statement.pipelines[0][0].words == ("work", text)
