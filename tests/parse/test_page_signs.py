"""What a page shows of itself: that it broke off, or that it is no page at all."""

import pytest

from pipeline.parse.document import read_document
from pipeline.parse.markup.endings import unclosed
from pipeline.parse.markup.not_found import says_not_found


@pytest.mark.parametrize(
    ("body", "left_open"),
    [
        ("<HTML lang=en><body><ul><li>One<li>Tw", {b"html", b"body", b"ul"}),
        ("<table><tr><td>One<b>Fatal error</b>", {b"table"}),
        ("<html><ul><li>One<html><body>Sorry</body></html>", {b"html", b"ul"}),
        ("<urlset xmlns='x'><url><loc>/a</loc></url>", {b"urlset"}),
        ("<html><body><ul><li>A careless list</body></html>", set()),
        ('{"items": []}', set()),
    ],
)
def test_a_page_that_broke_off_leaves_its_containers_open(body, left_open):
    assert unclosed(body.encode()) == left_open


@pytest.mark.parametrize(
    ("markup", "missing"),
    [
        ("<h1>Oops! Product not found.</h1>", True),
        ("<title>Seite nicht gefunden | Laden</title><h1>Laden</h1>", True),
        ("<title>Shop - Error 404</title>", True),
        ("<h1>404 Not Found</h1><p>This status code says that…", False),
        ("<h1>Page Not Found T-shirt</h1>", False),
        ("<h1>Mug</h1><template><h1>Page not found</h1></template>", False),
    ],
)
def test_only_a_whole_heading_says_that_a_page_was_not_found(markup, missing):
    assert says_not_found(read_document(markup.encode(), "text/html", "http://h/")) is missing
