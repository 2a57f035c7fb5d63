import os
import re
import shutil
from contextlib import ExitStack, contextmanager

import pytest

from pipeline.web.app import create_app
from tests.report.market import inflate, open_market
from tests.support.process import wait_until
from tests.support.project import Project
from tests.support.site import Site


@pytest.fixture(scope="session")
def held(tmp_path_factory):
    """A workspace whose run 2 is quarantined. The tests share it, so none may change it."""
    project = Project(tmp_path_factory.mktemp("held"))
    with Site() as site:
        open_market(project, site)
        inflate(project, site)
    return project


@pytest.fixture
def client_of():
    return lambda project: create_app(project.root).test_client()


@pytest.fixture
def serve():
    """Starts `winnow serve` on a project, and gives its address."""
    with ExitStack() as stack:
        yield lambda project: stack.enter_context(_serving(project))


@pytest.fixture
def unlocked(page):
    """Starts `winnow serve` on a project, and opens the link with the token. Gives its address."""

    def start(project):
        link = stack.enter_context(_serving(project, r"\S+token=\S+"))
        page.goto(link)
        return link.partition("/new")[0]

    with ExitStack() as stack:
        yield start


@pytest.fixture(scope="module")
def held_address(held):
    with _serving(held) as address:
        yield address


@contextmanager
def _serving(project, link=r"http://127\.0\.0\.1:\d+"):
    process = project.start("winnow", "serve", "--port", "0")
    try:
        wait_until(lambda: "Ctrl+C" in process.out or not process.alive)
        yield re.search(link, process.out)[0]
    finally:
        said = process.kill().text
        assert "Traceback" not in said, said


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    from pipeline.fetch.render.chromium import FLAGS

    # As cut off as the crawler's, but for the tests' own servers. A flag's last value counts.
    flags = (
        *FLAGS,
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--proxy-bypass-list=<-loopback>;127.0.0.1",
    )
    chromium = shutil.which("chromium")
    if chromium is None:
        assert not os.environ.get("CI"), "chromium is not on PATH"
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags).new_context()


@pytest.fixture
def page(browser):
    """A tab in which any dialog fails the test."""
    dialogs = []
    with browser.new_page() as tab:
        tab.on("dialog", lambda dialog: (dialogs.append(dialog.message), dialog.dismiss()))
        yield tab
    assert not dialogs
