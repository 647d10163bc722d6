import pytest

from tests.support.topology import running_topology


@pytest.fixture(scope="module")
def topology():
    with running_topology() as topology:
        yield topology
