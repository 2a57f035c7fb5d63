import pytest

from tests.deliver.depot import Depot
from tests.deliver.targets import make_target
from tests.support.postgres import Postgres


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def target_for(request, project):
    def make(kind, mode="upsert"):
        fixture = request.getfixturevalue
        return make_target(
            kind, mode, project.root, lambda: fixture("site"), lambda: fixture("postgres")
        )

    return make


@pytest.fixture
def depot_for(project, target_for):
    depots = []

    def make(kind, mode="upsert", *, name="mugs", target=None, project=project):
        depots.append(Depot(project, target or target_for(kind, mode), mode, name))
        return depots[-1]

    yield make
    for depot in depots:
        depot.workspace.close()
