"""`<meta http-equiv=refresh>` as a redirect."""

import pytest

from tests.support.site import Reply, Site


def refreshing(content, wrap="{}"):
    meta = f'<meta http-equiv="Refresh" content="{content}">'
    return f"<title>Redirecting</title>{wrap.format(meta)}<h1>Redirecting</h1>"


@pytest.mark.parametrize(
    "page",
    [
        refreshing("0;url=/new"),
        refreshing("3; URL='new'"),
        refreshing("0.5, /new"),
        Reply("Moved", headers={"Refresh": "0; url=/new"}),
    ],
)
def test_a_refresh_is_followed_also_when_its_page_is_unchanged(crawler, site, page):
    site["/old"], site["/new"] = page, "<h1>Mug</h1>"
    for status in (200, 304):
        assert crawler("start: '@/old'").page("/old").final_url == site.url("/new")
        assert [(hit.path, hit.status) for hit in site.page_hits] == [
            ("/old", status),
            ("/new", status),
        ]


@pytest.mark.parametrize(
    "page",
    [
        refreshing("5"),
        refreshing("0;url=/old#top"),
        refreshing("900;url=/timed-out"),
        refreshing("0;url=javascript:go()"),
        refreshing("0;url=/no-scripts", "<noscript>{}</noscript>"),
        refreshing("0;url=/old-browser", "<!--[if IE]>{}<![endif]-->"),
    ],
)
def test_a_page_that_is_meant_to_be_read_is_read(crawler, site, page):
    site["/old"] = page
    assert crawler("start: '@/old'").outcomes == {"/old": "ok"}
    assert site.paths == ["/old"]


def test_a_refresh_passes_the_policy_like_any_redirect(crawler, site):
    with Site() as other:
        site["/robots.txt"] = "User-agent: *\nDisallow: /private"
        site["/a"], site["/b"] = refreshing("0;url=/private"), refreshing(f"0;url={other.url()}")
        site["/c"], site["/d"] = refreshing("0;url=/d"), refreshing("0;url=/c")
        crawled = crawler("start: ['@/a', '@/b', '@/c']")
        assert crawled.outcomes == {"/a": "forbidden", "/b": "skipped", "/c": "failed"}
        assert other.hits == []
