import os

import pytest

from cronproof_e2e.programs import conda_prefix


@pytest.fixture
def programs(monkeypatch):
    """The pinned helm and kustomize, beside the machine's git."""
    folders = [str(conda_prefix(name) / "bin") for name in ("helm", "kustomize")]
    monkeypatch.setenv("PATH", os.pathsep.join([*folders, os.environ["PATH"]]))
