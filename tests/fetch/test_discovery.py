import pytest

from pipeline.fetch.paging import next_in_link_header
from pipeline.fetch.sitemap import read_sitemap
from tests.support.site import Reply


@pytest.mark.parametrize(
    "body",
    [
        b"<rss><channel><link>/</link><image><link>/</link></image>"
        b"<item><link>/a?b&c</link></item></channel></rss>",
        b"<feed><link href='/'/><entry><link rel='edit' href='/e'/>"
        b"<link href='/a?b&amp;c'/></entry></feed>",
        b"<urlset><url><loc>/a?b&c</loc><title><![CDATA[&]]></title></url></urlset>",
        b"<s:urlset><s:url><s:loc><![CDATA[/a?b&c]]></s:loc></s:url></s:urlset>",
    ],
)
def test_a_sitemap_or_a_feed_gives_its_entries_only(body):
    assert read_sitemap(body).urls == ["/a?b&c"]


@pytest.mark.parametrize(
    ("body", "urls"),
    [
        (
            b"<rss><channel><item><media:content url='/x'/><link>/a</link></item></channel></rss>",
            ["/a"],
        ),
        (
            '<?xml version="1.0" encoding="Shift_JIS"?><rss><channel><item><title>山田</title>'
            "<link>/山田</link></item></channel></rss>".encode("shift_jis"),
            ["/山田"],
        ),
        (
            b'<feed xml:base="/shop/"><entry xml:base="mugs/"><link href="a"/></entry>'
            b'<entry><link href="b"/></entry></feed>',
            ["http://127.0.0.1/shop/mugs/a", "http://127.0.0.1/shop/b"],
        ),
        (
            b"<rss><channel><item><guid>http://127.0.0.1/a</guid></item>"
            b"<item><guid>http://127.0.0.1/?p=2</guid><link>/b</link></item>"
            b'<item><guid isPermaLink="false">http://127.0.0.1/?p=3</guid></item>'
            b"<item><guid>4711</guid></item></channel></rss>",
            ["http://127.0.0.1/a", "/b"],
        ),
    ],
    ids=["undeclared prefix", "Shift_JIS", "xml:base", "permalinks"],
)
def test_feeds_as_sites_write_them_serve_as_sitemaps(body, urls):
    assert read_sitemap(body, "text/xml; charset=utf-8", "http://127.0.0.1/feed").urls == urls


def test_a_quoted_title_does_not_hide_the_next_link():
    header = '</9>; rel=last, </2,3>; title="a, b; rel=x"; REL="Next more"'
    assert next_in_link_header(header) == "/2,3"


def test_a_listing_that_is_a_script_shell_is_reported_as_one(crawler, site):
    site["/"] = "<div id=root></div><script src=app.js></script>"
    assert "script shell" in str(crawler("start: @/; follow: a").result.failure)


def test_an_empty_answer_ends_paging(crawler, site):
    site["/?page=1"] = Reply("[1]", type="application/json")
    site["/?page=2"] = Reply(status=204)
    result = crawler("start: @/; paging: {param: page, items: '[*]'}").result
    assert (result.failure, site.paths) == (None, ["/?page=1", "/?page=2"])
