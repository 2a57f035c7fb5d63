"""The pages of a comparison."""

import pytest
from parsel import Selector

from pipeline.report import paths
from tests.compare.shops import NORTH, SOUTH, Market, changed
from tests.report.market import SCRIPT

ODD = [
    (SCRIPT, f"{SCRIPT} Sloe Gin 50cl", "", "", "20.00", "EUR", "InStock"),
    ("x&y", f"{SCRIPT} Gin 50cl", "", "", "17.00", "GBP", "InStock"),
]


@pytest.fixture
def market(project, site):
    market = Market(project, site)
    market.stock("north", [*NORTH, ODD[0]])
    market.stock("south", [*SOUTH, ODD[1]])
    market.run()
    return market


def test_products_are_ranked_by_saving_and_each_has_a_line_a_shop(market, project, client_of):
    market.stock("south", [*changed(SOUTH, "008", price="19.00"), ODD[1]])
    market.next_day()
    client = client_of(project)

    def get(path):
        answer = client.get(path, follow_redirects=True)
        assert answer.status_code == 200
        assert "<script>" not in answer.text
        return Selector(answer.text)

    def names(**query):
        links = get(paths.products("drinks", **query)).css("tbody th a::text").getall()
        return [name.split()[0] for name in links]

    assert names() == ["Hendrick's", "Havana", "Campari"]
    assert names(sort="name") == ["Campari", "Havana", "Hendrick's"]
    assert (names(q="AÑEJO"), len(names(all=1))) == (["Havana"], 9)
    cells = get(paths.products("drinks")).css("tbody tr")[0].css("td")
    assert [cell.xpath("normalize-space()").get() for cell in cells] == [
        "32.00 45.71 / l",
        "cheapest 29.25 41.79 / l",
        "2.75",
        "8.6%",
    ]

    rum = get(paths.product("drinks", market.rows["n2"]["product_id"]))
    lines = [line.css("title::text").re(r"\w+: [\d.]+") for line in rum.css(".plot g")]
    assert lines == [["north: 24.00"] * 2, ["south: 25.74", "south: 22.23"]]
    assert get("/").css(f"a[href='{paths.products('drinks')}']")
    for missing in (paths.product("drinks", "p0"), paths.products("north"), paths.matches("x")):
        assert client.get(missing).status_code == 404
    assert "<script" not in project.read("artifacts/drinks/report.html")


def test_a_price_that_has_no_rate_is_shown_in_its_own_currency(market, project, client_of):
    project.edit("drinks", "GBP", "USD")
    market.run()
    page = Selector(client_of(project).get(paths.products("drinks", q="hendrick")).text)
    assert page.css("tbody td")[1].xpath("normalize-space()").get() == "no rate 25.00 GBP"


def test_each_suggestion_is_decided_with_one_key(market, project, serve, page):
    address, old = serve(project), market.rows["010"]["product_id"]

    def press(key):
        with page.expect_navigation():
            page.keyboard.press(key)
        return page.inner_text("main")

    page.goto(address + paths.matches("drinks"))
    waiting = [link["a"][1] for link in project.ask("matches", "drinks")]
    assert sorted(waiting) == [SCRIPT, "n4"]
    assert "Suggestion 2 of 2" in press("s")
    assert "No further suggestion" in press("y" if waiting[1] == "n4" else "n")
    page.goto(address + paths.matches("drinks"))
    press("n" if waiting[0] == "n4" else "y")
    assert "No suggestion waits" in press("r")

    market.run()
    assert market.together("n4", "010")
    assert not market.together(SCRIPT, "x&y")
    assert len(project.csv("specs/drinks.decisions.csv")) == 3
    page.goto(address + paths.product("drinks", old))
    assert page.url.endswith(market.rows["n4"]["product_id"])
