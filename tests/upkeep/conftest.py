import threading

import pytest

from tests.support.project import Project
from tests.support.site import Site


@pytest.fixture
def fresh(tmp_path):
    """A second workspace, with no spec and no run."""
    return Project(tmp_path / "fresh")


@pytest.fixture
def pager(project):
    """The service that NOTIFY_URL names."""
    with Site() as served:
        served["/hook/s3cr3t-token"] = "ok"
        with (project.root / ".env").open("a") as env:
            env.write(f"NOTIFY_URL=json://{served.host}/hook/s3cr3t-token\n")
        yield served


@pytest.fixture
def hang(site):
    """Makes one path hang. Gives the events that a request has come, and that lets it go."""
    arrived, release = threading.Event(), threading.Event()

    def hold(path):
        page = site.routes[path]

        def answer(request):
            arrived.set()
            return page if release.wait(60) else None

        site[path] = answer
        return arrived, release

    yield hold
    release.set()
