import pytest

from tests.support.project import Project
from tests.support.site import Site


@pytest.fixture
def site():
    with Site() as served:
        yield served


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "workspace")
