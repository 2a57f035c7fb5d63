import pytest

from tests.compare.shops import Market


@pytest.fixture
def market(project, site):
    return Market(project, site)
