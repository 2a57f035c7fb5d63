"""The specs of docs/cookbook.md, as printed, through the real task graph."""

import json
import re
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from tests.media.gallery import picture, png
from tests.support import scripted
from tests.support.data import REPOSITORY
from tests.support.files import xlsx
from tests.support.site import Reply

COOKBOOK = (REPOSITORY / "docs" / "cookbook.md").read_text("utf-8")
RECIPES = dict(re.findall(r"```yaml\n# specs/([\w-]+)\.yaml\n(.*?)```", COOKBOOK, re.S))
GUESS = "{rows: li, fields: {name: h3}}"
LOCKS = Path("/usr/share/doc/postgresql-doc-15/html/explicit-locking.html")


@pytest.fixture
def cook(site, project):
    """Runs a recipe against `site`, and gives the delivered rows as tuples of text."""

    def run(name):
        for other, text in RECIPES.items():
            project.spec(other, text.replace("https://shop.example", site.url("")))
        project.run(name)
        return sorted(tuple(row.values()) for row in project.csv(f"out/{name}.csv"))

    return run


def test_every_recipe_has_a_test():
    assert len(RECIPES) == COOKBOOK.count("```yaml")
    for name in RECIPES:
        assert any(test.startswith(f"test_{name.replace('-', '_')}_") for test in globals()), name


@pytest.fixture
def mugs(site):
    card = '<li class=product data-sku={0}><h3><a href="/m/{0}">{1}</a></h3><p class=price>{2}</li>'
    site["/mugs"] = card.format("A", "Tall", "£4.50") + '<a rel=next href="?page=2">More</a>'
    site["/mugs?page=2"] = card.format("B", "Wide", "<del>£9</del> <ins>£7</ins>")
    site["/m/A"] = "<table><tr><th>EAN</th><td>4006381333931</td></tr></table>"
    site["/m/B"] = "<dl><dt>EAN:</dt><dd>0012345678905</dd></dl>"


@pytest.mark.usefixtures("mugs")
def test_mugs_are_joined_with_their_own_detail_pages(cook):
    assert cook("mugs") == [
        ("A", "Tall", "4.50", "4006381333931"),
        ("B", "Wide", "7.00", "0012345678905"),
    ]


def test_offers_are_the_variants_and_none_from_the_carousel(site, cook):
    def offer(sku, price):
        stock = "https://schema.org/InStock"
        return {"@type": "Offer", "sku": sku, "price": price, "priceCurrency": "EUR"} | {
            "availability": stock
        }

    pan = {"@type": "Product", "name": "Pan", "offers": offer("P", 30)}
    graph = [
        {"@type": "ItemList", "itemListElement": [{"@type": "ListItem", "item": pan}]},
        {"@type": "Product", "name": "Mug", "offers": [offer("S", 4.5), offer("L", "6.00")]},
    ]
    urls = "".join(f"<url><loc>{site.url(p)}</loc></url>" for p in ("/products/mug", "/about"))
    site["/sitemap.xml"] = Reply(
        f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{urls}</urlset>',
        type="application/xml",
    )
    site["/products/mug"] = (
        f'<script type="application/ld+json">{json.dumps({"@graph": graph})};</script><h1>Mug</h1>'
    )
    assert cook("offers") == [
        ("L", "Mug", "6.00", "EUR", "InStock"),
        ("S", "Mug", "4.50", "EUR", "InStock"),
    ]


def test_api_pages_are_read_until_one_is_empty(site, project, cook):
    for page in (1, 2, 3):
        item = {"id": page, "title": "Mug", "price": {"amount": 19.99}, "tags": [{"name": "new"}]}
        body = json.dumps({"results": [item] if page < 3 else []})
        site[f"/api/products?page={page}"] = Reply(body, type="application/json")
    assert [row[:3] for row in cook("api")] == [("1", "Mug", "19.99"), ("2", "Mug", "19.99")]
    assert project.jsonl("artifacts/api/rows.jsonl")[0]["data"]["tags"] == ["new"]


def test_state_is_read_out_of_the_script_that_has_it(site, cook):
    site["/teapots"] = """<script>window.dataLayer = []; function f() { return 1 }</script>
        <h1>Teapots</h1><script>window.state = {catalogue: {items: [{sku: 'T1', price: 20.10}]}};
        </script>"""
    assert cook("state") == [("T1", "20.10", "Teapots")]


def test_next_shop_is_read_from_its_data_once_try_has_named_the_list(site, project, cook):
    products = [{"sku": "T1", "title": "Sencha", "price": {"amount": 6.5}}]
    row = ["$", "$L2", None, {"category": {"name": "Tea"}, "products": products}]
    push = json.dumps([1, f"0:{json.dumps(row)}\n"])
    site["/tea"] = f"<h1>Our tea</h1><script>self.__next_f.push({push})</script>"
    project.spec("guess", f"{{fetch: {{start: '{site.url('/tea')}'}}, extract: {GUESS}}}")
    advice = "`rows: {hydration: products}` (1 row: sku, title)"
    assert advice in project.winnow("try", "guess").err
    assert advice in project.run("guess", code="fail").text
    assert cook("next-shop") == [("T1", "Sencha", "6.50", "Tea")]


def test_menu_rows_carry_the_heading_above_them(site, cook):
    dish = "<li class=dish><b class=name>{}</b> <i class=price>£{}</i></li>".format
    site["/menu"] = (
        f"<h2>Soups <small class=count>(2)</small></h2><ul>{dish('Leek', 5)}{dish('Pea', 4)}</ul>"
        f"<section><h2>Pies</h2><ul>{dish('Leek', 9)}</ul></section>"
    )
    assert cook("menu") == [
        ("Pies", "Leek", "9.00"),
        ("Soups", "Leek", "5.00"),
        ("Soups", "Pea", "4.00"),
    ]


@pytest.mark.skipif(not LOCKS.exists(), reason="needs Debian's postgresql-doc-15")
def test_locks_are_eight_modes_by_eight(site, project, cook):
    site["/explicit-locking.html"] = Reply(LOCKS.read_bytes(), type="text/html")
    assert len(cook("locks")) == 8
    rows = [list(row["data"].values()) for row in project.jsonl("artifacts/locks/rows.jsonl")]
    assert {mode: "".join(".X"[cell] for cell in cells) for mode, *cells in rows} == {
        "ACCESS SHARE": ".......X",
        "ROW SHARE": "......XX",
        "ROW EXCL.": "....XXXX",
        "SHARE UPDATE EXCL.": "...XXXXX",
        "SHARE": "..XX.XXX",
        "SHARE ROW EXCL.": "..XXXXXX",
        "EXCL.": ".XXXXXXX",
        "ACCESS EXCL.": "XXXXXXXX",
    }


def test_price_list_of_today_replaces_that_of_yesterday(site, project, cook):
    def publish(name, body):
        site["/price-lists"] = f'<ul class=lists><li><a href="{name}">Heute</a><li><a href=old>Alt'
        site[name] = Reply(body, type="application/octet-stream")

    text = "Preisliste;;\n\nArtikelnummer;Bezeichnung;Preis (€)\n007;Müslischale;1.204,50\n"
    publish("/mai.csv", f"{text}012;Tasse;3,69\n;Summe;1.208,19\n".encode("cp1252"))
    assert cook("price-list") == [("007", "Müslischale", "1204.50"), ("012", "Tasse", "3.69")]
    rows = [["007", "Müslischale", 1204.5], ["012", "Tasse", 3.79]]
    publish("/juni.xlsx", xlsx({"Juni": [["Artikelnummer", "Bezeichnung", "Preis"], *rows]}))
    project.crawl("price-list")
    assert [row["price"] for row in project.csv("out/price-list.csv")] == ["1204.50", "3.79"]


def test_search_results_come_from_every_kind_and_page(site, cook):
    def results(request):
        form = dict(parse_qsl(request.hit.body.decode()))
        row = "<li class=result><h3>{category} {page}</h3><p class=price>£{page}9</li>"
        return row.format(**form) if form["page"] < "3" else "<p>No results"

    site["/search"] = results
    assert cook("search") == [(f"{k} {n}", f"{n}9.00") for k in ("gin", "rum") for n in (1, 2)]
    assert {(h.method, h.headers["Accept-Language"]) for h in site.page_hits} == {("POST", "en")}


def test_feed_items_are_read_with_their_namespace(site, cook):
    site["/feed.xml"] = Reply(
        """<?xml version="1.0"?><rss xmlns:g="http://base.google.com/ns/1.0"><channel>
        <title>Shop</title><item><g:id>M1</g:id><title>Cup &amp; saucer</title><link>/m/1</link>
        <g:price>12.00 EUR</g:price><pubDate>Tue, 01 Dec 2026 09:30:00 GMT</pubDate></item>
        </channel></rss>""",
        type="application/rss+xml",
    )
    ((sku, title, price, published, url),) = cook("feed")
    assert (sku, title, price, url) == ("M1", "Cup & saucer", "12.00", site.url("/m/1"))
    assert published.startswith("2026-12-01T09:30:00")


@pytest.fixture
def makers(site):
    site["/makers"] = '<ul class=makers><li><a href="/k/1">Kiln</a><li><a href="/k/2">Clay</a></ul>'
    site["/k/1"] = "<h1>Kiln</h1><p><b>Founded:</b> 1921</p>"
    site["/k/2"] = "<h1>Clay</h1><p><b>Founded:</b> 1987</p>"


@pytest.mark.usefixtures("makers")
def test_makers_are_listed_with_absolute_urls(site, cook):
    assert cook("makers") == [("Clay", site.url("/k/2")), ("Kiln", site.url("/k/1"))]


@pytest.mark.usefixtures("makers")
def test_maker_pages_come_from_the_rows_of_the_spec_before(cook):
    assert cook("maker-pages") == [("Clay", "1987"), ("Kiln", "1921")]


def test_kettles_have_the_paths_of_their_files(site, project, cook):
    site["/kettles"] = "<li class=product data-sku=K><img src=/k><a class=manual href=/m>Use</a>"
    site["/k"], site["/m"] = picture(png()), Reply("%PDF-1.7", type="application/octet-stream")
    ((_, *paths),) = cook("kettles")
    files = [project.root / path for path in paths]
    assert [(f.suffix, f.read_bytes()) for f in files] == [(".png", png()), (".pdf", b"%PDF-1.7")]


@scripted.needs_browser
def test_teapots_include_those_behind_the_button(site, cook):
    button = "<button class=more onclick=\"load('/api/2'); this.remove()\">More</button>"
    site["/teapots"] = scripted.page("load('/api/1')", button)
    site["/api/1"], site["/api/2"] = scripted.data(["Brown"]), scripted.data(["Glass"])
    assert cook("teapots") == [("Brown",), ("Glass",)]


@pytest.mark.usefixtures("mugs")
def test_the_spot_check_prints_what_the_page_shows(site, project, cook):
    cook("mugs")
    site["/mugs?page=2"] = site.routes["/mugs?page=2"].replace("£7", "£6.50")
    command, printed = re.search(r"\$ winnow (verify .*?)\n(.*?)```", COOKBOOK, re.S).groups()
    out = project.winnow(*command.split(), code=3).out
    assert out == printed.replace("https://shop.example", site.url(""))


@pytest.mark.usefixtures("mugs")
def test_a_task_of_your_own_follows_the_table(site, project):
    project.spec("mugs", RECIPES["mugs"].replace("https://shop.example", site.url("")))
    project.write("dodo.py", re.search(r"```python\n# dodo.py\n(.*?)```", COOKBOOK, re.S)[1])
    project.doit()
    assert project.read("out/cheapest.txt") == "Tall"
    assert "cheapest" not in project.doit("refresh=1").ran

    site["/mugs"] = site.routes["/mugs"].replace("4.50", "7.20")
    project.doit("refresh=1")
    assert project.read("out/cheapest.txt") == "Wide"
