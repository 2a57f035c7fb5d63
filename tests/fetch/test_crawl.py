import gzip
import json

import pytest

from pipeline.fetch.sitemap import MAX_SITEMAP_BYTES, MAX_SITEMAP_URLS, read_sitemap
from pipeline.model.errors import PageError
from pipeline.store.crawl import fetches
from tests.support.site import Reply

BOTH = "start: @/; next: a[rel=next]; follow: a.d"
WITH_DETAIL = "{rows: li, fields: {name: a}, detail: {fields: {title: h1}}, key: name}"


def moved(to):
    return Reply(status=301, headers={"Location": to})


def api(items, **more):
    return Reply(json.dumps({"items": items, **more}), type="application/json")


def urlset(urls, root="urlset", entry="url"):
    return (
        f"<{root}>{''.join(f'<{entry}><loc>{u}</loc></{entry}>' for u in urls)}</{root}>".encode()
    )


def shop(crawler, listings, each):
    for n in range(listings):
        following = f"/p{n + 1}" if n + 1 < listings else None
        crawler.listing(f"/p{n}" if n else "/", [f"/d{n}-{i}" for i in range(each)], following)


def test_an_unchanged_site_gives_the_same_manifest_for_304s_and_stores_nothing(crawler, site):
    shop(crawler, 2, 2)
    first = crawler(BOTH)
    assert list(first.outcomes) == ["/", "/d0-0", "/d0-1", "/p1", "/d1-0", "/d1-1"]
    workspace, sizes = crawler.workspace, set()
    for _ in range(2):
        crawler.clock.time += 60
        again = crawler(BOTH)
        assert (again.pages, again.result.pages_from_cache) == (first.pages, 6)
        assert [hit.status for hit in site.hits] == [304] * 6
        responses = workspace.db.value("SELECT count(*) FROM responses")
        sizes.add((responses, len(list(workspace.snapshots))))
    assert sizes == {(13, 7)}
    assert all(line.from_cache for line in fetches.of_run(workspace.db, 3))


def test_first_seen_moves_only_when_the_bytes_do(crawler, site):
    seen = []
    for answer in (Reply("a"), Reply(status=400), Reply("a", etag=False), Reply("b"), Reply("a")):
        site["/"] = answer
        crawler.clock.time += 60
        seen.append(crawler("start: @/").pages[0].first_seen)
    assert seen[0] == seen[2] < seen[3] < seen[4]


def test_validators_are_echoed_byte_for_byte(crawler, site):
    sent = {"ETag": '"caf\xe9"', "Last-Modified": "Tue, 01 Dec 2026 10:00:00 GMT"}
    site["/"] = Reply("a", etag=False, headers=sent)
    crawler("start: @/")
    crawler("start: @/")
    headers = site.hits[0].headers
    assert [headers["If-None-Match"], headers["If-Modified-Since"]] == list(sent.values())


@pytest.mark.parametrize("harm", [lambda p: p.unlink(), lambda p: p.write_bytes(b"rot")])
def test_a_damaged_snapshot_is_fetched_anew(crawler, site, harm):
    site["/"] = "<h1>a</h1>"
    snapshot = crawler("start: @/").pages[0].snapshot
    harm(crawler.workspace.snapshots.path(snapshot))
    crawler("start: @/", resume=[1])
    assert [hit.status for hit in site.hits] == [200]
    assert crawler.workspace.snapshots.get(snapshot) == b"<h1>a</h1>"


def test_a_page_is_fetched_once_however_it_is_spelt_or_reached(crawler, site):
    crawler.listing("/", ["/old", "/older", "/a", "/a#top", "/%61", "/a?utm_source=x", "/"])
    site["/old"] = site["/older"] = moved("/a")
    crawled = crawler(BOTH)
    assert site.paths == ["/", "/old", "/a", "/older"]
    assert [p.level for p in crawled.pages if p.url == site.url("/")] == [0, 1]
    assert crawled.page("/older").final_url == site.url("/a")
    assert fetches.stored_page(crawler.workspace.db, site.url("/old")).address == site.url("/a")


@pytest.mark.parametrize("href", ["http://[oops/", "mailto:a@b.example", "http://u:secret@HOST/x"])
def test_a_link_that_cannot_be_requested_is_skipped(crawler, site, href):
    crawler.listing("/", ["/one", href.replace("HOST", site.host), "/two"])
    crawled = crawler(BOTH)
    assert [page.outcome for page in crawled.pages] == ["ok", "ok", "skipped", "ok"]
    assert (site.paths, crawled.result.gaps) == (["/", "/one", "/two"], ())
    assert "secret" not in repr(crawled.pages)


@pytest.mark.parametrize(
    ("href", "lost"),
    [
        ("/missing", True),
        ("http://[oops/", True),
        ("http://127.0.0.1:1/", True),
        ("javascript:void(0)", False),
        ("#", False),
    ],
)
def test_a_lost_next_link_is_a_gap_but_no_failure(crawler, href, lost):
    crawler.listing("/", ["/a"], href)
    result = crawler(BOTH).result
    assert (bool(result.gaps), result.failure) == (lost, None)


@pytest.mark.parametrize(
    ("status", "bad", "incomplete", "failed"),
    [(404, 10, False, False), (500, 2, True, False), (500, 3, True, True)],
)
def test_over_a_tenth_of_failed_pages_fails_the_crawl(
    crawler, site, status, bad, incomplete, failed
):
    shop(crawler, 1, 19)
    site.routes |= {f"/d0-{n}": Reply(status=status) for n in range(bad)}
    result = crawler(BOTH).result
    assert (bool(result.gaps), bool(result.failure)) == (incomplete, failed)


def test_a_chain_of_one_page_under_ever_longer_names_ends(crawler, site):
    site.routes |= {"/" + "more/" * n: '<a rel="next" href="more/">on</a>' for n in range(9)}
    assert crawler(BOTH).result.notes
    assert site.paths == ["/", "/more/"]


@pytest.mark.parametrize(
    ("extract", "followed"),
    [("{rows: li, fields: {name: a}, key: name}", True), (WITH_DETAIL, False)],
)
def test_next_is_followed_on_the_last_level_only_if_that_lists_rows(
    crawler, site, extract, followed
):
    crawler.listing("/a", [], "/b")
    crawler.listing("/", ["/a"])
    crawler(BOTH, extract=extract)
    assert ("/b" in site.paths) is followed


def test_match_picks_links_without_stopping_the_paging(crawler, site):
    shop(crawler, 2, 2)
    crawler(BOTH + "; match: '-1$'")
    assert site.paths == ["/", "/d0-1", "/p1", "/d1-1"]


@pytest.mark.parametrize("end", [api([]), api([1, 2], at="now"), Reply(status=404)])
def test_counted_paging_ends_by_itself(crawler, site, end):
    for offset, answer in zip((0, 2, 4), (api([1, 2]), api([3]), end), strict=True):
        site[f"/?q=a+b&o={offset}"] = answer
    crawled = crawler("start: @/?q=a+b; paging: {param: o, from: 0, step: 2, items: items}")
    assert [page.outcome == "ok" for page in crawled.pages] == [True, True, False]
    assert crawled.result.gaps == ()


@pytest.mark.parametrize("last", [None, "", "a+/="])
def test_a_cursor_ends_when_it_is_empty_or_comes_again(crawler, site, last):
    site["/"], site["/?after=a%2B%2F%3D"] = api([1], next="a+/="), api([2], next=last)
    crawled = crawler("start: @/; paging: {param: after, cursor: next}")
    assert [page.outcome for page in crawled.pages] == ["ok", "ok"]


def test_the_link_header_still_leads_on_after_a_304(crawler, site):
    link = '</0>; rel="prev"; title="a, b", </2?a=1,2>; rel="last next"'
    site["/"] = [Reply("[1]", headers={"Link": link}), "[1]"]
    site["/2?a=1,2"] = "[2]"
    for _ in range(2):
        crawler("start: @/; paging: link")
        assert site.paths == ["/", "/2?a=1,2"]


def test_sitemaps_are_read_whatever_their_packing(crawler, site):
    site["/robots.txt"] = f"Sitemap: {site.url('/index.xml')}"
    children = ["/a.xml.gz", "/b.xml.gz", "/c.xml.gz", "/d.txt", "/lost.xml"]
    site["/index.xml"] = urlset(map(site.url, [*children, "/index.xml"]), "sitemapindex", "sitemap")
    packed = gzip.compress(urlset([site.url("/p/a")]))
    site["/a.xml.gz"] = Reply(packed, headers={"Content-Encoding": "gzip"})
    site["/b.xml.gz"] = urlset([site.url("/p/b?x=1&y=2"), site.url("/about")])
    site["/c.xml.gz"] = gzip.compress(urlset([site.url("/p/c")]))
    site["/d.txt"] = f"\ufeff{site.url('/p/d')}\r\n\r\n"
    site["/p/a"] = "<h1>a</h1>"
    result = crawler("sitemap: @/; match: /p/").result
    assert [p for p in site.paths if p not in children][1:] == [
        "/p/a",
        "/p/b?x=1&y=2",
        "/p/c",
        "/p/d",
    ]
    assert result.failure is None
    assert ["lost.xml" in gap for gap in result.gaps] == [True]


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        (b"<html><body>Sorry", "not a sitemap"),
        (b"Sorry", "not a sitemap"),
        (b"<urlset><url><loc>http://a/</loc>", "not well-formed"),
        (b'<!DOCTYPE u [<!ENTITY a "b">]><urlset/>', "entities"),
        (gzip.compress(b"<urlset/>")[:-4], "cut short"),
        (gzip.compress(b" " * (MAX_SITEMAP_BYTES + 1), 1), "50 MB"),
    ],
    ids=range(6),
)
def test_a_broken_sitemap_is_never_half_read(body, problem):
    with pytest.raises(PageError, match=problem):
        read_sitemap(body)


def test_a_sitemap_past_the_protocols_count_says_so():
    sitemap = read_sitemap(urlset(range(MAX_SITEMAP_URLS + 5)))
    assert (len(sitemap.urls), sitemap.overfull) == (MAX_SITEMAP_URLS, True)


@pytest.mark.parametrize(
    ("limits", "settings", "ceiling"),
    [
        ("; limits: {requests: 3}", {}, "requests"),
        ("", {"run_max_bytes": 100}, "bytes"),
        ("; rate: 0.01; limits: {time: 1m}", {}, "time"),
        ("", {"host_daily_requests": 4}, "host_budget"),
        ("; limits: {requests: 6}", {}, None),
    ],
)
def test_a_ceiling_stops_the_crawl_under_its_name(crawler, limits, settings, ceiling):
    crawler.configure(**settings)
    shop(crawler, 1, 5)
    crawled = crawler(BOTH + limits)
    assert crawled.result.truncated == ceiling
    assert bool(crawled.result.gaps) is ("unreached" in crawled.outcomes.values()) is bool(ceiling)


def test_the_daily_budget_is_shared_by_specs_and_comes_back(crawler, site):
    crawler.configure(host_daily_requests=2)
    site["/"] = "<h1>a</h1>"
    crawler("start: @/")
    assert (crawler("start: @/", name="other").result.truncated, site.hits) == ("host_budget", [])
    crawler.clock.time += 86400
    assert crawler("start: @/", name="other").result.truncated is None


@pytest.mark.parametrize(("listings", "each"), [(12, 0), (1, 11), (3, 3)])
def test_a_site_larger_than_the_ceiling_is_covered_in_turn(crawler, site, listings, each):
    shop(crawler, listings, each)
    for _ in range(2):
        covered = []
        for _ in range(3):
            crawler(BOTH + "; limits: {requests: 4}", name="other")
            crawled = crawler(BOTH + "; limits: {requests: 4}", extract=WITH_DETAIL)
            covered += site.paths
            read = {page.url for page in crawled.pages if page.outcome == "ok"}
            assert (crawled.result.truncated, crawled.result.failure) == ("requests", None)
            assert read >= set(map(site.url, site.paths))
            assert all(p.parent in read for p in crawled.pages if p.level and p.url in read)
        assert sorted(covered) == sorted(site.routes)
    whole = crawler(BOTH)
    assert (whole.result.gaps, whole.pages) == ((), crawler(BOTH).pages)


def test_a_resumed_crawl_asks_for_no_stored_page(crawler, site):
    def interrupt(progress):
        if progress.done == 3:
            raise KeyboardInterrupt

    shop(crawler, 2, 2)
    with pytest.raises(KeyboardInterrupt):
        crawler(BOTH, on_progress=interrupt)
    crawled = crawler(BOTH, resume=[1])
    assert site.paths == ["/p1", "/d1-0", "/d1-1"]
    assert list(crawled.outcomes.values()) == ["ok"] * 6
