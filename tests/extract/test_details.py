import pytest

from tests.support.pages import SITE, Crawled, spec_of

pytestmark = pytest.mark.disable_socket
EXTRACT = "{rows: li, key: name, fields: {name: b}, detail: {fields: {ean: h1}}}"
LIST = "<ul><li><a href=/a><b>A</b></a></li></ul>"


def with_details(listing, **page):
    crawled = Crawled().add("/", listing, **page)
    return crawled.add("/b", "<h1>2</h1>", level=1).add("/a", "<h1>1</h1>", level=1)


def joined(crawled, follow, extract=EXTRACT):
    rows = crawled.extract(spec_of(extract, follow=follow)).rows
    assert all(row.valid for row in rows)
    return [tuple(row.data.values()) for row in rows]


@pytest.mark.parametrize(
    "follow",
    ["a.go", "'main ul > li a.go'", "'main .go::attr(href)'", "{xpath: '//main//a[@class]/@href'}"],
)
def test_each_row_gets_the_page_that_its_own_link_leads_to(follow):
    listing = """<main><ul><li><a href=/b>ad</a><a class=go href="/x/../a#top"><b>A</b></a>
        <li><b>None</b><li><a class=go href=#>top</a><a class=go href=/%62><b>B</b></a></ul>"""
    assert joined(with_details(listing), follow) == [("A", "1"), ("None", None), ("B", "2")]


@pytest.mark.parametrize("rows", ["a", "b"])
def test_a_row_may_be_its_link_or_lie_within_it(rows):
    crawled = with_details("<a href=/a><b>A</b></a><a href=/b><b>B</b></a>")
    assert joined(crawled, "a", EXTRACT.replace("li", rows)) == [("A", "1"), ("B", "2")]


def test_json_rows_are_joined_too():
    body = """{"r": [{"ad": "/x", "b": "A", "to": {"u": "/a"}}, {"b": "N"},
        {"b": "B", "to": {"u": "b"}}]}"""
    crawled = with_details(body, type="application/json")
    rows = joined(crawled, "'r[].to.u'", EXTRACT.replace("li", "r"))
    assert rows == [("A", "1"), ("N", None), ("B", "2")]


@pytest.mark.parametrize(
    ("wrap", "rows", "follow"),
    [
        ("{}", "{json: 'g[].r[]'}", """{json: "g[].r[].join('', ['/', id])"}"""),
        ("{}", "{json: 'g[].r[]'}", "{json: 'g[].r[].id'}"),
        ("{}", "{json: 'g[].r[].{b: b, id: id}'}", "{json: 'g[].r[].id'}"),
        (
            "<script>x = {};</script>",
            "{css: script, json: 'g[].r[]'}",
            "{css: script, json: 'g[].r[].id'}",
        ),
    ],
)
def test_a_json_row_never_takes_a_link_that_it_only_mentions(wrap, rows, follow):
    body = """{"g": [{"r": [{"like": "b", "b": "A", "id": "a"}]},
        {"r": [{"like": "a", "b": "B", "id": "b"}]}]}"""
    crawled = with_details(wrap.format(body))
    assert joined(crawled, follow, EXTRACT.replace("li", rows)) == [("A", "1"), ("B", "2")]


@pytest.mark.parametrize("follow", ["{css: script, json: 'itemListElement[].url'}", "a"])
def test_schema_org_rows_are_joined_too(follow):
    listing = """<script type="application/ld+json">{"@type": "ItemList", "itemListElement": [
        {"@type": "Product", "b": "A", "url": "/a"}, {"@type": "Product", "b": "B", "url": "/b"}]}
        </script><a href=/b></a><a href=/a></a>"""
    extract = EXTRACT.replace("li", "{item: Product}")
    assert joined(with_details(listing), follow, extract) == [("A", "1"), ("B", "2")]


def test_a_link_that_the_crawl_passed_over_gives_way_to_one_that_it_followed():
    listing = "<li><a href='http://[/'></a><a href=/brand></a><a href=/a><b>A</b></a></li>"
    assert joined(with_details(listing), "a") == [("A", "1")]


def test_a_malformed_link_is_not_the_same_as_none():
    crawled = Crawled().add("/", LIST.replace("/a>", "http://[oops/>", 1))
    assert crawled.extract(spec_of(EXTRACT, follow="a")).rows[0].pending


def test_a_row_carries_the_evidence_of_both_pages_through_a_redirect():
    crawled = Crawled().add("/", LIST).add("/a", "<h1>1</h1>", level=1, final_url=SITE + "/new")
    (row,) = crawled.extract(spec_of(EXTRACT, follow="a")).rows
    assert (row.url, row.snapshot) == (SITE + "/", crawled.pages[0].snapshot)
    assert (row.detail.url, row.detail.snapshot) == (SITE + "/new", crawled.pages[1].snapshot)


def test_rows_come_from_the_level_above_the_last():
    crawled = Crawled().add("/", "<li><b>Top</b></li>").add("/c", LIST, level=1)
    assert joined(crawled.add("/a", "<h1>1</h1>", level=2), "[a, a]") == [("A", "1")]


def test_only_a_page_that_is_gone_gives_null_details():
    crawled = Crawled().add("/", LIST).add("/a", level=1, outcome="gone")
    assert joined(crawled, "a") == [("A", None)]


@pytest.mark.parametrize(
    ("page", "why"),
    [
        ({"path": "/a", "outcome": "failed", "reason": "HTTP 500"}, "failed: HTTP 500"),
        ({"path": "/a", "outcome": "forbidden"}, "robots.txt"),
        ({"path": "/a", "outcome": "unreached"}, "not reached"),
        ({"path": "/a", "outcome": "skipped"}, "not requested"),
        ({"path": "/a", "body": b"%PDF-1.7"}, "binary"),
        ({"path": "/a", "body": "<div id=app></div><script src=a></script>"}, "script shell"),
        ({"path": "/other", "body": "<h1>1</h1>"}, "not in this crawl"),
    ],
)
def test_a_row_whose_detail_page_was_not_read_is_pending(page, why):
    result = Crawled().add("/", LIST).add(**page, level=1).extract(spec_of(EXTRACT, follow="a"))
    (row,) = result.rows
    (error,) = row.errors
    assert (row.key, row.pending, row.valid, error.raw) == ("A", True, False, SITE + "/a")
    assert why in error.message
    assert len(result.unreadable) == ("cannot be read" in error.message)


def test_a_pending_row_never_takes_half_a_key():
    spec = spec_of(EXTRACT.replace("key: name", "key: [name, ean]"), follow="a")
    assert Crawled().add("/", LIST).extract(spec).rows[0].key is None


def test_a_row_that_was_read_in_full_replaces_its_pending_twin():
    assert joined(with_details(LIST.replace("/a>", "/lost>") + LIST), "a") == [("A", "1")]
