import pytest

from jobs.testbed.local import Process, local_servers
from jobs.testbed.world import World


@pytest.fixture(scope="session")
def servers():
    with local_servers() as started:
        yield started


@pytest.fixture
def world(servers):
    made = World(servers)
    yield made
    made.close()


@pytest.fixture
def start(world):
    """Start a job for the slot at this hour of 2025-03-01, in pages of 10."""
    processes = []

    def start(job, hour=0, **env):
        defaults = {"CRONJOB_SLOT": f"2025-03-01T{hour:02}:00:00Z", "PAGE_SIZE": "10"}
        processes.append(Process(job, {**world.env(), **defaults, "CALL_TIMEOUT_SECONDS": "120", **env}))
        return processes[-1]

    yield start
    for process in processes:
        print(process.text())
        process.close()


@pytest.fixture
def run(start):
    def run(job, hour=0, exit_code=0, **env):
        process = start(job, hour, **env)
        assert process.wait() == exit_code
        return process

    return run
