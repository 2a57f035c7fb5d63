import sys

import pytest

from pipeline.model.errors import PageError, SpecError
from pipeline.model.spec import Source
from pipeline.parse.document import read_document
from pipeline.parse.selectors.sources import PageLink, compile_source, links, texts

pytestmark = pytest.mark.disable_socket


def page(body):
    return read_document(body.encode(), None, "http://a.test/shop/list")


def source(**keys):
    return Source(**{key: v if isinstance(v, tuple) else (v,) for key, v in keys.items()})


MARKUP = """<h3 class="a b" title="::text">Tall <b>blue</b> mug</h3><i data-n="2"></i>
<table id=t><tr><td>1</td><td>2</td></tr></table><meta name=k content=" v ">"""


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"css": "h3::text"}, ["Tall blue mug"]),
        ({"css": "h3 ::text"}, ["Tall blue mug"]),
        ({"css": 'H3[title="::text"] b::text, i::attr(data-n)'}, ["blue", "2"]),
        ({"css": ("h2", "b", "i")}, ["blue"]),
        ({"css": "meta[name=k]"}, ["v"]),
        ({"css": "h3:has(b):contains(Tall) > b"}, ["blue"]),
        ({"css": "#t > tbody > tr > td:nth-child(2)"}, ["2"]),
        ({"css": "body table td:first-child, body > h3 > b"}, ["blue", "1"]),
        ({"css": "h3 + i ~ table td + td"}, ["2"]),
        ({"css": "body *[data-n]::attr(data-n)"}, ["2"]),
        ({"css": "#t > tr > td:nth-child(2)"}, ["2"]),
        ({"xpath": "/html/body/table/tbody/tr/td[2]"}, ["2"]),
        ({"xpath": "//table/tr[1]/td[2]/text()"}, ["2"]),
        ({"xpath": "string(//table/tr/td)"}, ["1"]),
        ({"xpath": "count(//td)"}, ["2"]),
        ({"xpath": "number(//h3)"}, []),
        ({"xpath": "//*[has-class('b')]/b"}, ["blue"]),
        ({"xpath": "//b[re:test(., '^BL', 'i')]"}, ["blue"]),
    ],
)
def test_selectors_from_an_inspector_the_source_or_scrapy_all_work(keys, expected):
    assert texts(page(MARKUP), source(**keys)) == expected


FEED = """<feed xmlns="urn:atom" xmlns:g="urn:g" xmlns:x="urn:x"><entry><g:title>G</g:title>
<title>T</title><g:price x:unit="kg">4</g:price><pubDate>D</pubDate>
<link rel="edit" href="/edit"/><link href="/read"/></entry></feed>"""


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"plain": "entry > title"}, ["T"]),
        ({"plain": "g|title"}, ["G"]),
        ({"css": r"g\:title"}, ["G"]),
        ({"css": "*|title"}, ["G", "T"]),
        ({"css": "entry price"}, ["4"]),
        ({"css": "pubDate"}, ["D"]),
        ({"css": 'g|price::attr("x:unit")'}, ["kg"]),
        ({"xpath": "/feed/entry/g:price/@x:unit"}, ["kg"]),
        ({"xpath": "//entry/child::g:*"}, ["G", "4"]),
        ({"xpath": "//nowhere:price"}, []),
    ],
)
def test_namespaces_need_no_declaring(keys, expected):
    assert texts(page(FEED), source(**keys)) == expected


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("items[].p", ["0.10", "19.99"]),
        ("items[?p == `19.99`].n", ["b"]),
        ("sum(items[].p)", ["20.09"]),
        ("max_by(items, &p).n", ["b"]),
        ("to_number('0.30')", ["0.30"]),
        ("avg(items[].p)", ["10.045"]),
        ("to_string(items[0].p)", ["0.10"]),
        ("length(missing)", []),
        ("next", []),
    ],
)
def test_jmespath_computes_exactly(path, expected):
    body = '{"items": [{"n": "a", "p": 0.10}, {"n": "b", "p": 19.99}], "next": null}'
    assert texts(page(body), source(plain=path)) == expected


@pytest.mark.parametrize(
    "script",
    [
        '{"a": {"b": 1.50}};',
        '// <![CDATA[\n{"a": {"b": 1.50}}\n// ]]>',
        '/*<![CDATA[*/{"a": {"b": 1.50}}/*]]>*/',
        '<![CDATA[{"a": {"b": 1.50}}]]>',
        '<!-- {"a": {"b": 1.50}} -->',
        'var s = "{"; /* { */ window["x"] = {"c": "};"}; window.y = {"a": {"b": 1.50}}; go();',
        "x = {a: {b: 1.50, c: 'it\\'s \"so\"', d: undefined, e: !0,}, // note\n}",
        '(function () { if (x) { init({"a": {"b": 1.50}}) } })()',
        r"""x = JSON.parse('{\x22a\x22: {\"b\": 1.50}}')""",
        '[a, b].map(f); s = s.replace(/\'/g, "");\nx = {"a": {"b": 1.50}}',
        "{&quot;a&quot;: {&quot;b&quot;: 1.50}}",
        '{"note": "two\nlines", "a": {"b": 1.50}}',
    ],
)
def test_json_is_found_in_whatever_a_script_wraps_it_in(script):
    assert texts(page(f"<script>{script}</script>"), source(css="script", json="a.b")) == ["1.50"]


def test_json_is_read_from_an_attribute():
    document = page('<div data-x="{&quot;a&quot;: [1, 2]}"></div>')
    assert texts(document, source(css="div::attr(data-x)", json="a")) == ["1", "2"]


@pytest.mark.parametrize("script", ['x = {"a": [{"a": 1}, {"a"', '{"a": 1 "b": 2}', 'x={"a": "cut'])
def test_broken_embedded_json_is_never_read_in_part(script):
    with pytest.raises(PageError, match="broken"):
        texts(page(f"<script>{script}</script>"), source(css="script", json="a"))


@pytest.mark.parametrize(
    ("body", "selector", "url"),
    [
        ('<a href=" 1#x ">', "a", "http://a.test/shop/1"),
        ("<h3><a name=x></a><a href=1>a</a></h3>", "h3", "http://a.test/shop/1"),
        ("<a href=1><b>a</b></a>", "b", "http://a.test/shop/1"),
        ("<b data-to=1></b>", "b::attr(data-to)", "http://a.test/shop/1"),
        ("<link rel=next href=?p=2>", "link", "http://a.test/shop/list?p=2"),
        ("<base target=x><base href=/b/><img src=1>", "img", "http://a.test/b/1"),
        ("<base href='http://[/'><a href=1>", "a", "http://a.test/shop/1"),
        ("<meta charset=l1><a href=&eacute;?&eacute;>", "a", "http://a.test/shop/%C3%A9?%E9"),
        ('{"to": ["/1", null, ""]}', "to", "http://a.test/1"),
        (FEED, "entry", "http://a.test/read"),
        ("<rss><item><link> /1 </link></item></rss>", "link", "http://a.test/1"),
    ],
)
def test_a_link_is_found_however_the_source_points_at_it(body, selector, url):
    assert [link.url for link in links(page(body), source(plain=selector))] == [url]


def test_a_malformed_link_costs_no_other():
    document = page('<a href="/one"></a><a href="http://[oops/"></a><a href="/two"></a>')
    assert links(document, source(plain="a")) == [
        PageLink("/one", "http://a.test/one"),
        PageLink("http://[oops/", None),
        PageLink("/two", "http://a.test/two"),
    ]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<table><tr><th>EAN code<td>0<tr><th> ean :<td>1</table>", ["1"]),
        ("<table><tr><td><b>EAN</b><td>:<td>1</table>", ["1"]),
        ("<table><tr><th>A<td>0<th>EAN<td>1</table>", ["1"]),
        ("<table><tr><th>EAN<th>SKU<tr><td>1<td>0</table>", ["1"]),
        ("<table><tr><th>EAN <a>?</a><td>1</table>", ["1"]),
        ("<dl><dt>EAN<dd>1<dd>2<dt>SKU<dd>0</dl>", ["1", "2"]),
        ("<dl><dt>EAN<dt>SKU<dd>0</dl>", []),
        ("<label for=e>EAN</label><p>help</p><input id=e value=1>", ["1"]),
        ("<p><label>EAN</label> <span>1</span></p>", ["1"]),
        ("<p><b>EAN:</b> 1 <i>a</i><br><b>SKU:</b> 0</p>", ["1 a"]),
        ("<p><b>EAN</b>: 1 <b>SKU</b>: 0</p>", ["1"]),
        ("<p><b>EAN:</b> <b>SKU:</b> 0</p>", []),
        ("<p><b>EAN:</b><br><b>SKU</b>: 0</p>", []),
        ("<div><div><span>EAN</span></div><div>1</div></div>", ["1"]),
        ("<ul><li>SKU: 0<li>EAN: <b>1</b></ul>", ["1"]),
        ("<p>SKU: 0<br>EAN: 1<br>Size: 2</p>", ["1"]),
        ("<ul><li><b>EAN:</b><li>Dishwasher safe</ul>", []),
        ("<nav><a>EAN</a><a>Home</a></nav>", []),
    ],
)
def test_a_label_gives_its_own_value_and_never_a_neighbours(html, expected):
    assert texts(page(html), source(label="EAN")) == expected


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ({"plain": "div["}, "not a CSS selector"),
        ({"plain": "//div"}, "xpath"),
        ({"css": "g:price"}, r"g\|price"),
        ({"xpath": "//a["}, "not a valid selector"),
        ({"xpath": "//a[ends-with(., 'x')]"}, "XPath 1.0"),
        ({"json": "unit-price"}, "double quotes"),
        ({"json": "size(a)"}, "no function"),
        ({"json": "length(a, b)"}, "argument"),
    ],
)
def test_a_faulty_selector_is_refused_with_advice(keys, advice):
    with pytest.raises(SpecError, match=advice):
        compile_source(source(**keys))


def test_css_applied_to_json_fails_that_page():
    with pytest.raises(PageError, match="it is JSON"):
        texts(page('{"error": "busy"}'), source(plain="ul > li:first-child"))


def test_a_label_matches_however_its_accents_are_composed():
    assert texts(page("<dl><dt>Größe<dd>L</dl>"), source(label="Gro\u0308ße")) == ["L"]


def test_a_runaway_pattern_in_xpath_is_stopped():
    with pytest.raises(PageError, match="timed out"):
        texts(page(f"<p>{'a' * 60}!"), source(xpath="//p[re:test(., '^(a|aa)+$')]"))


@pytest.mark.parametrize("xpath", ["//b", "//b[re:test(., 'x')]", "set:difference(//b, //i)"])
def test_a_selector_keeps_nothing_of_the_rows_that_it_has_read(xpath):
    find, document = compile_source(source(xpath=xpath)), page("<b>x</b>")

    def blocks_after(rows):
        assert all(find(document.root, document) for _ in range(rows))
        return sys.getallocatedblocks()

    before = blocks_after(500)
    assert blocks_after(2000) - before < 1000


def test_a_link_to_a_place_on_the_same_page_is_not_a_link_to_follow():
    found = links(page("<a href=#>Buy</a><a href=#top>Up</a><a href=/1#x>1</a>"), source(css="a"))
    assert [link.url for link in found] == ["http://a.test/1"]
