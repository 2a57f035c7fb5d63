import json
from decimal import Decimal

import pytest

from tests.support.pages import SITE, Crawled, spec_of, values_of

pytestmark = pytest.mark.disable_socket
OFFERS = "{rows: {item: Offer}, fields: {name: {item: Product, json: name}, price: price}}"
PRODUCTS = "{rows: {item: Product}, fields: {name: name, price: offers.price}}"
PAGE = "fields: {name: {item: Product, json: name}, price: {item: Offer, json: price}}"


def ld(*things):
    return "".join(f'<script type="application/ld+json">{json.dumps(t)}</script>' for t in things)


def offer(price, **more):
    return {"@type": "Offer", "price": price, **more}


def product(name, price=None, **more):
    return {"@type": "Product", "name": name, **({"offers": offer(price)} if price else {}), **more}


def listed(*things):
    elements = [{"@type": "ListItem", "item": thing} for thing in things]
    return {"@type": "ItemList", "itemListElement": elements}


def micro(name, price=None, tag="b", inside="", attributes=""):
    offers = f"""<p itemprop=offers itemscope itemtype="http://schema.org/Offer">
        <meta itemprop=price content={price}></p>"""
    return f"""<div itemscope itemtype="https://schema.org/Product" {attributes}>
        <{tag} itemprop=name>{name}</{tag}>{offers if price else ""}{inside}</div>"""


MUG = product("Mug", "4")
SPELLINGS = {
    "plain": ld(MUG),
    "array": ld([{"@type": "WebSite", "name": "Shop"}, MUG]),
    "types": ld(MUG | {"@type": ["Thing", "http://schema.org/Product"]}),
    "prefixes": ld(
        {"@type": "schema:Product", "schema:name": {"@value": "Mug"}, "offers": [offer("4")]}
    ),
    "untyped offer": ld(product("Mug", offers={"price": "4"})),
    "reference": ld(
        {"@graph": [offer("4", **{"@id": "#o"}), product("Mug", offers={"@id": SITE + "/#o"})]}
    ),
    "two scripts": ld(product("Mug", **{"@id": "#p"}), {"@id": "#p", "offers": offer("4")}),
    "cycle": ld(product("Mug", **{"@id": "#p"}, offers=offer("4", itemOffered={"@id": "#p"}))),
    "offer first": ld(offer("4", itemOffered=product("Mug")), MUG),
    "main entity": ld({"@type": "ItemPage", "mainEntity": MUG}),
    "breadcrumb": ld(listed({"@id": "/"}) | {"@type": "BreadcrumbList"}, MUG | {"@id": "/"}),
    "review": ld(MUG | {"review": {"@type": "Review", "itemReviewed": product("Mug")}}),
    "entities": ld(product("&#77;ug", "4")),
    "semicolon": ld(MUG).replace("</script>", ";</script>"),
    "debris": '<script type="application/ld+json">{"a" 1}</script>' + ld(None, [], "x", MUG),
    "microdata": micro("Mug", "4"),
    "itemref": micro("Mug", "4", attributes="itemref=n").replace("itemprop=name", "")
    + "<i id=n itemprop=name>Mug</i>",
    "both": ld(MUG) + micro("Mug", "4"),
}


@pytest.mark.parametrize("extract", [OFFERS, PRODUCTS, PAGE], ids=["offers", "products", "page"])
@pytest.mark.parametrize("html", SPELLINGS.values(), ids=SPELLINGS)
def test_every_spelling_of_an_item_gives_the_same_row(extract, html):
    assert values_of(extract, html) == [("Mug", "4")]


PAN = product("Pan", "9")
NEIGHBOURS = {
    "list": lambda price: ld(listed(PAN), product("Mug", price)),
    "related": lambda price: ld(product("Mug", price, isRelatedTo=[PAN])),
    "by reference": lambda price: ld(
        PAN | {"@id": "#n"}, product("Mug", price, isSimilarTo={"@id": "#n"})
    ),
    "address": lambda price: ld(PAN | {"url": "/pan"}, product("Mug", price, url="/")),
    "heading": lambda price: ld(PAN, product("Mug", price)) + "<h1>Mug</h1>",
    "shared id": lambda price: ld(
        listed(PAN | {"@id": "#p"}), product("Mug", price, **{"@id": "#p"})
    ),
    "cards": lambda price: micro("Pan", "9") + micro("Mug", price, "h1"),
    "box": lambda price: f"<div class=related>{micro('Pan', '9')}</div>{micro('Mug', price)}",
    "nested": lambda price: micro("Mug", price, "h1", micro("Pan", "9")),
    "mixed": lambda price: ld(listed(PAN)) + micro("Mug", price),
}


@pytest.mark.parametrize("page", NEIGHBOURS.values(), ids=NEIGHBOURS)
def test_a_neighbour_is_never_taken_for_the_pages_own_product(page):
    assert values_of(OFFERS, page("4")) == values_of(PRODUCTS, page("4")) == [("Mug", "4")]
    assert values_of(PAGE, page(None)) == [("Mug", None)]
    assert values_of(OFFERS, page(None)) == []


@pytest.mark.parametrize(
    "html",
    [
        ld(listed(MUG, PAN)),
        ld(MUG, PAN) + "<h1>Kitchen</h1>",
        micro("Mug", "4") + micro("Pan", "9"),
    ],
)
def test_a_listing_gives_all_its_products(html):
    assert values_of(PRODUCTS, html) == values_of(OFFERS, html) == [("Mug", "4"), ("Pan", "9")]


@pytest.mark.parametrize(
    "thing",
    [
        product("Mug", offers=[offer(p) for p in "123"]),
        product("Mug", offers={"@type": "AggregateOffer", "offers": [offer(p) for p in "123"]}),
        {
            "@type": "ProductGroup",
            "name": "Mug",
            "hasVariant": [{"@type": "Product", "offers": offer(p)} for p in "123"],
        },
    ],
)
def test_three_variants_and_a_carousel_give_three_offers(thing):
    assert values_of(OFFERS, ld(listed(PAN), thing)) == [("Mug", p) for p in "123"]


@pytest.mark.parametrize(
    "path",
    [
        "offers.price",
        "offers[0].price",
        "offers[*].price",
        "offers[].price",
        "offers[?price].price",
    ],
)
@pytest.mark.parametrize("offers", [offer("4"), [offer("4"), offer("5")]])
def test_a_path_does_not_care_whether_there_is_one_value_or_several(path, offers):
    extract = f"fields: {{price: {{item: Product, json: '{path}'}}}}"
    assert values_of(extract, ld(product("Mug", offers=offers))) == [("4",)]


def test_a_nested_thing_stands_for_its_name_or_url():
    thing = product("Mug", brand={"@type": "Brand", "name": "Kiln"}, image=[{"url": "/m.jpg"}])
    extract = "{rows: {item: Product}, fields: {brand: brand, image: {json: image, as: url}}}"
    assert values_of(extract, ld(thing)) == [("Kiln", SITE + "/m.jpg")]


def test_an_item_in_a_field_stays_inside_its_row():
    html = f"<section>{micro('Mug')}</section><section>{micro('Pan', '9')}</section>"
    assert values_of("rows: section\n" + PAGE, html) == [("Mug", None), ("Pan", "9")]


@pytest.mark.parametrize(
    ("price", "amount"),
    [("<meta itemprop=price content=1.299>", "1.299"), ("<b itemprop=price>1.299 €</b>", "1299")],
)
def test_the_locale_applies_to_what_people_read_only(price, amount):
    extract = "{locale: de_DE, fields: {p: {item: Product, json: price, as: money}}}"
    assert values_of(extract, micro("Mug", inside=price)) == [(Decimal(amount),)]


def test_broken_json_ld_of_the_wanted_type_fails_the_page():
    html = ld(listed(PAN)) + '<script type="application/ld+json">{"@type": "Product", "na</script>'
    for extract in (PRODUCTS, OFFERS):
        result = Crawled().add("/", html).extract(spec_of(extract))
        assert result.rows == []
        assert "JSON-LD" in result.unreadable[0].reason


@pytest.mark.parametrize(
    "page",
    [
        ld(product("Mug, 300 ml"), product("Pan", "3")),
        ld(product("Pan", "3"), product("Mug, 300 ml")) + "<h1>Mug</h1>",
        "<title>Mug, 300 ml | Shop</title>" + ld(product("Pan", "3"), product("Mug, 300 ml")),
    ],
)
def test_one_row_never_mixes_two_products(page):
    assert values_of(PAGE, page + "<p>Sold out") == [("Mug, 300 ml", None)]


def test_a_product_that_a_review_widget_repeats_is_one_row():
    page = ld(product("Mug", aggregateRating={"ratingValue": "4"}), product("Mug", "1"))
    extract = "{rows: {item: Product}, fields: {p: offers.price, r: aggregateRating.ratingValue}}"
    assert values_of(extract, page) == [("1", "4")]
