"""The `cluster` and `namespace` fixtures. Load them with `-p cronproof_e2e.pytest_plugin`.

One cluster serves a whole run. The first test that needs it starts it, in whichever pytest-xdist worker,
and records it in a folder that the main process made. The main process stops it.
"""

import json
import os
import re
import signal
import sys
import threading
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from cronproof.support.errors import CronproofError
from cronproof_e2e.clusters import PROVIDERS, Cluster, ClusterOptions, Namespace, NoProvider
from cronproof_e2e.clusters.access import CAPABILITIES
from cronproof_e2e.clusters.local.state import clear_abandoned
from cronproof_e2e.clusters.providers import MADE_BY
from cronproof_e2e.locks import locked, run_folder

_DIAGNOSTICS = "e2e-diagnostics"
_OPTIONS = {
    "provider": f"auto (the default), {', '.join(PROVIDERS)}",
    "reuse": "use this local cluster, from `python -m cronproof_e2e up`, and leave it running",
    "context": "use the existing cluster of this kubeconfig context",
    "kubeconfig": "the file that has that context",
    "load-command": "the command that gets {archive} into the existing cluster",
    "registry": "the registry that the load command pushes to",
    "diagnostics": f"the folder for a failed test's events, logs and objects (default: {_DIAGNOSTICS})",
}


class _SharedCluster:
    """One pytest process's view of the run's cluster."""

    def __init__(self, config: pytest.Config) -> None:
        def option(name: str) -> Any:
            return config.getoption(f"--e2e-{name}") or None

        start = config.invocation_params.dir
        self.options = ClusterOptions(
            provider=option("provider") or "auto",
            reuse=option("reuse"),
            context=option("context"),
            kubeconfig=start / option("kubeconfig") if option("kubeconfig") else None,
            load_command=option("load-command"),
            registry=option("registry"),
        )
        self.required = bool(option("require"))
        self.diagnostics: Path = start / (option("diagnostics") or _DIAGNOSTICS)
        self.test_diagnostics = self.diagnostics
        self.cluster: Cluster | None = None
        shared = getattr(config, "workerinput", {}).get("cronproof_e2e")
        self.is_main = shared is None
        self.owner: int = shared["owner"] if shared else os.getpid()
        self._cleanup = ExitStack()
        self.folder = Path(shared["folder"]) if shared else self._cleanup.enter_context(run_folder())

    @cached_property
    def provider(self) -> str | NoProvider:
        try:
            return self.options.choose_provider()
        except NoProvider as error:
            return error

    def open(self, provider: str) -> Cluster:
        self.cluster = self.options.connect(self.folder) or self._start_once(provider)
        self.cluster.diagnostics = self.test_diagnostics
        return self.cluster

    def close(self) -> None:
        if not self.is_main:
            return
        try:
            record = self._record()
            if "name" in record:
                self._stop(MADE_BY[record["provider"]](record["name"]))
        except CronproofError as error:
            clear_abandoned()
            print(f"cannot stop the cluster: {error}", file=sys.stderr)
        finally:
            self._cleanup.close()

    def begin(self, item: pytest.Item) -> None:
        self.test_diagnostics = self.diagnostics / re.sub(r"[^\w.-]+", "-", item.nodeid).strip("-")[-200:]
        if self.cluster:
            self.cluster.diagnostics = self.test_diagnostics

    def save_diagnostics(self, cluster: Cluster) -> None:
        (self.folder / "failed").touch()
        if not self.diagnostics.exists() or self.diagnostics.name == _DIAGNOSTICS:
            self.diagnostics.mkdir(parents=True, exist_ok=True)
            (self.diagnostics / ".gitignore").write_text("*\n")
        for opened in cluster.open_namespaces:
            opened.save_diagnostics(self.test_diagnostics / opened.name)

    def _stop(self, cluster: Cluster) -> None:
        try:
            if (self.folder / "failed").exists():
                cluster.save_node_logs(self.diagnostics / "cluster")
        finally:
            cluster.stop()

    def _start_once(self, provider: str) -> Cluster:
        with locked(self.folder / "cluster.lock"):
            if not (record := self._record()):
                try:
                    record = {"provider": provider, "name": MADE_BY[provider].start(owner=self.owner).name}
                except CronproofError as error:
                    record = {"error": str(error)}
                (self.folder / "cluster.json").write_text(json.dumps(record))
        if "error" in record:
            raise CronproofError(record["error"])
        return MADE_BY[provider](record["name"])

    def _record(self) -> dict[str, str]:
        file = self.folder / "cluster.json"
        return dict(json.loads(file.read_text())) if file.exists() else {}


_RUN = pytest.StashKey[_SharedCluster]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("cronproof-e2e", "cluster tests")
    for name, text in _OPTIONS.items():
        variable = f"CRONPROOF_E2E_{name.upper().replace('-', '_')}"
        group.addoption(f"--e2e-{name}", default=os.environ.get(variable), help=f"{text} [{variable}]")
    group.addoption(
        "--e2e-require",
        action="store_true",
        default=os.environ.get("CRONPROOF_E2E_REQUIRE", "") not in ("", "0", "false"),
        help="fail, instead of skipping, where no cluster can start [CRONPROOF_E2E_REQUIRE]",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "cluster: needs a Kubernetes cluster")
    config.addinivalue_line("markers", "provider(*names): is deselected on other cluster providers")
    config.addinivalue_line(
        "markers", "needs(*capabilities): is reported as not run on a cluster without them"
    )
    run = config.stash[_RUN] = _SharedCluster(config)
    config.add_cleanup(run.close)
    if run.options != ClusterOptions():
        try:
            _ = run.provider
        except CronproofError as error:
            raise pytest.UsageError(str(error)) from error


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    run = node.config.stash[_RUN]
    node.workerinput["cronproof_e2e"] = {"owner": run.owner, "folder": str(run.folder)}
    _interrupt_on_sigterm()


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> Generator[None]:
    for item in items:  # before `-m` selects
        if "cluster" in getattr(item, "fixturenames", ()) or any(
            map(item.get_closest_marker, ("provider", "needs"))
        ):
            item.add_marker("cluster")
    yield
    marked = {item: marker.args for item in items if (marker := item.get_closest_marker("provider"))}
    if marked and isinstance(provider := config.stash[_RUN].provider, str):
        others = [item for item, names in marked.items() if provider not in names]
        config.hook.pytest_deselected(items=others)
        items[:] = [item for item in items if item not in others]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    run = item.config.stash[_RUN]
    if item.get_closest_marker("cluster") and isinstance(run.provider, NoProvider):
        if run.required:
            pytest.fail(str(run.provider), pytrace=False)
        pytest.skip(str(run.provider))
    run.begin(item)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    run = item.config.stash[_RUN]
    if report.failed and run.cluster and item.get_closest_marker("cluster"):
        run.save_diagnostics(run.cluster)
        if run.test_diagnostics.exists():
            where = f"Events, logs and objects are in {run.test_diagnostics}"
            report.sections.append(("cluster diagnostics", where))
    return report


@pytest.fixture(scope="session")
def cluster(request: pytest.FixtureRequest) -> Cluster:
    """The run's one cluster."""
    run = request.config.stash[_RUN]
    if isinstance(run.provider, NoProvider):
        raise run.provider
    _interrupt_on_sigterm()
    try:
        return run.open(run.provider)
    except CronproofError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None


@pytest.fixture(autouse=True)
def _capabilities(request: pytest.FixtureRequest) -> None:
    for name in (name for marker in request.node.iter_markers("needs") for name in marker.args):
        if not getattr(found := request.getfixturevalue("cluster"), name):
            pytest.skip(f"not run: it needs {CAPABILITIES[name]}, which this {found.provider} cluster lacks")


@pytest.fixture
def namespace(cluster: Cluster, request: pytest.FixtureRequest) -> Iterator[Namespace]:
    """A namespace for this test alone, which enforces Pod Security `restricted`."""
    with cluster.namespace(request.node.name.removeprefix("test_")) as opened:
        yield opened


def _interrupt_on_sigterm() -> None:
    """CI stops a job with SIGTERM, which would otherwise end pytest without any teardown."""
    if (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
    ):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
