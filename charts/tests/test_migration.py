"""`released/jobs.json` has what each release's own chart deployed from the values files beside it."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

from cronproof.cli import main

RELEASED = Path(__file__).parent / "released"
DEPLOYED = json.loads((RELEASED / "jobs.json").read_text())
OLD, NEW = "sha256:" + "a" * 64, "sha256:" + "b" * 64
JOB = {"schedule": "0 * * * *", "command": ["true"]}


def essence(job):
    containers = job.pod.get("initContainers", []) + job.pod["containers"]
    runs = [[each["image"], *each.get("command", ()), *each.get("args", ())] for each in containers]
    return [job.name, job.spec["schedule"], job.spec["timeZone"], runs]


@pytest.fixture
def layers(tmp_path):
    def layers(*values):
        paths = [tmp_path / f"{number}.yaml" for number in range(len(values))]
        for path, each in zip(paths, values, strict=True):
            path.write_text(each if isinstance(each, str) else yaml.safe_dump(each))
        return list(map(str, paths))

    return layers


@pytest.mark.parametrize("names", DEPLOYED)
def test_the_values_of_each_release_deploy_the_same_jobs(helm3, tmp_path, names):
    paths = [shutil.copy(RELEASED / name, tmp_path) for name in names.split()]
    assert main(["migrate", *paths]) == 0
    jobs = helm3.render(*(f"--values={path}" for path in paths)).jobs.values()
    assert sorted(map(essence, jobs)) == DEPLOYED[names]
    assert main(["migrate", "--check", *paths]) == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_what_must_change_changes(tmp_path, capsys, encoding):
    path, before = tmp_path / "values.yaml", (RELEASED / "0fe9a46/own-job.yaml").read_text()
    path.write_text(before, encoding, newline="\r\n")
    assert main(["migrate", "--check", str(path)]) == 1
    assert path.read_text(encoding) == before
    assert main(["migrate", str(path)]) == 0
    assert "values.yaml:6: changed: builtinJobs: true keeps" in capsys.readouterr().out
    added = [line for line in path.read_text(encoding).splitlines() if line not in before.splitlines()]
    assert added[:3] == ["builtinJobs: true", f'  tag: "1.4.2@{OLD}" # set by the release', '  digest: ""']
    assert len(added) == 4


def test_a_later_digest_joins_the_tag(helm3, layers):
    base = helm3.values({"a": {}}, image={"repository": "r.test/app", "tag": "1", "digest": OLD})
    paths = layers(base, {"image": {"digest": NEW}})
    assert main(["migrate", *paths]) == 0
    assert helm3.render("-f", paths[0]).jobs["a"].container["image"] == f"r.test/app:1@{OLD}"
    assert helm3.render("-f", paths[0], "-f", paths[1]).jobs["a"].container["image"] == f"r.test/app:1@{NEW}"


def test_a_later_tag_is_not_given_the_old_digest(layers, capsys):
    paths = layers({"image": {"tag": "1", "digest": OLD}}, {"image": {"tag": "2"}})
    assert main(["migrate", *paths]) == 1
    assert "1.yaml:2: left to you: image.tag has no digest of its own" in capsys.readouterr().out
    assert OLD not in Path(paths[1]).read_text()


def test_jobs_that_an_environment_file_forced_on_are_not_dropped_in_silence(helm3, layers, capsys):
    paths = layers(helm3.values({"a": {}}))
    assert main(["migrate", *paths]) == 0
    assert main(["migrate", str(helm3.chart / "values-prod.yaml"), *paths]) == 1
    assert "ran the billing jobs despite builtinJobs: false" in capsys.readouterr().out


def test_nor_are_they_dropped_where_jobs_are_off_by_default(helm3, layers, capsys):
    prod = str(helm3.chart / "values-prod.yaml")
    values = {"defaults": {"enabled": False}, "jobs": {"a": JOB | {"enabled": True}}}
    assert main(["migrate", *layers(values)]) == 0
    assert main(["migrate", prod, *layers(values)]) == 1
    assert "ran the billing jobs despite defaults.enabled: false" in capsys.readouterr().out
    values["jobs"] |= {name: {"enabled": True} for name in yaml.safe_load(Path(prod).read_text())["jobs"]}
    assert main(["migrate", prod, *layers(values)]) == 0


@pytest.mark.parametrize("tag", ["1.10", "0640"])
def test_a_tag_that_yaml_changes_is_not_written_back_changed(layers, capsys, tag):
    text = f"image:\n  tag: {tag}\n  digest: {OLD}\n"
    (path,) = layers(text)
    assert (main(["migrate", path]), Path(path).read_text()) == (1, text)
    assert "0.yaml:2: left to you: image.tag is not read as text" in capsys.readouterr().out


def test_what_cannot_be_edited_is_spelt_out_and_the_rest_is_done(layers, capsys):
    (path,) = layers(f"image: &shared\n  tag: v1\n  digest: {OLD}\njobs:\n  a:\n    image: *shared\n")
    assert main(["migrate", path]) == 1
    assert f'anchor, so set image.tag: "v1@{OLD}" and image.digest: "" yourself' in capsys.readouterr().out
    assert yaml.safe_load(Path(path).read_text())["builtinJobs"] is True


def test_a_subcharts_values_are_under_its_key(layers, capsys):
    (path,) = layers({"cronjobs": {"jobs": {"a": JOB}}})
    assert main(["migrate", path]) == 2
    assert "--under" in capsys.readouterr().err
    assert main(["migrate", path, "--under", "cronjobs"]) == 0
    assert yaml.safe_load(Path(path).read_text())["cronjobs"]["builtinJobs"] is True


def test_a_digest_that_flux_updates_is_left_to_the_user(layers):
    text = f'image:\n  tag: "1"\n  digest: {OLD} # {{"$imagepolicy": "flux-system:app:digest"}}\n'
    (path,) = layers(text)
    assert (main(["migrate", path]), Path(path).read_text()) == (1, text)


def test_a_broken_file_is_named_with_its_line_and_nothing_changes(layers, capsys):
    first, second = layers({"jobs": {"a": JOB}}, "image:\n  tag: [1\n")
    assert main(["migrate", first, second]) == 2
    assert "1.yaml:" in capsys.readouterr().err
    assert "builtinJobs" not in Path(first).read_text()
