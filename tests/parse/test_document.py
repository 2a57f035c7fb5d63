import base64
import gzip
from decimal import Decimal

import pytest

from pipeline.model.errors import PageError
from pipeline.model.spec import Source
from pipeline.parse.document import MAX_TAGS, read_document
from pipeline.parse.encoding import decode
from pipeline.parse.selectors.sources import texts
from tests.support.data import cases

pytestmark = pytest.mark.disable_socket
URL = "http://a.test/"


def found(body, css, content_type="text/html"):
    body = body.encode() if isinstance(body, str) else body
    return texts(read_document(body, content_type, URL), Source(plain=(css,)))


def test_all_the_encodings_of_the_public_suite_are_right():
    suite = cases("encodings")
    got = [decode(base64.b64decode(case["html_b64"]), None)[1] for case in suite]
    assert got == [case["expected"] for case in suite]


@pytest.mark.parametrize(
    ("body", "content_type", "text"),
    [
        ("<p>é€".encode(), "text/html", "é€"),
        (b"<p>\xe9\x80", None, "é€"),
        (b"<p>\x80", "text/html; charset=ISO-8859-1", "€"),
        (b"<meta charset=utf-8><p>\xb1", 'text/html; charset="iso-8859-2"', "ą"),
        (b"<meta charset=iso-8859-2><p>\xb1", "text/html; charset=bogus", "ą"),
        ("<p>é".encode("utf-8-sig"), "text/html; charset=koi8-r", "é"),
        ("<p>é".encode("utf-16"), "text/html", "é"),
        ("<p>①".encode("cp932"), "text/html; charset=Shift_JIS", "①"),
        ("<p>𠀀".encode("gb18030"), "text/html; charset=gb2312", "𠀀"),
        (b"<p>a\xffb", "text/html; charset=utf-8", "a\ufffdb"),
        (b'<?xml version="1.0" encoding="koi8-r"?><r><p>\xc1</p></r>', "text/xml", "а"),
        ("<r><![CDATA[<b><meta charset=koi8-r>]]><p>é</p></r>".encode(), "text/xml", "é"),
        ('{"h": "<meta charset=koi8-r>", "p": "é"}'.encode(), "application/json", "é"),
    ],
)
def test_text_is_decoded_as_a_browser_decodes_it(body, content_type, text):
    assert found(body, "p", content_type) == [text]


@pytest.mark.parametrize(
    ("html", "css", "expected"),
    [
        ("<h1>Mug</h1>\0<p>Gap (<3mm) only</p><b>4.50</b>", "p, b", ["Gap (<3mm) only", "4.50"]),
        ("<p>Use <code>ALTER</code> to change it</p>", "p", ["Use ALTER to change it"]),
        ("<p>12<sup>.50</sup></p>", "p", ["12.50"]),
        ("<div><p>a</p><p>b<br>c</p>d</div>", "div", ["a b c d"]),
        ("<p>a<script>x</script><style>y</style><!--z-->b</p>", "p", ["ab"]),
        ("<pre> a\n\tb&nbsp;\u2003c&shy;d\u200b</pre>", "pre", ["a b cd"]),
        ("<html><body>a</body></html><p>late</p>", "body > p", ["late"]),
        ("<html><body>a</body><p>late</p></html>", "body > p", ["late"]),
        ("<title>t</title><main>in</main>", "body > main", ["in"]),
        ("<h1><p>Mug</p></h1>", "h1", ["Mug"]),
        ("<a href=x><table><tr><td>in</td></tr></table></a>", "a td", ["in"]),
        ("<b><p>bold</p></b>", "b > p", ["bold"]),
        ("<table><tr><td><div>a<tr><td>b</table>", "tr", ["a", "b"]),
        ("<table><tr><td><div>a<td>b</table>", "td", ["a", "b"]),
        ("<ul><li><div>a<li><div>b</ul>", "ul > li", ["a", "b"]),
        ("<picture><source><source><img></picture>", "picture > img", [""]),
        ("<table><form><tr><td>a</td></tr></form></table>", "table > tbody > tr", ["a"]),
        ("<template><p>{{name}}</p></template><p>a</p>", "p", ["a"]),
        ("<template><p>{{name}}</p></template><p>a</p></i>", "p", ["a"]),
        ('</i><p a"b {c=d @e=f g="\x01">a\x0cb\x01<x"y>c</p>', "p", ["a bc"]),
        ("<tr><td>a</td></tr><tr><td>b</td></tr></i>", "tr", ["a", "b"]),
        ("<p>" + "a<wbr>" * 3000 + "</p><b>end</b>", "b", ["end"]),
        ("<div>" * 2000 + "<b>deep</b>", "body", ["deep"]),
        ("<meta", "p", []),
        ("", "p", []),
    ],
    ids=lambda value: str(value)[:30],
)
def test_the_tree_and_its_text_are_those_of_a_browser(html, css, expected):
    assert found(html, css) == expected


@pytest.mark.parametrize(
    ("body", "content_type", "kind"),
    [
        ('{"a": 1}', "text/html", "json"),
        ("[1]", None, "json"),
        (')]}\',\n{"a": 1}', "application/json", "json"),
        ('callback({"a": 1});', "text/javascript", "json"),
        ('{"a": 1}\n{"a": 2}\n', "application/x-ndjson", "json"),
        ("[Sale] <b>now</b>", "text/html", "html"),
        ("<?xml version='1.0'?><!-- c --><rss/>", "text/html", "xml"),
        ("\n<?xml version='1.0'?><shop/>", "text/plain", "xml"),
        ("<?xml version='1.0'?><!DOCTYPE html><html/>", "application/xml", "html"),
        ("<p>a</p>", "application/octet-stream", "html"),
    ],
)
def test_a_mislabelled_body_is_read_as_what_it_is(body, content_type, kind):
    assert read_document(body.encode(), content_type, URL).kind == kind


def test_xhtml_is_html_in_which_any_element_may_close_itself():
    page = '<html xmlns="http://www.w3.org/1999/xhtml"><script src="a"/><p>a&nbsp;b</p></html>'
    assert found(page, "p", "application/xhtml+xml") == ["a b"]


def test_json_numbers_are_exact_and_half_an_emoji_is_harmless():
    body = rb'[19.990, 12345678901234567890123, NaN, "\ud83d", "\ud83d\ude00", "\\ud83d"]'
    root = read_document(body, "application/json", URL).root
    assert root == [Decimal("19.99"), 12345678901234567890123, None, "\ufffd", "😀", "\\ud83d"]


def test_a_feed_keeps_every_entity():
    feed = "<r><p>a&nbsp;b &amp; c&eacute;</p><p><![CDATA[&nbsp;]]></p></r>"
    assert found(feed, "p", "text/xml") == ["a b & cé", "&nbsp;"]


def test_an_external_entity_is_never_loaded(tmp_path):
    (tmp_path / "outside").write_text("outside")
    feed = f'<!DOCTYPE r [<!ENTITY e SYSTEM "{(tmp_path / "outside").as_uri()}">]><r>&e;</r>'
    with pytest.raises(PageError, match="XML"):
        found(feed, "r", "text/xml")


ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("body", "content_type", "reason"),
    [
        ("<div>" * 5000 + "<b>lost</b>", "text/html", "nested"),
        ("<div>" * 100_000, "text/html", "nested"),
        ("<br>" * (MAX_TAGS + 1), "text/html", "tags"),
        ("<p " + " ".join(f"a{n}=1" for n in range(20_000)) + ">", "text/html", "attributes"),
        ('{"a": [1, 2', "application/json", "not valid JSON"),
        ('{"a": [1, 2', "text/html", "not valid JSON"),
        ('{"a": 1} <b>Warning</b>', "application/json", "more follows"),
        ("<html>Down</html>", "application/json", "not valid JSON"),
        ("[1e99999999999999999999]", "application/json", "out of range"),
        ("[" * 300 + "]" * 300, "application/json", "nested"),
        ("[" * 100_000, "application/json", "nested"),
        ("<r><p>a < b</p></r>", "text/xml", "line 1"),
        ("<rss><item>a</item><item>", "text/xml", "XML"),
        (f'<!DOCTYPE r [<!ENTITY e0 "aaaa">{ENTITIES}]><r>&e9;</r>', "text/xml", "XML"),
        (b"%PDF-1.7 <p>", "text/html", "binary"),
        (gzip.compress(b"<p>a</p>", mtime=0), "text/html", "binary"),
        (bytes(range(256)), None, "binary"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_page_that_cannot_be_read_whole_says_why(body, content_type, reason):
    with pytest.raises(PageError, match=reason):
        found(body, "b", content_type)
