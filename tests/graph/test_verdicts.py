"""Quarantine, approval and the baseline. The checks themselves are tested in tests/quality."""

from decimal import Decimal

import pytest

from tests.support.shop import Shop, states, table
from tests.support.site import Reply

OUTPUTS = ("out/shop.csv", "artifacts/shop/accepted.jsonl")


@pytest.fixture
def halved(site, project):
    """Run 1 is accepted with 24 rows, and run 2 is quarantined with 12."""
    shop = Shop(site, project)
    project.run("shop")
    shop.everything = shop.products
    shop.stock(shop.products[:12])
    shop.result = project.crawl("shop", code="fail")
    return shop


def test_a_banner_is_quarantined_and_a_fixed_selector_delivers_with_no_request(site, project):
    shop = Shop(site, project, detail=True)
    project.run("shop")
    before = [project.read(path) for path in OUTPUTS]
    shop.show_banner()
    shop.change(0, price=shop.products[0].price + 1)

    assert "description" in project.crawl("shop", code="fail").err
    assert [project.read(path) for path in OUTPUTS] == before
    assert project.json("artifacts/shop/drift.json")["findings"][0]["field"] == "description"
    assert "description" in project.winnow("replay", 2, code="fail").err
    assert "quarantined" in project.doit("run", "deliver:shop", code="fail").err
    assert project.run("shop", code="fail").ran == ["spec:shop"]

    site.hits.clear()
    project.edit("shop", "main p", "p.description")
    project.run("shop")
    assert site.hits == []
    assert table(project)["K-100"]["price"] == str(shop.products[0].price)
    assert states(project) == ["succeeded", "quarantined", "succeeded"]


def test_a_quarantined_run_never_becomes_the_baseline_by_repetition(halved, project):
    assert "24" in halved.result.err
    assert "12" in halved.result.err
    project.crawl("shop", code="fail")
    project.doit("forget")
    project.run("shop", code="fail")

    assert states(project) == ["succeeded", "quarantined", "quarantined"]
    assert len(table(project)) == 24


def test_an_approval_delivers_those_rows_and_moves_the_baseline(halved, project):
    assert "say why" in project.winnow("approve", 2, "--reason", " ", code="fail").err
    assert "only a quarantined" in project.winnow("approve", 1, "--reason", "x", code="fail").err
    project.winnow("approve", 2, "--reason", "Half the range was withdrawn")

    assert "approved: Half the range was withdrawn" in project.doit().out
    assert len(table(project)) == len(project.jsonl("artifacts/shop/accepted.jsonl")) == 12
    assert project.json("artifacts/shop/run.json")["approval"]["reason"].startswith("Half")
    project.crawl("shop")
    assert states(project) == ["succeeded"] * 3


def test_an_approval_does_not_cover_other_rows_from_the_same_pages(halved, project):
    project.edit("shop", "name: h3", "name: .stock")
    project.run("shop", code="fail")
    project.edit("shop", "rows: li.product", "rows: li.product:first-child")
    project.winnow("approve", 2, "--reason", "Half the range was withdrawn")
    project.run("shop", code="fail")

    assert len(table(project)) == 12
    assert table(project)["K-100"]["name"] == halved.products[0].name


def test_approving_an_older_crawl_rolls_nothing_back(halved, project):
    halved.stock(halved.everything)
    halved.change(0, price=halved.products[0].price + 1)
    project.crawl("shop")
    before = [project.read(path) for path in OUTPUTS]

    assert "stays the baseline" in project.winnow("approve", 2, "--reason", "Late").out
    project.winnow("replay", 2)
    project.crawl("shop")
    assert [project.read(path) for path in OUTPUTS] == before


def test_a_wider_tolerance_judges_the_same_run_again(halved, site, project):
    site.hits.clear()
    project.edit("shop", "extract:", "drift: {row_count: 0.6, key_turnover: 0.6}\nextract:")

    assert "extract:shop" not in project.run("shop").ran
    assert states(project) == ["succeeded", "succeeded"]
    assert (len(table(project)), site.hits) == (12, [])


def test_extracting_an_older_crawl_keeps_its_time_and_rolls_nothing_back(site, project):
    shop = Shop(site, project)
    project.run("shop")
    shop.change(0, price=shop.products[0].price + 1)
    project.crawl("shop")
    assert "no new run" in project.winnow("reextract", 1).out
    project.edit("shop", "    name: h3", "    name: h3\n    stock: .stock")
    project.run("shop")
    before = [project.read(path) for path in (*OUTPUTS, "artifacts/shop/rows.jsonl")]
    site.hits.clear()

    project.winnow("reextract", 1)
    assert "run 3 succeeded" in project.run("shop").out

    assert [project.read(path) for path in (*OUTPUTS, "artifacts/shop/rows.jsonl")] == before
    assert project.runs[3]["observed_at"] == project.runs[0]["observed_at"]
    revised = project.jsonl("artifacts/shop/runs/4/rows.jsonl")[0]["data"]
    assert revised["price"] == shop.products[0].price - 1
    assert revised["stock"]
    assert site.hits == []


def test_a_changed_key_replaces_the_rows_even_while_removals_wait(site, project):
    Shop(site, project, more="deliver: {to: out/shop.csv, removed_after: 3}\n")
    project.run("shop")
    project.edit("shop", "key: sku", "key: [sku, name]")
    project.run("shop")

    assert len(table(project)) == 24
    assert all("|" in row["key"] for row in project.jsonl("artifacts/shop/accepted.jsonl"))


def test_a_removal_waits_for_so_many_complete_crawls(site, project):
    shop = Shop(site, project, more="deliver: {to: out/shop.csv, removed_after: 2}\n")
    project.run("shop")
    everything = shop.products
    for products in (everything[:-1], everything, everything[:-1]):
        shop.stock(products)
        project.crawl("shop")
    project.edit("shop", "    name: h3", "    name: h3\n    stock: .stock")
    project.run("shop")
    assert "K-123" in table(project)

    project.crawl("shop")
    assert "K-123" not in table(project)


def test_a_lost_next_page_delivers_changes_but_removes_no_row(site, project):
    shop = Shop(site, project)
    project.run("shop")
    shop.change(0, price=shop.products[0].price + 1)
    del site["/page/2"]

    assert "incomplete" in project.crawl("shop").out
    assert len(table(project)) == 24
    assert table(project)["K-100"]["price"] == str(shop.products[0].price)

    shop.stock(shop.products[:8])
    assert "24" in project.crawl("shop", code="fail").err


def test_rows_behind_a_newly_forbidden_link_stay_while_others_are_removed(site, project):
    shop = Shop(site, project, 40)
    project.run("shop")
    site["/robots.txt"] = Reply("User-agent: *\nDisallow: /page/3\n", type="text/plain")
    site["/"] = site.routes["/"].replace('"product" data-sku="K-100"', '"withdrawn"')
    for day in (2, 4):
        project.shift = day * 86400
        project.run("shop")

    assert sorted(table(project)) == [product.sku for product in shop.products[1:]]
    assert project.runs[-1]["rows_withheld"] == 24


def test_a_failed_detail_page_keeps_the_row_and_a_missing_one_gives_nulls(site, project):
    shop = Shop(site, project, detail=True)
    project.run("shop")
    before = table(project)
    shop.change(0, price=Decimal("5.00"))
    site["/product/k-100"] = Reply("No", 400)
    del site["/product/k-101"]

    assert "K-100" in project.crawl("shop").out
    assert table(project) == before | {"K-101": before["K-101"] | {"description": ""}}


@pytest.mark.parametrize(
    ("path", "reply", "words"),
    [
        ("/", Reply("No", 403), "the site refused us"),
        ("/", Reply("Oops", 500), "the site is down"),
        ("/", Reply(b"{broken", type="application/json"), "the spec broke"),
    ],
)
def test_a_failure_says_whose_it_is_and_leaves_the_last_good_output(
    site, project, path, reply, words
):
    Shop(site, project)
    project.run("shop")
    before = [project.read(path) for path in OUTPUTS]
    site[path] = reply

    assert words in project.crawl("shop", code="fail").err
    assert words in project.json("artifacts/shop/run.json")["reason"]
    assert states(project) == ["succeeded", "failed"]
    assert [project.read(path) for path in OUTPUTS] == before
