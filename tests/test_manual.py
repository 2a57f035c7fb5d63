"""The manual is up to date, its links lead somewhere, and its tutorial works as printed."""

import re
import shlex
from pathlib import Path

import pytest

from tests import manual
from tests.support.data import REPOSITORY
from tests.support.process import wait_until

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]


def test_what_is_generated_is_up_to_date():
    stale = [file.name for file in manual.stale()]
    assert not stale, "renew these with `python -m tests.manual`"


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", prose(target).lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], name


def test_the_readme_leads_to_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name}" not in prose(PAGES[0])] == []


class Newcomer:
    """Types the tutorial's commands, with a home of their own and the shop on any free port."""

    def __init__(self, project):
        self.project = project
        self.home = str(project.root)
        self.shop = None
        self.port = "0"
        self.failed = []

    def localised(self, text):
        return text.replace("8700", self.port).replace("~", shlex.quote(self.home))

    def type(self, command):
        """Gives what it printed."""
        argv = shlex.split(self.localised(command))
        if argv[0] == "cd":
            self.project.root = Path(argv[1])
            return ""
        if argv[:2] == ["winnow", "shop"]:
            self.close_shop()
            self.shop = self.project.start(*argv)
            wait_until(lambda: "Ctrl-C" in self.shop.out or not self.shop.alive)
            self.port = re.search(r":(\d+)/", self.shop.out)[1]
            return self.shop.out
        result = self.project.start(*argv).wait()
        if result.code:
            self.failed.append(command)
        return result.text

    def close_shop(self):
        if self.shop:
            self.shop.kill()


@pytest.fixture
def newcomer(project):
    newcomer = Newcomer(project)
    yield newcomer
    newcomer.close_shop()


def test_the_tutorial_works_as_printed(newcomer, project):
    """The `sh` block, which installs Winnow, is left out."""
    tutorial = (REPOSITORY / "docs" / "tutorial.md").read_text("utf-8")
    for language, block in re.findall(r"(?ms)^```(yaml|cron|console)\n(.*?)^```", tutorial):
        if language == "yaml":
            project.write(block.split()[1], newcomer.localised(block))
        elif language == "cron":
            newcomer.type(re.search(r"/bin/(doit .*) >", block)[1])
        else:
            for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", block):
                printed = newcomer.type(command)
                for line in shown.splitlines():
                    assert newcomer.localised(line) in printed, command

    assert newcomer.failed == ["doit run spec:shop refresh=1", "winnow status"]
    assert [run["state"] for run in project.runs] == ["succeeded", "quarantined", "succeeded"]
    assert len(project.csv("out/shop.csv")) == 24
    assert "cookie" not in project.read("out/shop.csv")
