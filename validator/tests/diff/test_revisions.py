"""`diff --against` where the working tree has more, or looks at less, than a revision does."""

import subprocess

import pytest
from lint_support import cronjob

CHART = "apiVersion: v2\nname: {}\nversion: 1.0.0\n"
DEPENDS = "dependencies: [{name: backup, version: 1.0.0, repository: 'https://charts.example.com'}]\n"
GIT = "git -c user.name=a -c user.email=a@example.com -c commit.gpgsign=false -c protocol.file.allow=always"
COMMIT = f"git init -q && git add -A && {GIT} commit -qm first"
UNCHANGED = "0 CronJobs changed, none with a hazard; 1 unchanged.\n"

pytestmark = pytest.mark.usefixtures("programs")


def sh(command):
    subprocess.run(command, shell=True, check=True, capture_output=True)


def test_a_downloaded_dependency_is_on_both_sides_until_its_version_changes(run, write):
    write("backup/Chart.yaml", CHART.format("backup"))
    write("backup/templates/job.yaml", cronjob())
    chart = write("app/Chart.yaml", CHART.format("app") + DEPENDS)
    write(".gitignore", "*.tgz\n")
    sh(f"helm package backup -d app/charts && rm -r backup && {COMMIT}")
    write("app/values.yaml", "other: 1\n")
    assert run("diff", "--against=HEAD")[:2] == (0, UNCHANGED)
    chart.write_text(chart.read_text().replace("version: 1.0.0,", "version: '>=1.0.0',"))
    assert "0 unchanged" in run("diff", "--against=HEAD").out


def test_a_base_in_a_submodule_is_on_both_sides(run, write, monkeypatch):
    write("base/job.yaml", cronjob())
    write("base/kustomization.yaml", "resources: [job.yaml]\n")
    overlay = write("repo/prod/kustomization.yaml", "resources: [../base]\n")
    sh(f"(cd base && {COMMIT}) && cd repo && git init -q && {GIT} submodule add ../base base && {COMMIT}")
    overlay.write_text(overlay.read_text() + "# a comment\n")
    monkeypatch.chdir("repo")
    assert run("diff", "--against=HEAD")[:2] == (0, UNCHANGED)


def test_a_cronjob_is_not_removed_by_excluding_it(run, write):
    write("k8s/job.yaml", cronjob())
    write("samples/job.yaml", cronjob())
    sh(COMMIT)
    write(".cronproof.yaml", "version: 1\nexclude: [samples/]\n")
    assert run("diff", "--against=HEAD")[:2] == (0, UNCHANGED)
