"""Specs and crawls in memory, for tests of pure extraction."""

import hashlib
import textwrap

from pipeline.extract import extract_rows, problems
from pipeline.model.crawl import Page
from pipeline.spec import parse_spec

SITE = "http://127.0.0.1"


def spec_of(extract, **fetch):
    """A spec from the YAML of its `extract` section."""
    keys = "".join(f", {key}: {value}" for key, value in fetch.items())
    section = textwrap.indent(textwrap.dedent(extract).strip("\n"), "  ")
    return parse_spec("shop", f"fetch: {{start: '{SITE}/'{keys}}}\nextract:\n{section}\n")


class Crawled:
    def __init__(self):
        self.pages = []
        self.bodies = {}

    def add(self, path, body=None, *, level=0, outcome="ok", type="text/html", **more):
        snapshot = None
        if body is not None:
            body = body.encode() if isinstance(body, str) else body
            snapshot = hashlib.sha256(body).hexdigest()
            self.bodies[snapshot] = body
        self.pages.append(Page(SITE + path, level, outcome, snapshot, type, **more))
        return self

    def extract(self, spec):
        assert problems(spec) == []
        return extract_rows(spec, self.pages, self.bodies.__getitem__)


def rows_of(extract, body, **page):
    """The rows of one page, which must be readable."""
    result = Crawled().add("/", body, **page).extract(spec_of(extract))
    assert result.unreadable == []
    return result.rows


def values_of(extract, body, **page):
    """The values of one page's rows, which must be valid."""
    rows = rows_of(extract, body, **page)
    assert [error for row in rows for error in row.errors] == []
    return [tuple(row.data.values()) for row in rows]
