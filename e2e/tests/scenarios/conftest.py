from contextlib import closing

import pytest

from jobs.testbed.release import Release
from jobs.testbed.stack import deploy_stack
from jobs.testbed.world import World


@pytest.fixture(scope="session")
def stack(cluster):
    with cluster.namespace("stack") as namespace, deploy_stack(namespace) as deployed:
        yield deployed


@pytest.fixture
def world(stack):
    with closing(World(stack.local)) as made:
        yield made


@pytest.fixture
def release(stack, world, namespace):
    made = Release(namespace, stack, world)
    yield made
    made.let_pods_go()
