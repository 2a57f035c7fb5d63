"""`when` and Apprise sinks, through the graph, to a local receiver of Apprise's JSON."""

import json
import re
from decimal import Decimal

import pytest

from pipeline.deliver.alerts import MAX_MESSAGE_CHARS, AlertRule
from pipeline.model.row import Change
from pipeline.spec import parse_spec
from tests.support.shop import Shop, states, table
from tests.support.site import Reply

DROPS = """\
deliver:
  - out/shop.csv
  - to: ${CHAT}
    when: price < old.price * 0.9
    message: "{sku} fell from {old.price} to {price}"
"""


class Chat:
    def __init__(self, site, project):
        self.said, self.down = [], False
        site["/chat/s3cret"] = self._receive
        project.env["CHAT"] = site.url("/chat/s3cret").replace("http", "json")

    def _receive(self, request):
        if self.down:
            return Reply("", status=400)
        self.said.append(json.loads(request.hit.body)["message"])
        return Reply("", etag=False)


@pytest.fixture
def chat(site, project):
    return Chat(site, project)


def cut(shop, number, share="0.8"):
    before = shop.products[number]
    price = round(before.price * Decimal(share), 2)
    shop.change(number, price=price)
    return f"{before.sku} fell from {before.price} to {price}"


def test_a_drop_is_told_once_and_never_from_a_held_run(site, project, chat):
    shop = Shop(site, project, more=DROPS)
    project.run("shop")
    whole, lines = list(shop.products), [cut(shop, 0), cut(shop, 1)]
    cut(shop, 2, "0.95")
    shop.stock(shop.products[:8])
    project.crawl("shop", code="fail")
    assert (states(project)[-1], chat.said) == ("quarantined", [])

    shop.stock(shop.products + whole[8:])
    project.crawl("shop")
    project.doit("forget", "--all")
    project.run("shop")

    assert chat.said == ["\n".join(lines)]
    assert project.sql("SELECT count(*) AS n FROM deliveries WHERE sink = '${CHAT}'") == [{"n": 2}]


def test_alerts_stay_owed_through_an_outage_and_a_new_address(site, project, chat):
    shop = Shop(site, project, more=DROPS)
    project.run("shop")
    told = cut(shop, 0)
    project.crawl("shop")
    chat.down, owed = True, []
    for number in (1, 2):
        owed.append(cut(shop, number))
        assert "s3cret" not in project.crawl("shop", code="fail").text
    assert table(project)["K-102"]["price"] == str(shop.products[2].price)

    chat.down = False
    project.env["CHAT"] += "?verify=yes"
    project.run("shop")

    assert chat.said == [told, *owed]


def test_a_new_rule_starts_from_today_and_can_be_tried_on_the_past(site, project, chat):
    shop = Shop(site, project, more="deliver: out/shop.csv\n")
    project.run("shop")
    past = cut(shop, 0)
    project.crawl("shop")
    more = "  - {to: '${CHAT}', when: change != 'changed'}\n  - {to: out/low.csv, when: price < 99}"
    project.edit("shop", "deliver: out/shop.csv\n", DROPS + more)

    assert past in project.winnow("try", "shop", "--history").out
    assert chat.said == []
    gone = shop.products[-1]
    shop.stock(shop.products[:-1])
    fresh = cut(shop, 1)
    project.crawl("shop")

    assert chat.said == [fresh, f"{gone.sku}: removed"]
    assert [row["sku"] for row in project.csv("out/low.csv")] == ["K-101", gone.sku]


def test_what_an_edit_changes_is_no_news_but_a_drop_beside_a_mended_selector_is(
    site, project, chat
):
    shop = Shop(site, project, more=DROPS)
    project.edit("shop", "price: {css", "price: {expr: list * 1, as: money}\n    list: {css")
    project.run("shop")
    project.edit("shop", "list * 1", "list * 0.5")
    project.run("shop")  # on the stored pages
    project.edit("shop", "list * 0.5", "list * 0.25")
    project.crawl("shop")  # together with a crawl
    assert chat.said == []

    project.edit("shop", "css: .price", "css: span.price")
    cut(shop, 3)
    project.crawl("shop")

    assert [line.split()[0] for line in chat.said] == ["K-103"]


def rule(**options):
    extract = {"fields": {"name": "h3", "price": {"css": "b", "as": "money"}}}
    spec = {"fetch": {"start": "http://a/"}, "extract": extract}
    return AlertRule(parse_spec("s", json.dumps(spec | {"deliver": {"to": "${CHAT}"} | options})))


def drop(name="Mug", old=2000, new=1500):
    return Change("changed", "K", {"name": name, "price": old}, {"name": name, "price": new})


def test_a_long_message_is_cut_with_a_count_of_the_rest():
    *lines, last = (text := rule().message([drop()] * 5000, 5000)).split("\n")
    assert set(lines) == {"K: price 2000 → 1500"}
    assert MAX_MESSAGE_CHARS - 50 < len(text) <= MAX_MESSAGE_CHARS
    assert last == f"… and {5000 - len(lines):,} more"


def test_a_sites_text_stays_one_harmless_line():
    line = rule(message="{{{name}}} {price:,.2f} {1 - price / old.price:.0%}").line
    assert line(drop("{price}\n@everyone")) == r"{{price}\n@ everyone} 1,500.00 25%"
    assert line(drop(None, 0)) == "{?} 1,500.00 ?"


def test_a_rule_that_fails_for_a_row_says_so():
    halved = rule(when="price / old.price < 0.9")
    assert [halved.holds(drop(old=old)) for old in (0, 2000)] == [False, True]
    assert re.search("1 change.*divides by zero.*old.price = 0", halved.notes[0])
