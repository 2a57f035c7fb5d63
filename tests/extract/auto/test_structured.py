"""Pages that describe their product to programs, rightly or not."""

import json
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.extract.auto.pages import (
    BUY,
    URL,
    card,
    cell,
    cells,
    json_ld,
    offer,
    page,
    product,
    rows,
)

pytestmark = pytest.mark.disable_socket

SIZES = [("Small", "M-S", "10.00"), ("Medium", "M-M", "12.00"), ("Large", "M-L", "14.00")]


def shopify(price, title="Blue mug", handle="blue-mug"):
    variants = [
        {"id": sku, "title": size, "option1": size, "sku": sku, "price": price(amount)}
        for size, sku, amount in SIZES
    ]
    return {"title": title, "handle": handle, "vendor": "Acme", "variants": variants}


def cents(amount):
    return int(Decimal(amount) * 100)


def test_json_ld_fills_every_column():
    thing = product(
        sku=100,
        gtin12="036000291452",
        brand={"@type": "Brand", "name": "Acme &amp; Co"},
        image=[{"@type": "ImageObject", "url": "/mug.jpg"}],
        offers=offer(12.5, availability="http://schema.org/LimitedAvailability"),
    )
    assert rows(page("", head=json_ld(thing)), locale="de_DE") == [
        {
            "name": "Blue mug",
            "sku": "100",
            "gtin": "036000291452",
            "brand": "Acme & Co",
            "price": Decimal("12.50"),
            "currency": "USD",
            "availability": "LimitedAvailability",
            "url": URL,
            "image": "https://shop.example/mug.jpg",
        }
    ]


SPECIFIED = [
    {"price": 20, "priceType": "https://schema.org/StrikethroughPrice"},
    {"price": 5, "referenceQuantity": {"unitCode": "KGM"}},
    {"price": 12.99},
]
SOURCES = {
    "aggregate": json_ld(product(offers={"@type": "AggregateOffer", "lowPrice": "12.99"})),
    "specification": json_ld(product(offers={"priceSpecification": SPECIFIED})),
    "comma": json_ld(product(offers=offer("12,99"))),
    "microdata": '<div itemscope itemtype="http://schema.org/Product"><div itemprop="offers" '
    'itemscope itemtype="http://schema.org/Offer">'
    '<meta itemprop="price" content="12.99"></div></div>',
    "RDFa": '<div typeof="schema:Product"><i property="schema:price" content="12.99"></i></div>',
    "meta": '<meta property="product:price:amount" content="12.99">',
    "state": '<script>window.state = {page: {item: {name: "Blue mug", price: {value: 12.99}},'
    'others: [{name: "Pan", price: 3.5}]}};</script>',
    "minor units": '<script type="application/json">'
    '{"name": "Blue mug", "price": {"centAmount": 1299}}</script>',
    "broken JSON-LD": '<script type="application/ld+json">{"@type": "Product", "na</script>'
    '<p class="price">$12.99</p>',
}


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_each_source_gives_the_price(source):
    assert cell(page(source), "price") == "12.99"


@pytest.mark.parametrize(
    ("claim", "panel", "price"),
    [
        (20, f"<p><del>$20.00</del> $12.99</p>{BUY}", "12.99"),
        (20, f'<p class="price">$12.99</p>{BUY}', "12.99"),
        (0, f"<p>$12.99</p>{BUY}", "12.99"),
        (20, "<p>Sold out</p>", None),
        (20, "<p>Its predecessor of ten years ago cost only $12.99 in most places.</p>", "20.00"),
        (20, f'<p class="price">$12.99</p><h3>Or</h3><p class="price">$20.00</p>{BUY}', "20.00"),
    ],
    ids=["struck", "changed", "zero", "sold out", "prose", "close call"],
)
def test_stale_data_gives_way_only_to_a_plain_page(claim, panel, price):
    thing = product(offers=offer(claim, availability="InStock"))
    assert cell(page(panel, head=json_ld(thing)), "price") == price


def test_a_neighbours_data_is_not_the_pages_own():
    pan = json_ld(product("Pan", sku="P-1", url="/products/pan", offers=offer(3)))
    assert cells(rows(page("<p>Sold out</p>", pan)), "name", "sku", "price") == [
        ("Blue mug", None, None)
    ]


def test_a_listing_with_data_for_each_card_has_no_row():
    things = [product(f"{name} blue mug", offers=offer(3)) for name in ("Tall", "Wide")]
    assert rows(page("", card("tall", "$3.00") + card("wide", "$3.00"), json_ld(things))) == []


def test_an_integer_that_may_be_cents_is_no_price():
    state = '<script>var p = {"name": "Blue mug", "price": 1299}</script>'
    assert cell(page(state + BUY), "price") is None


OFFERS = [offer(price, sku=sku, name=size) for size, sku, price in SIZES]
MEMBERS = [product(f"Blue mug {s}", size=s, sku=sku, offers=offer(p)) for s, sku, p in SIZES]
VARIATIONS = [{"attributes": {"size": s}, "sku": k, "display_price": p} for s, k, p in SIZES]
ANALYTICS = [
    {"name": f"Blue mug - {size}", "public_title": size, "sku": sku, "price": cents(price)}
    for size, sku, price in SIZES
]
VARIANTS = {
    "offers": json_ld(product(offers=OFFERS)),
    "aggregate": json_ld(product(offers={"@type": "AggregateOffer", "offers": OFFERS})),
    "group": json_ld({"@type": "ProductGroup", "name": "Blue mug", "hasVariant": MEMBERS}),
    "Shopify": f'<script type="application/json">{json.dumps(shopify(cents))}</script>',
    "analytics": f"<script>var meta = {json.dumps({'product': {'variants': ANALYTICS}})};</script>",
    "WooCommerce": f"<form data-product_variations='{json.dumps(VARIATIONS)}'></form>",
}
CAROUSEL = (
    card("pan", "$3.00")
    + json_ld(product("Pan", offers=[offer(3, sku=f"P-{n}") for n in range(5)]))
    + f"<script>var next = {json.dumps(shopify(lambda _: 300, 'Pan', 'pan'))}</script>"
)


@pytest.mark.parametrize("source", VARIANTS.values(), ids=VARIANTS)
def test_three_variants_are_three_offers_and_none_is_from_the_carousel(source):
    body = page(source + BUY, CAROUSEL)
    assert cells(rows(body, "offers"), "variant", "sku", "price") == SIZES
    assert cells(rows(body), "name", "price") == [("Blue mug", "10.00")]


def test_the_variant_in_the_address_sets_the_products_price():
    offers = [offer(price, url=f"?variant={sku}") for _, sku, price in SIZES]
    assert cell(page(json_ld(product(offers=offers))), "price", url=f"{URL}?variant=M-L") == "14.00"


def test_offers_with_nothing_but_a_price_still_have_distinct_keys():
    found = rows(page(json_ld(product(offers=[offer(1), offer(2)]))), "offers")
    assert cells(found, "variant") == [("offer",), ("offer 2",)]


def test_a_shopify_catalogue_gives_each_product_its_own_address():
    catalogue = {"products": [shopify(str), shopify(str, "Pan", "pan")]}
    url = "https://shop.example/products.json"
    assert cells(rows(catalogue, url=url), "name", "brand", "price", "url") == [
        ("Blue mug", "Acme", "10.00", URL),
        ("Pan", "Acme", "10.00", "https://shop.example/products/pan"),
    ]
    assert cells(rows(catalogue, "offers", url), "variant", "sku", "price") == SIZES * 2


def test_products_of_an_api_without_addresses_have_distinct_keys():
    items = [{"name": "Mug", "sku": "M 1", "price": 12}, {"name": "Pan", "price": "3.50"}]
    assert cells(rows({"items": items}), "price", "url") == [
        ("12.00", f"{URL}#M%201"),
        ("3.50", f"{URL}#Pan"),
    ]


@pytest.mark.parametrize(
    ("url", "canonical", "expected"),
    [
        ("/sale/mug", "/mug", "/mug"),
        ("/mug?utm_source=x", "/mug", "/mug"),
        ("/big-blue-mug?position=6", "/big-blue-mug", "/big-blue-mug"),
        ("/big-blue-mug?variant=6", "/big-blue-mug", "/big-blue-mug?variant=6"),
        ("/mug", "/", "/mug"),
        ("/mugs/blue", "/mugs/", "/mugs/blue"),
        ("/item.php?id=7", "/item.php", "/item.php?id=7"),
    ],
)
def test_a_canonical_address_is_used_unless_other_products_may_share_it(url, canonical, expected):
    body = page(f"$12.99{BUY}", head=f'<link rel="canonical" href="{canonical}">')
    assert cell(body, "url", url=f"https://shop.example{url}") == f"https://shop.example{expected}"


KEYS = "name price offers variants sku image url brand hasVariant priceSpecification value handle"
JUNK = st.recursive(
    st.sampled_from([None, True, 0, -1, 12.5, 1e300, "", "Blue mug", "9.99", "http://[", "{{x}}"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=5)
    ),
    max_leaves=12,
)


@settings(derandomize=True, database=None, max_examples=200, deadline=None)
@given(st.dictionaries(st.sampled_from(KEYS.split()), JUNK))
def test_data_of_any_shape_gives_well_typed_rows(junk):
    script = f"<script>var p = {json.dumps(junk)}</script>"
    for body in (page(json_ld(product() | junk) + script), junk):
        for row in rows(body, "offers"):
            price = row.pop("price")
            assert price is None or price > 0
            assert row["url"]
            assert all(value is None or isinstance(value, str) for value in row.values())


@pytest.mark.parametrize(
    "price",
    [{"centAmount": 1200, "fractionDigits": 0}, {"price": "1200", "currency_minor_unit": 0}],
)
def test_a_currency_without_minor_units_is_not_divided(price):
    record = json.dumps({"name": "Blue mug", "price": price})
    assert cell(page(f'<script type="application/json">{record}</script>'), "price") == "1200.00"
