import json

import pytest

from tests.benchmarks import auto
from tests.extract.auto.pages import BUY, card, json_ld, offer, page, product
from tests.support.data import cases
from tests.support.pages import SITE, rows_of

SPEC = """
    fetch: {{start: "{start}", follow: a}}
    extract: {{auto: {kind}}}
"""


def test_a_spec_without_selectors_delivers_each_variant(site, project):
    sizes = [offer(10, name="Small"), offer(14, name="Large")]
    site["/"] = '<a href="/mug">Mug</a><a href="/plain">Plain</a><a href="/about">About</a>'
    site["/mug"] = page(BUY, card("pan", "$3.00"), json_ld(product(offers=sizes)))
    site["/plain"] = page(f"<p><s>$9</s> $7<sup>50</sup></p>{BUY}")
    site["/about"] = "<h1>About us</h1><p>We make mugs.</p>"
    project.spec("mugs", SPEC.format(start=site.url(), kind="offers"))
    project.run("mugs")
    assert sorted((r["url"], r["variant"], r["price"]) for r in project.csv("out/mugs.csv")) == [
        (site.url("/mug"), "Large", "14.00"),
        (site.url("/mug"), "Small", "10.00"),
        (site.url("/plain"), "", "7.50"),
    ]


@pytest.mark.disable_socket
def test_offers_are_keyed_by_address_and_variant():
    sizes = [offer(10, name="Small"), offer(14, name="Large")]
    found = rows_of("{auto: offers}", page(BUY, head=json_ld(product(offers=sizes))))
    assert [(row.key, row.valid) for row in found] == [
        (f"{SITE}/|Small", True),
        (f"{SITE}/|Large", True),
    ]


def test_a_saved_page_can_be_tried(site, project):
    project.spec("mugs", SPEC.format(start=site.url(), kind="product"))
    project.write("mug.html", page(f"<p>£12.99</p><p>SKU: M-100</p>{BUY}"))
    row = json.loads(project.winnow("try", "mugs", "mug.html", "--json").out, parse_float=str)
    assert (row["valid"], row["data"]["sku"], row["data"]["price"]) == (True, "M-100", "12.99")


@pytest.mark.disable_socket
def test_the_real_pages_meet_the_targets():
    counts = auto.score(auto.VIEWS[0])["all"]
    assert auto.f1(counts["price"]) >= 0.88
    assert auto.f1(counts["sku"]) >= 0.75


@pytest.mark.disable_socket
def test_the_books_are_read_without_selectors():
    assert [case["file"] for case in cases("books")[::5] if not auto.book_is_right(case)] == []
