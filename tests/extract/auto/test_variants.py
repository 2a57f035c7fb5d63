"""Which prices are a product's variants', and which of them is today's."""

import json

import pytest

from tests.extract.auto.pages import BUY, URL, cell, cells, json_ld, offer, page, product, rows

pytestmark = pytest.mark.disable_socket


def script(value):
    return f'<script type="application/json">{json.dumps(value)}</script>'


SHOPIFY = script(
    {
        "title": "Blue mug",
        "handle": "blue-mug",
        "variants": [
            {"id": 71, "title": "S", "option1": "S", "sku": "M-S", "price": 1000},
            {"id": 72, "title": "L", "option1": "L", "sku": "M-L", "price": 1200},
        ],
    }
)


def test_the_address_chooses_the_variant_though_the_theme_shows_the_first():
    found = rows(page(f'<p class="price">$10.00</p>{BUY}{SHOPIFY}'), url=f"{URL}?variant=72")
    assert cells(found, "sku", "price") == [("M-L", "12.00")]


def test_named_variants_are_preferred_to_as_many_unnamed_ones():
    head = json_ld(product(offers=[offer(10), offer(12)]))
    found = rows(page(BUY + SHOPIFY, head=head), "offers")
    assert cells(found, "variant", "sku") == [("S", "M-S"), ("L", "M-L")]


@pytest.mark.parametrize(
    ("stated", "panel", "prices"),
    [
        ((10, 12), "<del>$10.00</del> <ins>$8.00</ins>", ["8.00", None]),
        ((10, 10), "<del>$10.00</del> <ins>$8.00</ins>", ["8.00", "8.00"]),
        ((1000, 1200), "$10.00", ["10.00", "12.00"]),
    ],
    ids=["in doubt", "alike", "in cents"],
)
def test_variants_do_not_keep_prices_that_the_page_overrules(stated, panel, prices):
    head = json_ld(product(offers=[offer(stated[0], name="S"), offer(stated[1], name="L")]))
    found = rows(page(f'<p class="price">{panel}</p>{BUY}', head=head), "offers")
    assert [price for (price,) in cells(found, "price")] == prices


def test_a_drop_down_of_extras_is_not_a_list_of_variants():
    plans = "<select><option>1 year $4.00</option><option>2 years $9.00</option></select>"
    found = rows(page(f'<p class="price">$100.00</p>{plans}{BUY}'), "offers")
    assert cells(found, "variant", "price") == [(None, "100.00")]


NODES = [{"title": size, "price": {"amount": "10.0"}} for size in "SL"]


@pytest.mark.parametrize(
    "variants",
    [
        {"nodes": NODES},
        {"edges": [{"node": node} for node in NODES]},
        [{"title": size, "price": 10} for size in "SL"],
    ],
    ids=["nodes", "edges", "whole units"],
)
def test_an_apis_variants_are_read(variants):
    found = rows({"title": "Mug", "handle": "mug", "variants": variants}, "offers")
    assert cells(found, "variant", "price") == [("S", "10.00"), ("L", "10.00")]


@pytest.mark.parametrize("sale", [{"sale_price": "0.00"}, {"sale_price": "9.00", "on_sale": False}])
def test_a_lapsed_sale_price_is_not_the_price(sale):
    assert cell({"name": "Mug", "price": "12.00", **sale}, "price") == "12.00"


def test_a_related_product_of_the_same_name_lends_nothing():
    other = script({"related": [{"name": "Blue mug", "price": "7.00", "sku": "X-2", "url": "/x"}]})
    assert cells(rows(page(f"<p>$10.00</p>{BUY}{other}")), "sku", "url") == [(None, URL)]


def test_the_sku_that_buyers_see_beats_an_id_that_they_do_not():
    head = json_ld(product(sku="90210", offers=offer(10)))
    assert cell(page("<p>SKU: M-100</p>", head=head), "sku") == "M-100"
