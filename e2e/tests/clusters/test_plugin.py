"""How the pytest plugin selects, skips and fails. No cluster starts."""

import os
import sys

import pytest

from cronproof_e2e.commands import run

CONFTEST = """
from cronproof_e2e.clusters import kind
from cronproof_e2e.clusters.local import host
from cronproof_e2e.clusters.local.cluster import LocalCluster

host.obstacle = lambda: {local!r}
kind.obstacle = lambda: "it needs Docker"
LocalCluster.start = None
"""

TESTS = """
import pytest

def test_plain(): pass
def test_in_a_namespace(namespace): pass
@pytest.mark.provider("kind")
def test_on_kind(): pass
"""


@pytest.fixture
def run_pytest(tmp_path):
    def run_with(local_obstacle, *flags, **variables):
        (tmp_path / "conftest.py").write_text(CONFTEST.format(local=local_obstacle))
        (tmp_path / "test_it.py").write_text(TESTS)
        env = {key: value for key, value in os.environ.items() if not key.startswith("CRONPROOF_E2E_")}
        env |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **variables}
        plugin = ("-p", "cronproof_e2e.pytest_plugin")
        return run(sys.executable, "-m", "pytest", "-ra", *plugin, tmp_path, *flags, env=env, check=False)

    return run_with


def test_without_a_provider_tests_skip_and_say_what_to_install(run_pytest):
    result = run_pytest("it needs root")
    assert result.returncode == 0
    assert "1 passed, 2 skipped" in result.stdout
    assert "local: it needs root; kind: it needs Docker" in result.stdout


def test_without_a_provider_a_required_run_fails(run_pytest):
    result = run_pytest("it needs root", CRONPROOF_E2E_REQUIRE="1")
    assert result.returncode == 1
    assert "1 passed, 2 errors" in result.stdout


def test_other_providers_tests_are_deselected_and_nothing_starts_unasked(run_pytest):
    assert "1 passed, 2 deselected" in run_pytest(None, "-k", "plain or kind").stdout


def test_a_test_that_uses_the_cluster_has_the_marker(run_pytest):
    assert "1 passed, 2 deselected" in run_pytest("it needs root", "-m", "not cluster").stdout


def test_a_bad_flag_is_a_usage_error(run_pytest):
    result = run_pytest(None, "--e2e-provider=existing")
    assert result.returncode == 4
    assert "name the context" in result.stderr
