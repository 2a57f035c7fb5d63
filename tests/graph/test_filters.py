"""Computed fields and `extract.where`, as the gate and the sinks see them."""

from decimal import Decimal

from tests.support.shop import Shop, states, table


def shop_with(site, project, where, size=40):
    shop = Shop(site, project, size, more=f"  where: {where}\n")
    project.edit("shop", "  key:", "    net: {expr: price / 1.2, as: money}\n  key:")
    return shop


def findings(project):
    return [(f["field"], f["check"]) for f in project.json("artifacts/shop/drift.json")["findings"]]


def test_prices_that_cross_a_filter_are_no_lost_pages_and_an_edit_costs_no_request(site, project):
    shop = shop_with(site, project, "price < 20.5")
    for number in range(24):
        shop.change(number, price=Decimal("20.00") + Decimal(number) / 100)
    cheap = sum(product.price < 20.5 for product in shop.products)
    assert f"{cheap} rows ({40 - cheap} more filtered out)" in project.run("shop").text
    assert len(project.jsonl("artifacts/shop/filtered.jsonl")) == 40 - cheap

    for number in range(8, 16):  # all of the second page
        shop.change(number, price=shop.products[number].price + Decimal(number) / 10)
    project.crawl("shop")
    assert len(table(project)) == cheap - 8

    hits = len(site.hits)
    for old, new in (("price < 20.5", "price < 99"), ("price < 99", "price > 40"), ("1.2", "100")):
        project.edit("shop", old, new)
        project.run("shop")
    dear = {p.sku: p.price / 100 for p in shop.products if p.price > 40}
    assert {sku: Decimal(row["net"]) for sku, row in table(project).items()} == dear
    assert (set(states(project)), len(site.hits)) == ({"succeeded"}, hits)


def test_a_filter_that_drops_every_row_is_held(site, project):
    shop = shop_with(site, project, "price < 100", 16)
    project.run("shop")
    for number in range(16):
        shop.change(number, price=shop.products[number].price + 100)

    assert "No row passes extract.where" in project.crawl("shop", code="fail").text
    assert len(table(project)) == 16


def test_a_fault_is_found_behind_a_filter_and_told_on_the_field_that_was_read(site, project):
    shop = shop_with(site, project, "price > 0")
    project.run("shop")
    site["/page/2"] = site.routes["/page/2"].replace('class="price"', 'class="cost"')
    site["/page/3"] = site.routes["/page/3"].replace('class="price"', 'class="cost"')
    project.crawl("shop", code="fail")
    assert findings(project) == [("price", "null_rate")]

    for number in range(40):
        shop.change(number, price=shop.products[number].price * 100)
    project.crawl("shop", code="fail")
    assert [field for field, _ in findings(project)] == ["price"]


def test_the_summary_counts_what_an_optional_field_could_not_read(site, project):
    shop = Shop(site, project, 8)
    size = "    litres: {css: h3, as: quantity, unit: l, optional: true}\n"
    project.edit("shop", "  key:", size + "  key:")
    for number in range(6):
        shop.change(number, name=f"{shop.products[number].name} {number + 1}00 ml")
    assert "litres is optional, and null in 2 rows" in project.run("shop").text
    assert table(project)["K-100"]["litres"] == "0.1"
