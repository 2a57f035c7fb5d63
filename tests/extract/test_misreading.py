"""Pages that scrapers are known to misread without a word, each with its right value."""

import json
from decimal import Decimal

import pytest

from pipeline.extract import problems
from pipeline.parse.urls import identity
from tests.support.pages import SITE, Crawled, rows_of, spec_of, values_of

pytestmark = pytest.mark.disable_socket

PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACw="


def value(field, body, **page):
    ((found,),) = values_of(f"fields:\n  v: {field}", body, **page)
    return found


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('<span style="display:none">Hague, The</span>The Hague', "The Hague"),
        ("<span hidden><b>007</b></span>Bond", "Bond"),
        ('Belgium<sup class="reference"><a href="#n">[3]</a></sup>', "Belgium"),
        ("Belgium<sup>[<i>citation needed</i>]</sup>, EU", "Belgium, EU"),
        ('Belgium<a href="#fn1"><sup>1</sup></a>', "Belgium"),
        ('Belgium<sup><a href="/notes#a">a</a></sup>', "Belgium"),
        ('Belgium<a href="#n">[3]</a><sup>†</sup>', "Belgium"),
        ("m<sup>2</sup>", "m2"),
        ("1<sup>st</sup> Acme<sup>®</sup>", "1st Acme®"),
        ('<a href="#top">Mug</a> [blue]', "Mug [blue]"),
        ('<span hidden="until-found">More</span>', "More"),
        ("<span hidden>Sold out</span>", None),
    ],
)
@pytest.mark.parametrize("flaw", ["", "<p><b>unclosed</p></i>"], ids=["tidy", "untidy"])
def test_text_is_what_a_reader_sees(markup, text, flaw):
    assert value("td", f"<table><tr><td>{markup}</td></tr></table>{flaw}") == text


def test_what_is_hidden_as_a_whole_can_be_selected():
    page = "<div id=tab hidden><p>Stoneware <i hidden>x</i>glaze</p></div>"
    assert value("'#tab'", page) == value("'#tab p'", page) == "Stoneware glaze"


def test_the_value_beside_a_label_is_what_a_reader_sees():
    page = "<p><b>Seat:</b> <span hidden>Hague, The</span>The Hague<sup>[3]</sup></p>"
    assert value("{label: Seat}", page) == "The Hague"


def test_in_xml_hidden_is_a_name_like_any_other():
    assert value("a", "<a><b hidden='no'>Mug</b></a>", type="text/xml") == "Mug"


def test_a_new_footnote_changes_no_key():
    def keys(*marks):
        cells = [f"<li>{name}<sup><a href='#n'>[{n}]</a></sup>" for name, n in marks]
        return [r.key for r in rows_of("{rows: li, fields: {n: li}, key: n}", "".join(cells))]

    assert keys(("Belgium", 1), ("Chad", 2)) == keys(("Belgium", 2), ("Chad", 3))


@pytest.mark.parametrize(
    ("markup", "amount"),
    [
        ("<small>$5 off</small> <b>$22.00</b>", "22.00"),
        ("42 <sup>75</sup>", "42.75"),
        ("<b>42</b> <sup>75</sup> €", "42.75"),
        ("$<b>12</b><i hidden>.</i><sup>99</sup>", "12.99"),
        ("120<sup><a href='#n'>12</a></sup> €", "120"),
        ("<span class='price'/>10.50", "10.50"),
        ("<span hidden>9.99</span>", "9.99"),
    ],
)
def test_an_amount_is_what_a_reader_sees(markup, amount):
    assert value("{css: [.price, p], as: money}", f"<p>{markup}</p>") == Decimal(amount)


def test_a_span_that_closes_itself_holds_what_follows():
    assert value(".price", '<p><span class="price"/>10.50</p><p>Mug</p>') == "10.50"


@pytest.mark.parametrize("markup", ["<i hidden>9999</i>n/a", "42 <sup>75</sup>"])
def test_neither_a_sort_key_nor_half_a_number_is_a_number(markup):
    (row,) = rows_of("fields: {v: {css: p, as: number}}", f"<p>{markup}</p>")
    assert not row.valid


def test_a_header_is_found_with_or_without_what_is_raised():
    page = "<table><tr><th>Women<sup>a</sup><th>km<sup>2</sup><tr><td>51<td>30</table>"
    fields = "{w: {column: Women}, a: {column: km2}}"
    assert values_of(f"{{rows: {{table: true}}, fields: {fields}}}", page) == [("51", "30")]


CARDS = """
<li><h3>Mug <i class=badge>New</i><i class=tip>Hand made</i></h3><p>Net: 5 <i class=tip>kg</i>
<li class=advert><h3>Buy shares</h3>
"""


@pytest.mark.parametrize(
    ("exclude", "field", "expected"),
    [
        ("[.advert, .tip]", "h3", "Mug New"),
        ("[.advert, .tip]", "{css: h3, exclude: .badge}", "Mug"),
        ("[.advert, .tip]", "{label: Net}", "5"),
        ("[.advert, .tip]", ".tip", "Hand made"),
        (".advert", "{css: i, all: true, exclude: .tip}", ["New"]),
        (".advert", "{css: .tip, exclude: .tip}", None),
        (".advert", "{css: h3, as: html, exclude: .tip}", 'Mug <i class="badge">New</i>'),
    ],
)
def test_exclude_leaves_text_out(exclude, field, expected):
    extract = f"{{rows: li, exclude: {exclude}, fields: {{v: {field}}}}}"
    assert values_of(extract, CARDS) == [(expected,)]


def test_what_one_field_excludes_is_there_for_the_next():
    fields = "{a: {css: h3, exclude: i}, b: h3}"
    rows = values_of(f"{{rows: 'li:first-child', fields: {fields}}}", CARDS)
    assert rows == [("Mug", "Mug NewHand made")]


def test_exclude_reaches_headers_and_auto():
    table = "<table><tr><th>Price <i>with tax</i><th>Name<tr><td>5<td>Mug</table>"
    extract = "{rows: {table: true}, exclude: i, fields: {p: {column: Price}}}"
    assert values_of(extract, table) == [("5",)]
    page = "<h1>Blue mug <i>New</i></h1><p class=price>£5.00</p><button>Add to cart</button>"
    (row,) = rows_of("{auto: product, exclude: i}", page)
    assert row.data["name"] == "Blue mug"


@pytest.mark.parametrize(
    ("extract", "fetch", "path"),
    [
        ("{exclude: 'a[', fields: {a: b}}", {}, "extract.exclude"),
        ("{fields: {a: {css: b, exclude: 'a['}}}", {}, "extract.fields.a.exclude"),
        ("{encoding: klingon, fields: {a: b}}", {}, "extract.encoding"),
        ("{encoding: sjis, fields: {a: b}}", {"render": "true"}, "extract.encoding"),
    ],
)
def test_a_mistake_in_them_is_found_before_any_page_is(extract, fetch, path):
    assert [problem.path for problem in problems(spec_of(extract, **fetch))] == [path]


@pytest.mark.parametrize(
    "markup",
    [
        f'<img src="{PIXEL}" data-src="/i/mug.jpg">',
        '<img src="/i/spinner.svg" data-lazy-src="/i/mug.jpg">',
        f'<img src="{PIXEL}" data-srcset="/i/mug.jpg 2x, /s/mug.jpg">',
        f'<img src="{PIXEL}" srcset="/s/mug.jpg 400w,/i/mug.jpg 800w">',
        f'<img src="{PIXEL}" data-flickity-src="/i/mug.jpg">',
        f'<img src="{PIXEL}"><noscript><img src="/i/mug.jpg"></noscript>',
        f'<picture><source srcset="/i/mug.jpg"><img src="{PIXEL}"></picture>',
        '<img src="/i/mug.jpg" data-lazy="true" data-hover-src="/b.jpg" srcset="/c.jpg 2x">',
    ],
)
@pytest.mark.parametrize("selector", ["img", "img::attr(src)", "li"])
def test_an_images_url_is_the_image(markup, selector):
    extract = f"{{rows: li, fields: {{v: {{css: '{selector}', as: url}}}}}}"
    assert values_of(extract, f"<ul><li>{markup}</li></ul>") == [(f"{SITE}/i/mug.jpg",)]


@pytest.mark.parametrize("selector", ["img", "img::attr(src)"])
def test_a_placeholder_alone_is_no_image(selector):
    assert value(f"{{css: '{selector}', as: url}}", f"<a href=/p><img src='{PIXEL}'></a>") is None


@pytest.mark.parametrize(
    ("srcset", "path"),
    [
        ("/s/mug.jpg 400w, /i/mug.jpg 800w", "/i/mug.jpg"),
        ("/w_900,h_9/mug.jpg 1.5x,\n /w_400,h_4/mug.jpg", "/w_900,h_9/mug.jpg"),
    ],
)
def test_a_srcset_gives_its_largest(srcset, path):
    assert value("{css: 'img::attr(srcset)', as: url}", f"<img srcset='{srcset}'>") == SITE + path


@pytest.mark.parametrize(
    ("href", "lasting"),
    [
        ("/p/mug;jsessionid=A1F3", "/p/mug"),
        ("/p;jsessionid=A1.node2?id=4#top", "/p?id=4#top"),
        ("/p?PHPSESSID=ab12&id=4", "/p?id=4"),
        ("/p?id=4&sid=0123456789abcdef0123456789abcdef", "/p?id=4"),
        ("/p?osCsid=ab12", "/p"),
        ("/(S(lit3py55t21z5v55vlm25s55))/p.aspx", "/p.aspx"),
        ("/story?sid=4711&session_id=keynote", "/story?sid=4711&session_id=keynote"),
    ],
)
def test_a_session_id_makes_no_new_key_or_page(href, lasting):
    link = f"<a href='{href}'>Mug</a>"
    assert value("{css: a, as: url}", link) == SITE + lasting
    assert value("a::attr(href)", link) == lasting
    assert identity(SITE + href) == identity(SITE + lasting)
    (row,) = Crawled().add(href, link).extract(spec_of("fields: {u: {page: url}}")).rows
    assert row.key == row.data["u"] == SITE + lasting


@pytest.mark.parametrize(
    ("text", "body", "content_type"),
    [
        ("山田商店の湯のみ", "山田商店の湯のみ".encode("shift_jis"), "text/html"),
        ("Čokolada i šećer", "Čokolada i šećer".encode("cp1250"), "text/html"),
        ("Чайник заварочный", "Чайник заварочный".encode("cp1251"), "text/html"),
        ("สินค้าหมด", "สินค้าหมด".encode("cp874"), "text/html"),
        ("Mug £51.77 – “new”", "Mug £51.77 – “new”".encode("cp1252"), "text/html"),
        ("㈱山田髙", b"\xad\xea\xbb\xb3\xc5\xc4\xfc\xe2", "text/html; charset=EUC-JP"),
    ],
)
def test_a_page_is_read_in_its_encoding(text, body, content_type):
    assert value("p", b"<p>" + body, type=content_type) == text


def test_extract_encoding_overrides_what_a_page_or_a_file_says():
    page = "<meta charset=utf-8><p>Šećer".encode("cp1250")
    extract = "{encoding: cp1250, fields: {v: p}}"
    assert values_of(extract, page, type="text/html; charset=latin1") == [("Šećer",)]
    extract = "{encoding: iso-8859-2, rows: {table: true}, fields: {v: {column: a}}}"
    file = "a;b\nŠećer;1\n".encode("iso-8859-2")
    assert values_of(extract, file, type="text/csv; charset=cp1250") == [("Šećer",)]


def product_page(*things):
    data = json.dumps({"@context": "https://schema.org", "@graph": things})
    return f"<h1>Mug</h1><script type=application/ld+json>{data}</script>"


@pytest.mark.parametrize(
    "other",
    [
        {"unitCode": "KGM"},
        {"referenceQuantity": {"value": 100, "unitCode": "C62"}},
        {"eligibleQuantity": {"minValue": 100}},
        {"priceComponentType": "https://schema.org/Installment"},
        {"billingDuration": 12},
        {"validThrough": "2025-01-31"},
        {"validFrom": "2025-12-01T00:00:00Z"},
        {"priceType": "https://schema.org/RegularPrice"},
        {"priceType": "https://schema.org/StrikethroughPrice"},
    ],
    ids=str,
)
def test_auto_takes_todays_price_specification(other):
    prices = [{"price": 31, **other}, {"price": 12.5, "validThrough": "2025-06-01"}]
    offer = {"@type": "Offer", "priceSpecification": prices}
    page = product_page({"@type": "Product", "name": "Mug", "offers": offer})
    (row,) = rows_of("auto: product", page, first_seen="2025-06-01T09:00:00Z")
    assert row.data["price"] == Decimal("12.50")


@pytest.mark.parametrize(
    "tie", [{"isVariantOf": {"@id": "#g"}}, {"isVariantOf": "#g"}, {"inProductGroupWithID": "G"}]
)
def test_variants_that_name_their_group_are_a_row_each(tie):
    group = {"@type": "ProductGroup", "@id": "#g", "productGroupID": "G", "name": "Mug"}
    variants = [
        {"@type": "Product", "sku": size, "size": size, "offers": {"price": price}, **tie}
        for size, price in (("S", 5), ("L", 7))
    ]
    page = product_page(group, *variants)
    expected = [("Mug", "S", 5), ("Mug", "L", 7)]
    fields = "{name: name, sku: sku, price: {json: offers.price, as: money}}"
    assert values_of(f"{{rows: {{item: Product}}, fields: {fields}}}", page) == expected
    rows = rows_of("auto: offers", page)
    assert [(r.data["name"], r.data["sku"], r.data["price"]) for r in rows] == expected


@pytest.mark.parametrize(
    "feed",
    [
        "<rss><item><link>/b/1</link><media:content url='/i.jpg' x:y='1'/></item></rss>",
        f"<rss><item><guid>{SITE}/b/1</guid></item></rss>",
        f"<rss><item><link/><guid isPermaLink='true'>{SITE}/b/1</guid></item></rss>",
        "<feed xml:base='/a/'><item xml:base='../b/'><link href='1'/></item></feed>",
    ],
)
def test_a_feeds_entry_gives_its_link(feed):
    extract = "{rows: item, fields: {v: {css: item, as: url}}}"
    assert values_of(extract, feed, type="text/xml") == [(f"{SITE}/b/1",)]


def test_a_prefix_that_a_feed_never_declares_can_be_selected():
    feed = "<?xml version='1.0'?><rss xmlns:g='urn:g'><media:content url='/i.jpg'/><g:a/></rss>"
    assert value("{css: media|content, as: url}", feed, type="text/xml") == f"{SITE}/i.jpg"


def test_an_attribute_is_relative_to_the_xml_base_around_it():
    feed = "<feed><entry xml:base='/b/'><link href='1'/></entry></feed>"
    assert value("{css: 'link::attr(href)', as: url}", feed, type="text/xml") == f"{SITE}/b/1"


@pytest.mark.parametrize(
    ("classes", "price"),
    [
        ("price old-price", "5.00"),
        ("old-price-with-tax", "5.00"),
        ("price list-inline-item", "9.00"),
        ("price no-old-price", "9.00"),
        ("price before:content-none", "9.00"),
    ],
)
def test_current_passes_over_only_a_class_that_names_a_former_price(classes, price):
    page = f'<p><span class="{classes}">$9.00</span> <span>$5.00</span></p>'
    (row,) = rows_of("fields: {price: {css: span, as: money, current: true}}", page)
    assert str(row.data["price"]) == price
