"""The gate as a user meets it: the bundled shop on a real server, through doit."""

import re

import pytest
from msgspec.structs import replace

from pipeline.cli import shop

SPEC = """
fetch: {{start: "{start}", next: "a[rel=next]"}}
extract:
  rows: li.product
  key: sku
  fields:
    sku: "::attr(data-sku)"
    name: h3
    price: {{css: .price, as: money}}
    stock: {{css: .stock, as: integer}}
"""
PRODUCTS = shop.catalogue(48)
TABLES = ("out/shop.csv", "artifacts/shop/accepted.jsonl")


def serve(site, products=PRODUCTS):
    for path, page in shop.pages(products).items():
        site[path] = page


def findings(project):
    return [(f["field"], f["check"]) for f in project.json("artifacts/shop/drift.json")["findings"]]


@pytest.fixture
def delivered(site, project):
    serve(site)
    project.spec("shop", SPEC.format(start=site.url()))
    project.run("shop")
    assert project.json("artifacts/shop/drift.json")["compared"] is False
    return [project.read(path) for path in TABLES]


def test_a_banner_on_one_page_is_held_however_often_it_comes(site, project, delivered):
    site["/page/2"] = re.sub("<h3>.*?</h3>", f"<h3>{shop.BANNER}</h3>", site.routes["/page/2"])
    for _ in range(2):
        assert "name" in project.crawl("shop", code="fail").text
        assert findings(project) == [("name", "identical_rate")]
    assert [project.read(path) for path in TABLES] == delivered
    example = project.json("artifacts/shop/drift.json")["findings"][0]["examples"][0]
    assert example["url"] == site.url("/page/2")
    assert (example["old"]["name"], example["new"]["name"]) == (PRODUCTS[8].name, shop.BANNER)


def test_a_challenge_in_place_of_the_last_page_is_held(site, project, delivered):
    site["/page/6"] = "<h1>Press and hold the button</h1>"
    project.crawl("shop", code="fail")
    assert findings(project) == [(None, "lost_page")]
    assert [project.read(path) for path in TABLES] == delivered


def test_a_sale_with_turnover_and_reordering_is_delivered(site, project, delivered):
    today = shop.catalogue(52)[:3:-1]
    today[::2] = [replace(p, price=round(p.price * 7 / 10, 2), stock=3) for p in today[::2]]
    serve(site, today)
    project.crawl("shop")
    prices = {row["sku"]: row["price"] for row in project.csv("out/shop.csv")}
    assert prices == {product.sku: str(product.price) for product in today}


def test_an_approval_delivers_the_rows_and_moves_the_baseline(site, project, delivered):
    serve(site, [replace(product, price=product.price * 100) for product in PRODUCTS])
    project.crawl("shop", code="fail")
    assert findings(project) == [("price", "unit")]
    project.winnow("approve", str(project.runs[-1]["id"]), "--reason", "Prices are in pence now")
    project.crawl("shop")
    assert project.csv("out/shop.csv")[0]["price"] == str(PRODUCTS[0].price * 100)


def test_detail_pages_may_go_but_not_turn_into_a_banner(site, project):
    products = PRODUCTS[:8]
    serve(site, products)
    spec = SPEC.format(start=site.url()).replace('next: "a[rel=next]"', "follow: h3 a")
    project.spec("shop", spec + "  detail: {fields: {about: main p}}\n")
    project.run("shop")
    for product in products[:3]:
        del site[product.path]
    project.crawl("shop")
    for product in products[3:6]:
        site[product.path] = shop.pages(products, banner=True)[product.path]
    project.crawl("shop", code="fail")
    [finding] = project.json("artifacts/shop/drift.json")["findings"]
    assert finding["field"] == "about"
    assert finding["examples"][0]["url"] == site.url(products[3].path)


def test_an_edited_field_gets_the_absolute_checks_only(site, project, delivered):
    project.edit("shop", "name: h3", "name: h4")
    project.run("shop", code="fail")
    assert findings(project) == [("name", "never_filled")]
    project.edit("shop", "name: h4", 'name: "h3 a::attr(href)"')
    project.run("shop")
    assert project.csv("out/shop.csv")[0]["name"] == PRODUCTS[0].path


def test_the_terminal_shows_enough_to_decide(site, project):
    long = [replace(product, name=f"{product.name} {'and so on ' * 30}fin") for product in PRODUCTS]
    serve(site, long[:8])
    project.spec("shop", SPEC.format(start=site.url()))
    project.run("shop")
    serve(site, [replace(product, name=f"{product.name} Add to basket") for product in long[:8]])
    told = project.crawl("shop", code="fail").err
    for part in ("- name ", "label_leak", "before:", "after:", "limit:", site.url(), "approve 2"):
        assert part in told
    assert re.search('old: ….* fin"\n +new: ….* fin Add to basket"', told)
    assert project.winnow("show", 2).out.count("old: ") == 5
    assert 'fin Add to basket"' in project.winnow("diff", 2).out
