"""Workers are forked on Linux, and started afresh elsewhere."""

import pytest
from lint_support import FAULTS

from cronproof.linting import parallel

SECRET = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {password: plumtreehouse}\n"


@pytest.mark.parametrize("forks", [True, False])
def test_workers_hide_the_values_of_a_secret_in_another_file(run, write, monkeypatch, forks):
    monkeypatch.setattr(parallel, "_FORKS", forks)
    monkeypatch.setattr(parallel, "BATCH_BYTES", 1000)
    job = (FAULTS / "01-tag-only-image.yaml").read_text().replace("registry.example.com", "plumtreehouse")
    for number in range(4):
        write(f"{number}/job.yaml", job)
    write("secret.yaml", SECRET)
    out = run("lint", ".", "--format", "json", "--jobs", 2).out
    assert (out.count('"image-digest"'), out.count("********"), "plumtreehouse" in out) == (4, 4, False)
