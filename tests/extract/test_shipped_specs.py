"""The specs in `specs/`, on the real pages that they are written for."""

import gzip
import html
import re
from decimal import Decimal
from pathlib import Path

import pytest

from pipeline.spec import load_spec
from tests.support.data import REPOSITORY, ROOT, cases
from tests.support.pages import Crawled

pytestmark = pytest.mark.disable_socket
MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")
STARS = ["One", "Two", "Three", "Four", "Five"]


def test_all_200_books_are_right():
    books, crawled = cases("books"), Crawled()
    for book in books:
        body = gzip.decompress((ROOT / "books" / book["file"]).read_bytes())
        crawled.add(f"/{book['file']}", body, level=1, final_url=book["expected"]["url"])
    rows = crawled.extract(load_spec(REPOSITORY, "books")).rows
    assert len(rows) == 200
    for row, book in zip(rows, books, strict=True):
        known = book["expected"]
        known |= {"price": Decimal(known["price"]), "rating": STARS.index(known["rating"]) + 1}
        assert row.valid
        assert {name: row.data[name] for name in known} == known


@pytest.mark.skipif(not MANUAL.exists(), reason="needs Debian's postgresql-doc-15")
def test_183_commands_have_their_whole_synopsis():
    crawled = Crawled()
    for file in MANUAL.glob("sql-*.html"):
        crawled.add(f"/{file.name}", file.read_bytes(), level=int(file.stem != "sql-commands"))
    rows = crawled.extract(load_spec(REPOSITORY, "postgres-commands")).rows
    assert [row.valid for row in rows] == [True] * 183
    assert rows[0].data["purpose"] == "abort the current transaction"
    for row in rows:
        source = (MANUAL / row.data["url"].rpartition("/")[2]).read_text("utf-8")
        synopsis = re.search(r"<h2>Synopsis</h2>(.*?)</div>", source, re.S)[1]
        assert row.data["synopsis"].split() == html.unescape(re.sub("<.*?>", "", synopsis)).split()
