"""Pages with no structured data."""

import pytest

from tests.extract.auto.pages import BUY, card, cell, cells, page, rows

pytestmark = pytest.mark.disable_socket

CARDS = card("pan", "$3.00") + card("pot", "$4.00")
PANELS = {
    "no class": "<p>$12.99</p>",
    "struck by a tag": "<p><del>$20.00</del> <ins>$12.99</ins></p>",
    "struck by a style": '<b style="text-decoration: line-through">$20.00</b><b>$12.99</b>',
    "struck by a class": '<span class="oldPrice">$20.00</span><span class="x">$12.99</span>',
    "struck by a style sheet": '<p><span class="a">$20.00</span><span class="b">$12.99</span></p>',
    "was and now": '<p class="price">Was $20.00, now $12.99</p>',
    "list price": "<table><tr><td>List price:</td><td>$20.00</td></tr>"
    "<tr><td>Price:</td><td>$12.99</td></tr><tr><td>You save:</td><td>$7.01</td></tr></table>",
    "regular and sale": '<div><span>Regular price</span><span class="price--regular">$20.00</span>'
    '<span>Sale price</span><span class="price--sale">$12.99</span></div>',
    "state on the wrapper": '<div class="price has-old-price"><s>$20</s> <b>$12.99</b></div>',
    "saving first": '<p class="price">Save $7.01</p><p class="price">$12.99</p>',
    "percentage": '<i>15% off</i><b class="m2c">$12.99</b>',
    "instalments": '<p>4 payments of <b class="price">$3.25</b></p><p>$12.99</p>',
    "monthly": '<p><span class="price">$4.33</span>/month</p><p>$12.99</p>',
    "parcelas": '<p>3x de <b class="preco">R$ 4,33</b></p><p>R$ 12,99</p>',
    "threshold": "<p>Free delivery on orders over <b>$10.00</b></p><p>$12.99</p>",
    "free delivery above": "<p>Free delivery</p><p>$12.99</p>",
    "free delivery after": "<p><b>$12.99</b> <span>Free shipping</span></p>",
    "shipping note": "<p><b>12,99 €</b> inkl. MwSt., zzgl. Versand</p>",
    "unit price": '<p class="price">8,66 € / kg</p><p class="price">12,99 €</p>',
    "with and without tax": '<p class="price">£10.83 ex VAT</p><p class="price">£12.99 inc VAT</p>',
    "tax in brackets": '<p class="price">£12.99 (£10.83 ex VAT)</p>',
    "hidden": '<p class="price" style="display:none">$9.00</p><p hidden>$8.00</p><p>$12.99</p>',
    "raised cents": "<p>$12<sup>99</sup></p>",
    "all apart": "<p><span>$</span><span>12</span><span>.</span><span>99</span></p>",
    "sign between": "<p>12<sup>€99</sup></p>",
    "sign last": '<p><span>12,</span><span class="c">99</span><span>zł</span></p>',
    "comments": "<p>$<!-- -->12<!-- -->.<!-- -->99</p>",
    "sign drawn by a style": '<p class="product-price">12.99</p>',
    "range": '<p class="price">12,99 – 19,99 €</p>',
    "surcharge": "<p>$12.99</p><label>Gift box <span>+ $4.00</span></label>",
    "only a list price": "<p>List price: $12.99</p>",
    "tax label": "<p>Price incl. tax: $12.99</p>",
    "discounted": "<p>Цена со скидкой: 12,99 ₽</p>",
    "free delivery badge": "<p><span>Free shipping</span> <b>$12.99</b></p>",
    "link to the terms": '<div class="card"><b>$12.99</b><a href="/t"><img>Returns</a></div>',
    "Russian": "<p>Старая цена: 20 руб.</p><p>Цена: 12,99 руб.</p>",
    "Arabic digits": "<p>١٢٫٩٩ ر.س</p>",
    "brand logo": '<div><a href="/acme"><img src="a.png"></a><p class="price">$12.99</p></div>',
}


@pytest.mark.parametrize("panel", PANELS.values(), ids=PANELS)
def test_the_price_is_todays_price_of_the_pages_own_product(panel):
    assert cell(page(panel + BUY, CARDS), "price") == "12.99"


NEIGHBOURS = {
    "cards": CARDS,
    "one card": '<li><a href="/pan">Pan</a> <span class="price">$3.00</span></li>',
    "named": '<div class="upsells">Pan <span class="price">$3.00</span></div>',
    "announced": '<h2>Kunden kauften auch</h2><p>Pan <span class="price">3,00 €</span></p>',
    "aside": f'<aside>Pan <span class="price">$3.00</span>{BUY}</aside>',
    "titled": f'<div><h3>Pan</h3><span class="price">$3.00</span>{BUY}</div>',
    "linked": '<a href="/pan">Pan <span class="price">$3.00</span></a>',
    "its former price": "<p><del>$20.00</del></p>",
}


@pytest.mark.parametrize("neighbour", NEIGHBOURS.values(), ids=NEIGHBOURS)
def test_a_sold_out_product_never_takes_a_neighbours_price(neighbour):
    found = rows(page('<p class="sold-out">Sold out</p>', neighbour))
    assert cells(found, "name", "price", "availability") == [("Blue mug", None, "OutOfStock")]


@pytest.mark.parametrize(
    "body",
    [
        page("", CARDS),
        page("<p>Our founder sold her first mug for $5 at a market, many years ago.</p>"),
        page('<div class="filters"><span class="price">$10</span></div>', CARDS),
        page('<a href="/support">Purchase</a>'),
        page(f"<p>{'Glazes vary. ' * 12}<i>Cobalt</i> is not available to amateurs.</p>"),
        "<h1>Not found</h1>",
        "",
    ],
    ids=["listing", "article", "filter", "link", "prose", "error", "empty"],
)
def test_a_page_without_a_product_has_no_row(body):
    assert rows(body) == []


@pytest.mark.parametrize(
    ("panel", "sku"),
    [
        ("<p>SKU: M-100</p>", "M-100"),
        ("<p><b>Art.-Nr.:</b> 004.028.13</p>", "004.028.13"),
        ("<dl><dt>Référence</dt><dd>MUG-BLEU</dd></dl>", "MUG-BLEU"),
        ("<p>Brand: Acme | Item #48213 | New</p>", "48213"),
        ("<p>Артикул 0638</p>", "0638"),
        ("<p>商品番号：AB12</p>", "AB12"),
        ('<span class="product-sku">M100</span>', "M100"),
        ("<p>Model: X-1</p><p>SKU: M-100</p>", "M-100"),
        ('<div style="display:none"><p>SKU: M-100</p></div>', "M-100"),
        ("<p>SKU: N/A</p>", None),
        ("<p>Use promo code SAVE10 today</p>", None),
        ("<table><tr><th>SKU</th><td></td></tr><tr><th>2024</th></tr></table>", None),
        ('<div class="related"><p>SKU: P-200</p></div>', None),
    ],
)
def test_a_sku_is_read_from_its_label(panel, sku):
    assert cell(page(f"<p>$12.99</p>{BUY}{panel}"), "sku") == sku


@pytest.mark.parametrize(
    ("panel", "sku"),
    [('<input type="hidden" name="product_id" value="482130">', "482130"), ("", None)],
)
def test_a_number_in_the_address_is_a_sku_only_if_the_page_confirms_it(panel, sku):
    assert cell(page(f"$12.99{BUY}{panel}"), "sku", url="https://shop.example/p/482130") == sku


@pytest.mark.parametrize(
    ("panel", "status"),
    [
        (BUY, "InStock"),
        ("<p>Auf Lager</p>", "InStock"),
        ("<p>Nicht auf Lager</p>", "OutOfStock"),
        ("<p>Нет в наличии</p>", "OutOfStock"),
        ('<button class="add-to-cart" disabled>Sold out</button>', "OutOfStock"),
        ("<button>Pre-order</button>", "PreOrder"),
        (f'<span class="badge">Sold out</span>{BUY}', "InStock"),
        (f"<select><option>XL - sold out</option></select>{BUY}", "InStock"),
        ("", None),
    ],
)
def test_availability_comes_from_the_notice_and_the_button(panel, status):
    assert cell(page(f'<p class="price">$12.99</p>{panel}'), "availability") == status


def test_the_other_columns_are_read_too():
    panel = (
        '<img alt="Blue mug" src="/mug.jpg"><p class="price">£12.99</p>'
        "<p>Marke: <a href='/acme'>Acme</a></p><p>EAN: 4006381333931</p>"
    )
    assert cells(rows(page(panel)), "currency", "brand", "gtin", "image") == [
        ("GBP", "Acme", "4006381333931", "https://shop.example/mug.jpg")
    ]


def test_the_heading_is_the_one_that_the_title_names():
    body = (
        '<title>Blue mug - Pottery</title><h1 class="logo"><a href="/">Pottery</a></h1>'
        f"<div><h2>Blue mug</h2><p>$12.99</p>{BUY}</div>"
    )
    assert cell(body, "name") == "Blue mug"


@pytest.mark.parametrize(
    ("text", "lang", "host", "locale", "expected"),
    [
        ("$ 2.190", "es-AR", "shop.example", None, ("2190.00", "ARS")),
        ("$12.99", "en-US", "shop.example.ca", None, ("12.99", "CAD")),
        ("$12.99", "en", "shop.example", "en_AU", ("12.99", "AUD")),
        ("1.299 kr", "da", "shop.example", None, ("1299.00", "DKK")),
        ("99 kr", "zz", "shop.example", None, ("99.00", None)),
    ],
)
def test_the_shops_region_settles_signs_and_marks(text, lang, host, locale, expected):
    found = rows(page(f"<p>{text}</p>{BUY}", lang=lang), url=f"https://{host}/mug", locale=locale)
    assert cells(found, "price", "currency") == [expected]


def test_a_drop_down_with_prices_gives_offers():
    options = (
        '<option value="">Choose</option><option>Small - $10.00</option>'
        "<option>Large - $14.00</option><option disabled>Huge - Sold out</option>"
    )
    found = rows(page(f"<p>$10.00</p><select>{options}</select>{BUY}"), "offers")
    assert cells(found, "variant", "price", "availability") == [
        ("Small", "10.00", "InStock"),
        ("Large", "14.00", "InStock"),
        ("Huge", None, "OutOfStock"),
    ]
