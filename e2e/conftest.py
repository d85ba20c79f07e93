import pytest


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    # `pytest_plugins` is allowed only in the conftest.py at the root.
    pluginmanager.import_plugin("cronproof_e2e.pytest_plugin")
