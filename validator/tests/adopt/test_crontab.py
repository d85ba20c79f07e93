import re
import subprocess

import pytest
import yaml

from cronproof.adopt.importing.classic_schedule import kubernetes_schedule
from cronproof.adopt.importing.crontab import Crontab
from cronproof.adopt.importing.original import CannotImport
from cronproof.support.errors import CronproofError

CRONTAB = r"""# m h dom mon dow command
SHELL=/bin/bash
MAILTO=ops@example.com
GREETING = " hello "
DB_PASSWORD=s3cr3t-value
5 4 * * 7	cd /srv && /usr/bin/python3 bin/weekly_report.py --day $(date +\%F)
CRON_TZ=Europe/Berlin
GREETING=bye
30 2 * * * /srv/backup.sh # nightly
@hourly flock -n /tmp/x.lock /srv/backup.sh
@reboot /srv/start
"""


def only_job(line, **options):
    [job] = Crontab("crontab", line, zone="Etc/UTC", **options).jobs("app:1", set())
    return job


@pytest.mark.parametrize(
    ("cron", "kubernetes"),
    [
        ("*/15 9-17 * jan-mar MON-FRI", "*/15 9-17 * jan-mar MON-FRI"),
        ("0 0 * * 7", "0 0 * * 0"),
        ("0 0 * * 5-7", "0 0 * * 0,5,6"),
        ("0 0 * * 1-7/2", "0 0 * * 0,1,3,5"),
        ("0 0 * * 1-7", "0 0 * * 0-6"),
        ("0 0 1,15 * 5", "0 0 1,15 * 5"),
        ("0 0 1 * 1-7", "0 0 1 * 0-6"),  # either field is enough, so every day
        ("0 0 */2 * *", "0 0 */2 * *"),
        ("0 0 */2 * 0-6", "0 0 */2 * *"),  # cron wants both; Kubernetes would run every day
        ("0 0 1,* * 1", "0 0 * * *"),  # cron takes either; Kubernetes would run on Mondays
        ("@weekly", "@weekly"),
    ],
)
def test_schedules_are_translated(cron, kubernetes):
    schedule, reason = kubernetes_schedule(cron)
    assert (schedule, bool(reason)) == (kubernetes, cron != kubernetes)


@pytest.mark.parametrize(
    ("cron", "cause"),
    [
        ("0 0 */2 * 1", "match both day fields"),
        ("0 0 1-7 * */7", "match both day fields"),
        ("5/15 * * * *", "not every cron"),
        ("0~30 * * * *", "pick the value"),
        ("0 22-2 * * *", "backwards"),
        ("0 0 ? * *", "not every cron"),
        ("*/0 * * * *", "not every cron"),
        ("60 * * * *", "not a minute"),
        ("@reboot", "use a Job"),
        ("@every", "no macro"),
    ],
)
def test_schedules_are_refused(cron, cause):
    with pytest.raises(CannotImport, match=cause):
        kubernetes_schedule(cron)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        (r"echo 100\% '\n' | tr -d '\\n'", "100% "),
        ("cat%Dear $WHO,%%EOF%it's 5\\% `x`", "Dear $WHO,\n\nEOF\nit's 5% `x`\n"),
        (r"printf \%s 'a\\b\c'", r"a\b\c"),
        ("cat # note%one%", "one\n"),
        ('[ $$ -gt 0 ] && echo "$(echo $WHO)"', "$(WHO)\n"),
        ("echo \"$(WHO 2>/dev/null)$(true).\" '$(WHO)'", ". $(WHO)\n"),
    ],
)
def test_commands_do_what_they_did_under_cron(command, output):
    container = only_job(f"WHO=$(WHO)\n* * * * * {command}").job.containers[0].spec
    env = {}

    def expanded(text):  # as the kubelet does
        return re.sub(r"\$\$|\$\(([^)]*)\)", lambda m: "$" if m[1] is None else env.get(m[1], m[0]), text)

    env["WHO"] = expanded(container["env"][0]["value"])
    printed = subprocess.check_output(list(map(expanded, container["command"])), env=env, text=True)
    assert printed.rstrip("\n") == output.rstrip("\n")


def test_a_percent_that_breaks_the_command_is_refused():
    assert r"write \%" in only_job("0 0 * * * tar cf /backup/$(date +%F).tar /srv").message
    assert r"write \%" in only_job("0 0 * * * date +%F").message


def test_the_system_form():
    job = only_job("17 * * * * root cd / && run-parts --report /etc/cron.hourly").job
    assert job.containers[0].spec["command"][2] == "cd / && run-parts --report /etc/cron.hourly"
    assert only_job("0 0 * * * deploy /bin/sync", is_system=True).job.name == "sync"
    assert "needs a user" in only_job("0 0 * * * /bin/sync", is_system=True).message


@pytest.mark.parametrize("data", [CRONTAB.encode(), CRONTAB.replace("\n", "\r\n").encode("utf-16")])
def test_a_whole_crontab(run, write, on_path, data):
    on_path("helm")
    done = run("import", write("crontab", data), "--image", "tools:1", "--zone", "Asia/Tokyo")
    assert run("import", "-", "--image", "tools:1", "--zone", "Asia/Tokyo", stdin=data).out == done.out
    values = yaml.safe_load(done.out)
    report, backup, hourly = values["jobs"].values()
    assert (done.code, list(values["jobs"])) == (1, ["weekly-report", "backup", "backup-2"])
    assert (report["schedule"], report["timeZone"]) == ("5 4 * * 0", "Asia/Tokyo")
    assert (report["command"][0], report["command"][2][-11:]) == ("/bin/bash", "$(date +%F)")
    assert (report["env"]["GREETING"], values["defaults"]["env"]["GREETING"]) == (" hello ", "bye")
    assert (values["defaults"]["timeZone"], values["defaults"]["backoffLimit"]) == ("Europe/Berlin", 0)
    assert (backup["command"][2], hourly["schedule"]) == ("/srv/backup.sh # nightly", "@hourly")
    assert "s3cr3t" not in done.out + done.err
    for words in ("crontab:11: @reboot", "MAILTO has no", "Kubernetes skips it", "Kubernetes runs it twice"):
        assert words in done.err


def test_without_an_image(run, write, on_path):
    on_path("helm")
    done = run("import", write("crontab", "0 0 * * * pg_dump\n"), "--zone=Etc/UTC")
    assert (done.code, "image" in yaml.safe_load(done.out)) == (0, False)
    assert "A crontab names no image" in done.err


def test_a_zone_is_never_assumed(run, write):
    done = run("import", write("crontab", "0 0 * * * /bin/a\n"))
    assert (done.code, done.out) == (2, "")
    assert "crontab:1: cron ran this in its machine's time zone" in done.err


def test_latin_1_harms_only_a_command(run, write, on_path):
    on_path("helm")
    done = run("import", write("crontab", b"# caf\xe9\n0 0 * * * /a\n0 0 * * * /caf\xe9\n"), "--zone=UTC")
    assert list(yaml.safe_load(done.out)["jobs"]) == ["a"]
    assert "crontab:3: it, or a variable above it, is not valid UTF-8" in done.err


@pytest.mark.parametrize(
    ("file", "commands", "is_system"),
    [
        ("etc/cron.d/app", ["deploy report"], True),
        ("var/spool/cron/root", ["report /srv"], False),
        ("x", ["deploy /opt/app/bin/report", "ubuntu /opt/backup.sh"], True),
        ("x", ["www-data php cron.php"], True),
        ("x", ["php /srv/cron.php", "cd /srv && make", "git pull", "backup --all"], False),
        ("x", ["deploy /opt/app/bin/report"], None),
        ("x", ["postgres pg_dump shop"], None),
        ("x", ["git /usr/bin/git gc"], None),
        ("x", ["app cd /srv && make"], None),
        ("x", ["report daily"], None),
        ("x", ["mail /usr/bin/purge"], None),
        ("x", ["php php cron.php"], None),
        ("x", ["deploy:staff /opt/report"], None),
        ("x", ["docker exec db backup"], False),
        ("x", ["root /bin/a", "/bin/b"], None),
    ],
)
def test_a_user_field_is_recognised_or_asked_about(file, commands, is_system):
    text = "".join(f"0 0 * * * {command}\n" for command in commands)
    if is_system is None:
        with pytest.raises(CronproofError, match=r"x:1: .* pass --crontab system or --crontab user"):
            Crontab(file, text)
    else:
        assert Crontab(file, text).is_system is is_system


def test_comments_come_along(run, write, on_path):
    on_path("helm")
    crontab = (
        "# m h dom mon dow command\n# Where reports go\nOUT=/srv\n\n# Switched off\n# 0 1 * * * /old\n\n"
        "# Finance reads this; the password is hunter22\n0 2 * * * /report\n# Second\n0 3 * * * /sync\n"
    )
    lines = run("import", write("crontab", crontab), "--zone=UTC").out.splitlines()
    described = {line.strip(): lines[at + 1].strip() for at, line in enumerate(lines) if "# " in line}
    assert described == {
        "# Where reports go": "OUT: /srv",
        "# Finance reads this; the password is ********": "report:",
        "# Second": "sync:",
    }
