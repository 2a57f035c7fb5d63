import textwrap
from dataclasses import dataclass

import pytest

from pipeline.fetch.crawl import crawl
from pipeline.model.clock import Clock
from pipeline.model.crawl import CrawlResult
from pipeline.model.settings import Settings
from pipeline.spec import parse_spec
from pipeline.store.workspace import Workspace


class FakeClock(Clock):
    """Time passes only by sleeping."""

    def __init__(self):
        self.time = 1_800_000_000.0

    def now(self):
        return self.time

    def sleep(self, seconds):
        self.time += seconds


@dataclass
class Crawled:
    pages: list
    result: CrawlResult
    base: str

    @property
    def outcomes(self):
        return {page.url.removeprefix(self.base): page.outcome for page in self.pages}

    def page(self, path):
        return next(page for page in self.pages if page.url.removeprefix(self.base) == path)


class Crawler:
    """Crawls `site` in this process. In a `fetch` section, `@` stands for the site's address."""

    def __init__(self, root, site):
        self.root, self.site, self.clock = root, site, FakeClock()
        self.run_id = 0
        self.workspace = None
        self.configure()

    def configure(self, **settings):
        if self.workspace:
            self.workspace.close()
        defaults = {
            "user_agent": "winnow-tests/1.0 (+https://example.org/contact)",
            "default_rate_per_second": 1e6,
        }
        self.workspace = Workspace(self.root, Settings(**defaults | settings), self.clock)

    def spec(self, fetch, extract="{fields: {name: h1}, key: name}", name="shop", more=""):
        fetch = textwrap.indent(fetch.replace("@", self.site.url("")).replace("; ", "\n"), "  ")
        return parse_spec(name, f"fetch:\n{fetch}\nextract: {extract}\n{more}")

    def __call__(self, fetch, resume=(), on_progress=lambda progress: None, **parts):
        spec = self.spec(fetch, **parts)
        self.run_id += 1
        self.site.hits.clear()
        found = crawl(self.workspace, spec, self.run_id, spec.fetch.start, on_progress, resume)
        return Crawled(*found, self.site.url(""))

    def listing(self, path, details, next_page=None):
        links = "".join(f'<li><a class="d" href="{d}">{d}</a></li>' for d in details)
        more = f'<a rel="next" href="{next_page}">next</a>' if next_page else ""
        self.site[path] = f"<ul>{links}</ul>{more}"
        for detail in details:
            self.site.routes.setdefault(detail, f"<h1>{detail}</h1>")

    def request_times(self):
        sql = "SELECT requested_ms FROM fetch_log ORDER BY id"
        return [ms / 1000 for (ms,) in self.workspace.db.execute(sql)]


@pytest.fixture
def crawler(tmp_path, site):
    made = Crawler(tmp_path, site)
    yield made
    made.workspace.close()
