import json
from pathlib import Path

import pytest
from lint_support import CLEAN_TEXT, DIGEST
from target_support import line_of

from cronproof.inputs import load_units
from cronproof.inputs.options import LoadOptions

SOUND = """resource "kubernetes_cron_job_v1" "report" {
  metadata {
    name = "report"
  }
  spec {
    schedule                      = "30 4 * * *"
    timezone                      = "Etc/UTC"
    concurrency_policy            = "Forbid"
    starting_deadline_seconds     = 300
    successful_jobs_history_limit = 3
    failed_jobs_history_limit     = "3"
    job_template {
      metadata {}
      spec {
        active_deadline_seconds    = 600
        backoff_limit              = 2
        ttl_seconds_after_finished = 259200
        template {
          metadata {}
          spec {
            automount_service_account_token = false
            security_context {
              run_as_non_root = true
              run_as_user     = 10001
              seccomp_profile { type = "RuntimeDefault" }
            }
            container {
              name    = "report"
              image   = "registry.example.com/report@DIGEST"
              command = ["/app/report"]
              resources {
                requests = { cpu = "100m", memory = "128Mi" }
                limits   = { memory = "128Mi" }
              }
              security_context {
                run_as_non_root            = true
                allow_privilege_escalation = false
                read_only_root_filesystem  = true
                capabilities { drop = ["ALL"] }
              }
              # container
            }
            # pod
          }
        }
      }
    }
  }
  # resource
}
""".replace("DIGEST", DIGEST)
BY_VARIABLE = SOUND.replace('"30 4 * * *"', "var.schedule") + 'variable "schedule" { default = "@daily" }\n'
# Each result is that of `tofu console`.
EXPRESSIONS = [
    ("1 + 2 * 3 - 4 / 2", 5),
    ("10 - 2 - 3", 5),
    ("-7 % 3", -1),
    ("1 < 2 == true && !false", True),
    ('false ? "a" : true ? "b" : "c"', "b"),
    ('"${5 * 2} ${true} $${x} %%{y} \\u00e9\\n"', "10 true ${x} %{y} \u00e9\n"),
    ('"%{ for x in [1, 2] }<${x}>%{ endfor }%{ if false }a%{ else }b%{ endif }"', "<1><2>b"),
    ('"a ${~ "b" ~} c"', "abc"),
    ("<<-EOT\n    a\n      b ${1}\n    EOT\n", "a\n  b 1\n"),
    ('{ for k, v in { b = 1, a = 2 } : upper(k) => v + 1 if k != "c" }', {"A": 3, "B": 2}),
    ('{ for x in ["aa", "ab"] : substr(x, 0, 1) => x... }', {"a": ["aa", "ab"]}),
    ("[{ a = 1 }, { a = 2 }][*].a", [1, 2]),
    ("try({ a = 1 }.b, [1][3], 7)", 7),
    ('merge({ a = 1 }, null, { a = 2, "b" : 3 })', {"a": 2, "b": 3}),
    ('format("%02d %s %q", 5, "x", "y")', '05 x "y"'),
    ('join(",", compact(concat(["a", ""], flatten([["b"], []]))))', "a,b"),
    ('lookup(zipmap(["a"], [1]), "b", max([2, 3]...))', 3),
    ('replace(trimprefix("v1.2", "v"), ".", "-")', "1-2"),
    ('yamldecode("a: [1, x]").a', [1, "x"]),
    ("jsonencode({ b = 1, a = [true] })", '{"a":[true],"b":1}'),
    ('coalesce("", null, "x")', "x"),
    ("floor(7 / 2) + ceil(0.1) + abs(-1)", 5),
]


def rules(linted):
    return [(rule, file, line) for rule, _, file, line, *_ in linted("--profile", "strict")]


def test_a_sound_resource_has_no_finding(write, linted, listed):
    write("main.tf", SOUND)
    assert rules(linted) == []
    assert listed().of("name", "namespace", "file", "line") == [("report", "default", "main.tf", 1)]


@pytest.mark.parametrize(("expression", "expected"), EXPRESSIONS)
def test_an_expression_has_terraforms_value(write, expression, expected):
    resource = 'resource "kubernetes_manifest" "a" {\nmanifest = { kind = "CronJob", x = local.x }\n}'
    write("main.tf", f"{resource}\nlocals {{\nx = {expression}\n}}\n")
    [unit] = load_units(["."], LoadOptions(discovers=True))
    assert json.loads(unit.sources[0].text)["x"] == expected


@pytest.mark.parametrize("encode", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_finding_is_at_its_line_and_speaks_hcl(write, run, encode):
    text = SOUND.replace("active_deadline_seconds    = 600", "").replace("30 4", "61 4")
    write("main.tf", encode(text))
    found = {each["rule"]: each for each in json.loads(run("lint", ".", "--format", "json").out)["findings"]}
    assert found["invalid-schedule"]["source"]["line"] == line_of(text, "61 4")
    assert found["active-deadline"]["source"]["line"] == line_of(text, "      spec {\n        \n")
    assert "\n  active_deadline_seconds = " in found["active-deadline"]["help"]
    assert "activeDeadline" not in json.dumps([found["active-deadline"][key] for key in ("message", "help")])


def test_the_old_resource_type_is_told_its_successor(write, run):
    write("main.tf", SOUND.replace("_v1", ""))
    assert 'use the resource type "kubernetes_cron_job_v1"' in run("lint", ".").out


def test_a_comment_ignores_a_finding(write, linted):
    write(
        "main.tf",
        SOUND.replace('"30 4 * * *"', '"*/7 * * * *" # cronproof: ignore[schedule-step] meant').replace(
            "600", "60"
        ),
    )
    assert rules(linted) == []


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, [("terraform", "@daily")]),
        ({"terraform.tfvars": 'schedule = "@hourly"'}, [("terraform", "@hourly")]),
        (
            {"terraform.tfvars": 'schedule = "x"', "a.auto.tfvars": 'schedule = "@weekly"'},
            [("terraform", "@weekly")],
        ),
        (
            {"env/dev.tfvars": "", "env/prod.tfvars": 'schedule = "@hourly"'},
            [("terraform:dev", "@daily"), ("terraform:prod", "@hourly")],
        ),
        (
            {"live/terragrunt.hcl": 'terraform {\nsource = "../"\n}\ninputs = { schedule = "@weekly" }'},
            [("terraform:live", "@weekly")],
        ),
        ({"override.tf": 'variable "schedule" { default = "@yearly" }'}, [("terraform", "@yearly")]),
    ],
)
def test_variables_come_from_where_terraform_takes_them(write, listed, files, expected):
    for name, text in {"main.tf": BY_VARIABLE, **files}.items():
        write(name, text)
    assert listed().of("target", "schedule") == expected


def test_a_module_is_checked_as_each_caller_uses_it(write, listed):
    write("modules/job/main.tf", BY_VARIABLE)
    write(
        "prod/main.tf",
        'module "job" {\nsource = "../modules/job"\nfor_each = toset(["1", "2"])\n'
        'schedule = "0 ${each.key} * * *"\n}',
    )
    assert listed().of("target", "schedule") == [("prod", "0 1 * * *"), ("prod", "0 2 * * *")]


def test_a_resource_that_count_switches_off_is_checked_and_says_so(write, linted):
    text = BY_VARIABLE.replace("# resource", "count = var.schedule == null ? 0 : 1").replace(
        '"@daily"', "null"
    )
    write("main.tf", text.replace("Etc/UTC", "Mars/Olympus"))
    assert {each[0] for each in rules(linted)} == {"switched-off", "placeholder", "invalid-time-zone"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"30 4 * * *"', '"${random_integer.minute.result} 4 * * *"'),
        ("# pod", 'dynamic "volume" {\nfor_each = var.a\ncontent {\nname = volume.key\nhost_path {}\n}\n}'),
        ("= 600", "= data.external.limits.result.seconds"),
        ('{ memory = "128Mi" }', "merge(module.sizes.limits, {})"),
        ('["/app/report"]', """["sh", "-ec", "exec /app/report '${var.url}'"]"""),
        (
            "# container",
            'dynamic "env" {\nfor_each = var.env\ncontent {\nname = env.key\nvalue = env.value\n}\n}',
        ),
        (
            "# pod",
            'volume {\nname = "a"\ndynamic "secret" {\nfor_each = var.a\ncontent { secret_name = "a" }\n}\n'
            'dynamic "config_map" {\nfor_each = var.b\ncontent { name = "b" }\n}\n}',
        ),
    ],
)
def test_what_cannot_be_worked_out_causes_no_finding(write, linted, old, new):
    write("main.tf", SOUND.replace(old, new))
    assert {each[0] for each in rules(linted)} <= {"placeholder"}


@pytest.mark.parametrize(
    ("resource", "name"),
    [
        (
            '"kubernetes_manifest" "a" {\n'
            'manifest = yamldecode(templatefile("${path.module}/NAME", { at = 61 }))\n}',
            "job.yaml",
        ),
        ('"kubectl_manifest" "a" { yaml_body = templatefile("NAME", { at = 61 }) }', "job.tftpl"),
    ],
)
def test_a_template_is_checked_once_with_terraforms_values(write, linted, resource, name):
    write(name, CLEAN_TEXT.replace("30 4", "${at} 4"))
    write("main.tf", f"resource {resource.replace('NAME', name)}")
    assert rules(linted) == [("invalid-schedule", name, line_of(CLEAN_TEXT, "30 4"))]


@pytest.mark.parametrize(
    "given",
    [
        'values = [yamlencode({ schedule = "@weekly", other = aws_db.main.address })]',
        'values = [file("given.yml")]',
        'set {\nname = "schedule"\nvalue = "@weekly"\n}',
        'set = [{ name = "schedule", value = "@weekly" }]',
    ],
)
def test_a_local_chart_is_rendered_as_its_release_says(write, chart, listed, given):
    chart()
    write("infra/given.yml", "schedule: '@weekly'")
    write("infra/main.tf", f'resource "helm_release" "a" {{\nname = "pay"\nchart = "../chart"\n{given}\n}}')
    assert listed().of("name", "schedule") == [("pay-job", "@weekly")]


def test_a_remote_chart_beside_a_cronjob_is_no_reason_to_fail(write, run):
    remote = (
        'resource "helm_release" "a" {\nname = "a"\nchart = "a"\nrepository = "https://example.invalid"\n}'
    )
    write("main.tf", SOUND + remote)
    assert run("lint", ".").code == 0


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (SOUND.replace("metadata {}", "metadata {", 1), "cannot be parsed as HCL"),
        ('module "a" {\nsource = "team/cronjob/kubernetes"\n}', "not in the repository"),
        (SOUND.replace("# resource", "count = 9999999"), "limit"),
        (SOUND.replace("= 600", f"= {'(' * 5000}1{')' * 5000}"), "nested too deeply"),
        (
            SOUND.replace("= 600", "= local.a40")
            + "locals {\na0 = 1\n"
            + "".join(f"a{n + 1} = [local.a{n}, local.a{n}]\n" for n in range(40))
            + "}",
            "limit",
        ),
    ],
    ids=["syntax", "remote", "count", "depth", "size"],
)
def test_what_cannot_be_read_is_never_taken_for_fine(write, run, text, said):
    write("main.tf", text)
    ran = run("lint", ".")
    assert (ran.code, said in ran.out) == (2, True), ran


def test_no_file_outside_the_repository_is_read(write, listed, tmp_path_factory):
    (outside := tmp_path_factory.mktemp("outside") / "schedule").write_text("@weekly")
    Path("link").symlink_to(outside)
    for name in (outside, "link"):
        write("main.tf", SOUND.replace('"30 4 * * *"', f'file("{name}")'))
        assert listed().of("schedule") == [("${FILE}",)]


def test_a_file_that_is_named_is_read_with_its_module(write, run):
    write("main.tf", SOUND.replace('"30 4 * * *"', "local.when"))
    write("locals.tf", 'locals { when = "61 4 * * *" }')
    ran = run("lint", "main.tf")
    assert (ran.code, "invalid-schedule" in ran.out) == (1, True)
