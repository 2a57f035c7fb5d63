"""`winnow verify` against a site that moves on after the crawl."""

import json
from decimal import Decimal

from msgspec.structs import replace

from tests.media.gallery import Gallery
from tests.support.shop import Shop, table
from tests.support.site import Reply


def check(project, key, code=3):
    (row,) = project.ask("verify", "shop", "--key", key, code=code)["rows"]
    return row


def statuses(row):
    return {field["field"]: field["status"] for field in row["fields"]}


def test_it_finds_the_one_changed_price_and_leaves_only_its_fetches(site, project):
    shop = Shop(site, project)
    project.run("shop")
    assert "5 of 24 rows" in project.winnow("verify", "shop").out
    kept = ("out/shop.csv", "artifacts/shop/accepted.jsonl", "artifacts/shop/ledger.jsonl")
    before, runs = [project.read(name) for name in kept], project.runs
    old = table(project)["K-110"]["price"]
    shop.change(10, price=Decimal("77.70"))
    site.hits.clear()

    result = project.ask("verify", "shop", "--sample", 100, code=3)
    differences = [
        (row["key"], field["field"], str(field["old"]), str(field["new"]))
        for row in result["rows"]
        for field in row["fields"]
        if field["status"] != "same"
    ]
    assert differences == [("K-110", "price", old, "77.70")]
    assert (len(result["rows"]), result["requests"]) == (24, 3)
    assert [hit.status for hit in site.page_hits] == [200] * 3
    logged = project.sql("SELECT run_id, url FROM fetches ORDER BY id")[-3:]
    assert logged == [{"run_id": None, "url": site.url(path)} for path in site.paths]
    out = project.winnow("verify", "shop", "--key", "K-110", code=3).out
    assert f"price  changed    {old} -> 77.70" in out

    site.hits.clear()
    project.doit()
    assert (site.hits, project.runs) == ([], runs)
    assert [project.read(name) for name in kept] == before
    project.crawl("shop")
    assert [hit.status for hit in site.page_hits] == [304, 200, 304]
    assert table(project)["K-110"]["price"] == "77.70"


def test_a_row_that_moved_is_found_and_one_that_left_says_what_was_read(site, project):
    shop = Shop(site, project)
    project.run("shop")
    first, _, *rest = shop.products
    newcomers = [replace(first, sku=f"N-{n}") for n in range(3)]
    shop.stock([*newcomers, *rest, first])
    moved = check(project, "K-100", code=0)
    assert (moved["status"], moved["note"]) == ("same", f"it moved here from {site.url()}")
    assert len(site.paths) == 3 + 4
    gone = check(project, "K-101")
    assert {gone["status"], *statuses(gone).values()} == {"gone"}
    assert "not on 3 other listing pages; no further listing page is known" in gone["note"]


def test_the_search_is_bounded_and_says_so(site, project):
    shop = Shop(site, project, 8 * 14)
    project.run("shop")
    shop.stock(shop.products[1:])
    site.hits.clear()
    assert "may have moved to a page that was not read (3 known)" in check(project, "K-100")["note"]
    assert len(site.paths) == 11


DETAIL = """\
fetch: {{start: "{url}", follow: li a}}
extract:
  rows: li
  fields: {{name: a}}
  detail:
    fields: {{sku: h1, price: {{css: b, as: money}}}}
  key: {key}
"""


def shelf(site, project, key):
    site["/"] = "<li><a href=/a>A</a><li><a href=/b>B</a>"
    site["/a"] = Reply(status=301, headers={"Location": "/mug"})
    site["/mug"], site["/b"] = "<h1>M</h1><b>4.50</b>", "<h1>P</h1><b>9</b>"
    project.spec("shop", DETAIL.format(url=site.url(), key=key))
    project.run("shop")
    site.hits.clear()


def test_only_the_rows_own_detail_page_is_read_even_if_that_has_the_key(site, project):
    shelf(site, project, "sku")
    site["/mug"] = "<h1>M</h1><b>Call us</b>"
    price = check(project, "M")["fields"][-1]
    assert (price["status"], price["new"], bool(price["error"])) == ("changed", "Call us", True)
    assert site.paths == ["/", "/a", "/mug"]
    site["/mug"] = Reply(status=501)
    assert check(project, "M", code=1)["status"] == "unchecked"


def test_a_detail_page_that_moved_left_or_failed(site, project):
    shelf(site, project, "name")
    site["/"], site["/c"] = "<li><a href=/c>A</a><li><a href=/b>B</a>", "<h1>M</h1><b>5</b>"
    assert statuses(check(project, "A")) == {"name": "same", "sku": "same", "price": "changed"}
    del site["/b"]
    assert statuses(check(project, "B")) == {"name": "same", "sku": "gone", "price": "gone"}
    site["/b"] = Reply(status=501)
    failed = check(project, "B", code=1)
    assert statuses(failed) == {"name": "same", "sku": "unchecked", "price": "unchecked"}
    assert "HTTP 501" in failed["note"]


def test_rows_of_a_paged_api_are_followed_to_a_page_that_is_new(site, project):
    def serve(*pages):
        for number, ids in enumerate((*pages, ()), 1):
            body = json.dumps({"items": [{"id": n, "price": 1.5 * n} for n in ids]})
            site[f"/api?page={number}"] = Reply(body, type="application/json")

    serve((1, 2), (3, 4))
    project.spec(
        "shop",
        f"""
        fetch: {{start: "{site.url("/api")}", paging: {{param: page, items: items}}}}
        extract: {{rows: {{json: items}}, fields: {{id: id, price: price}}, key: id}}
        """,
    )
    project.run("shop")
    serve((9, 1), (2, 3), (4,))
    assert check(project, "4", code=0)["url"] == site.url("/api?page=3")


def test_a_page_that_is_one_row_is_gone_with_its_404_and_the_crawl_still_sees_that(site, project):
    site["/a"], site["/b"] = "<h1>A</h1>", "<h1>B</h1>"
    urls = [site.url("/a"), site.url("/b")]
    project.spec("shop", f"fetch: {{start: {urls}}}\nextract: {{fields: {{name: h1}}}}")
    project.run("shop")
    del site["/a"]
    assert check(project, urls[0])["note"] == "its page answers HTTP 404"
    project.crawl("shop", code=None)
    settled = "SELECT status FROM responses JOIN latest_responses ON id = settled_id"
    assert [row["status"] for row in project.sql(settled)].count(404) == 2  # and robots.txt


def test_a_new_link_to_a_file_is_shown_and_not_downloaded(site, project):
    gallery = Gallery(site, project)
    project.run("shop")
    gallery.show(["/0.png", "/1.png", "/new.png"])
    site.hits.clear()
    rows = project.ask("verify", "shop", code=3)["rows"]
    assert [row["status"] for row in rows] == ["same", "same", "changed"]
    assert (rows[2]["fields"][1]["new"], site.paths) == (site.url("/new.png"), ["/"])


def test_a_host_that_refused_us_is_not_contacted(site, project):
    Shop(site, project, detail=True, size=4)
    project.run("shop")
    listing = site.routes["/"]
    for path in list(site.routes):
        site[path] = Reply(status=403)
    for advice in ("refused the last crawl", "winnow unblock"):
        project.crawl("shop", code="fail")
        site.hits.clear()
        assert advice in project.winnow("verify", "shop", code=1).out
        assert site.hits == []
        site["/"] = listing


def test_an_unknown_key_or_an_empty_table_is_an_error_before_any_request(site, project):
    Shop(site, project, 4)
    assert "no delivered row" in project.winnow("verify", "shop", code=1).err
    project.run("shop")
    site.hits.clear()
    assert "'K-9'" in project.winnow("verify", "shop", "--key", "K-9", code=1).err
    assert site.hits == []


def test_it_takes_the_crawls_way_to_a_page_whose_address_does_not_last(site, project):
    Shop(site, project)
    listing = site.routes["/"]
    site["/"], site["/monday"] = Reply(status=302, headers={"Location": "/monday"}), listing
    project.run("shop")
    assert check(project, "K-100", code=0)["note"] is None
    del site["/monday"]
    site["/"], site["/tuesday"] = Reply(status=302, headers={"Location": "/tuesday"}), listing
    assert check(project, "K-100", code=0)["url"] == site.url("/tuesday")
