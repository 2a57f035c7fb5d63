"""Rows leave on evidence and stay without it, and `status` tells when they stay too long."""

import json

import pytest

from tests.support.site import Reply

DAY = 86400
SPEC = """\
fetch:
  start: {start}
  {fetch}
extract:
  {rows}
  fields:
    sku: .sku
    name: h3
    price: {{css: .price, as: money}}
  key: sku
"""
NEXT, COUNTED = "next: a[rel=next]", "paging: {param: page, items: li}"
FOLLOW = "follow: li a"


def card(number, price=None):
    return (
        f'<a href="/item/{number}"><h3>Item {number}</h3></a><i class="sku">K{number}</i>'
        f'<b class="price">${price or 10 + number}.00</b>'
    )


def page(numbers, after=""):
    items = "".join(f'<li class="row">{card(number)}</li>' for number in numbers)
    return f"<html><body><ul>{items}</ul>{after}</body></html>"


class Catalogue:
    """Items by number, on the pages `/?page=N`, and each on a page of its own."""

    def __init__(self, site, project):
        self.site, self.project = site, project

    def spec(self, *fetch, starts=("/?page=1",), rows="rows: li.row", more=""):
        start = json.dumps([self.site.url(path) for path in starts])
        text = SPEC.format(start=start, fetch="\n  ".join(fetch), rows=rows)
        self.project.spec("shop", text + more)

    def show(self, numbers, size=10, path="/", note=""):
        numbers = list(numbers)
        parts = [numbers[at : at + size] for at in range(0, len(numbers), size)]
        for old in [route for route in self.site.routes if route.startswith(f"{path}?page=")]:
            self.site[old] = page([])
        for n, part in enumerate([*parts, []], 1):
            link = f'<a rel="next" href="{path}?page={n + 1}">More</a>' * (n < len(parts))
            self.site[f"{path}?page={n}"] = page(part, note + link)
        for number in numbers:
            self.site[f"/item/{number}"] = f"<html><body>{card(number)}</body></html>"

    def replace(self, old, new):
        for path, body in self.site.routes.items():
            if isinstance(body, str):
                self.site[path] = body.replace(old, new)

    def days(self, number=1, code=0):
        for _ in range(number):
            self.project.shift += DAY
            result = self.project.run("shop", code=code)
        return result.text

    def until(self, condition, most):
        """The days that it takes."""
        return next(day for day in range(1, most + 1) if self.days() and condition())

    @property
    def table(self):
        return {int(row["sku"][1:]): row for row in self.project.csv("out/shop.csv")}

    @property
    def removed(self):
        rows = self.project.sql("SELECT row_key FROM changes WHERE new_version IS NULL")
        return sorted(int(row["row_key"][1:]) for row in rows)

    @property
    def problems(self):
        return [p["kind"] for p in self.project.ask("status", code=None)["problems"]]

    def approve(self):
        told = self.project.winnow("approve", self.project.runs[-1]["id"], "--reason", "So it is")
        self.project.run("shop")
        return told.out


@pytest.fixture
def shop(site, project):
    return Catalogue(site, project)


def without(numbers, *gone):
    return [number for number in numbers if number not in gone]


@pytest.mark.parametrize("lost", [('rel="next"', 'rel="more"'), ('<a rel="next" href', "<a on")])
def test_a_large_site_that_loses_its_next_link_is_held_and_never_settles(shop, lost):
    shop.show(range(600), 20)
    shop.spec(NEXT, "limits: {requests: 10}", more="drift: {settle: 1}\n")
    shop.days(3)
    shop.replace(*lost)
    told = shop.days(2, code="fail")
    assert (len(shop.table), shop.problems) == (600, ["quarantine"])
    assert "580 rows no longer lead to the next" in told


def test_a_site_that_starts_to_ignore_its_page_number_never_settles(shop, site):
    shop.show(range(50))
    shop.spec(COUNTED, more="drift: {settle: 1}\n")
    shop.days()
    for number in range(2, 7):
        site[f"/?page={number}"] = site.routes["/?page=1"]
    assert "40 rows no longer lead to the next" in shop.days(2, code="fail")

    shop.show(range(15))
    shop.days(code="fail")
    shop.days()
    assert len(shop.table) == 15


@pytest.mark.parametrize("limit", [10, 100])
def test_a_renamed_row_class_is_held_though_no_run_is_complete(shop, site, limit):
    shop.show(range(150), 5)
    site["/extra"] = Reply("No", 400)
    starts = ("/?page=1", "/extra")[: 1 + (limit > 10)]
    shop.spec(NEXT, f"limits: {{requests: {limit}}}", starts=starts)
    shop.days(3 if limit == 10 else 1)
    shop.replace('class="row"', 'class="tile"')
    assert "0 rows" in shop.days(2, code="fail")
    assert len(shop.table) == 150


def test_the_pages_that_a_truncated_crawl_read_are_compared_with_what_they_gave(shop):
    shop.show(range(240), 20)
    shop.spec(NEXT, "limits: {requests: 3}")
    shop.days(4)
    for number in range(0, 240, 2):
        shop.replace(f'<li class="row"><a href="/item/{number}"', "<li><a")
    assert "pages read fell from 60 to 30" in shop.days(code="fail")


def hang_up(body):
    def answer(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + body.encode())

    return answer


@pytest.mark.parametrize("ending", [lambda text: text + "<b>Fatal error</b>: no memory", hang_up])
def test_a_page_that_breaks_off_removes_nothing_however_often(shop, site, ending):
    shop.show(range(300))
    shop.spec(NEXT)
    shop.days()
    whole = site.routes["/?page=26"]
    site["/?page=26"] = ending(whole[: whole.index('<li class="row"><a href="/item/254"')])
    assert "page=26 broke off" in shop.days(2)
    site["/?page=26"] = whole
    shop.days()
    assert shop.removed == []


def test_a_site_that_never_closes_its_pages_has_its_rows_removed(shop):
    shop.spec(NEXT)
    for numbers in (range(30), range(29)):
        shop.show(numbers)
        shop.replace("</body></html>", "")
        shop.days()
    assert shop.removed == [29]


@pytest.mark.parametrize("empty", [page([]), Reply("No", 404)])
def test_an_empty_page_before_a_known_one_removes_nothing(shop, site, empty):
    shop.show(range(120))
    shop.spec(COUNTED)
    shop.days()
    site["/?page=11"] = empty
    assert "page=11 is empty" in shop.days(2)
    assert shop.removed == []

    shop.show(range(100))
    shop.days(2)
    assert shop.removed == list(range(100, 120))


def test_an_empty_page_that_hides_its_next_link_removes_nothing(shop, site):
    shop.show(range(120))
    shop.spec(NEXT, more="drift: {row_count: 1}\n")
    shop.days()
    site["/?page=11"] = page([])
    shop.days(2)
    assert shop.removed == []


@pytest.mark.parametrize("how", [{}, {"rows": ""}], ids=["rows", "links"])
def test_a_list_that_shifts_keeps_the_row_that_it_skipped(shop, site, how):
    shop.show(range(30))
    shop.spec(NEXT, *[FOLLOW] * len(how), **how)
    shop.days()
    site["/?page=2"] = site.routes["/?page=2"].replace(card(10), card(9))
    assert "repeated 1 row" in shop.days(2)
    assert shop.removed == []

    shop.show(without(range(30), 10))
    shop.days()
    assert shop.removed == [10]


def test_a_row_that_every_page_shows_delays_no_removal(shop):
    shop.spec(NEXT)
    for numbers in (range(30), range(1, 30)):
        shop.show(numbers, note=f'<li class="row">{card(99)}</li>')
        shop.days()
    assert shop.removed == [0]


@pytest.mark.parametrize("how", [{}, {"rows": ""}], ids=["rows", "links"])
def test_fewer_rows_than_the_site_states_are_said_and_remove_nothing(shop, project, how):
    total = "  total: {css: .count, re: '(\\d+) results'}\n"
    shop.spec(NEXT, *[FOLLOW] * len(how), **how, more=total)
    shop.show(range(26), note='<p class="count">26 results</p>')
    assert "incomplete" not in shop.days()
    shop.show(range(24), note='<p class="count">26 results</p>')
    assert "states 26 rows (extract.total), and 24 were found" in shop.days()
    assert (shop.removed, project.runs[-1]["complete"]) == ([], False)
    shop.show(range(24), note='<p class="count">24 results</p>')
    shop.days()
    assert shop.removed == [24, 25]
    shop.show(range(24))
    assert "extract.total finds no number" in shop.days()


def test_an_unasked_part_of_a_page_is_a_failure(shop, site):
    shop.show(range(120))
    shop.spec(NEXT)
    shop.days()
    body = site.routes["/?page=12"]
    site["/?page=12"] = Reply(
        body[:300], 206, headers={"Content-Range": f"bytes 0-299/{len(body)}"}
    )
    assert "1 page failed" in shop.days()
    assert shop.removed == []


def test_a_new_key_with_a_field_that_is_often_invalid_is_held(shop, project):
    shop.show(range(20), 20)
    shop.replace("</b>", "</b><u>3</u>")
    for number in range(10, 17):
        shop.replace(f"${number}.00</b><u>3", f"${number}.00</b><u>many")
    shop.spec()
    shop.days()
    project.edit("shop", "  key: sku", "    stock: {css: u, as: integer}\n  key: name")
    assert "from 20 to 13" in project.run("shop", code="fail").text
    assert len(shop.table) == 20


def withdraw(shop, how):
    if how == "unlisted":
        shop.show(without(range(24), 7), 8)
    else:
        del shop.site["/item/7"]


@pytest.mark.parametrize("how", ["404", "unlisted"])
def test_a_page_that_always_fails_blocks_no_removal_and_is_told_of(shop, site, project, how):
    shop.show(range(24), 8)
    site["/item/20"] = Reply("No", 400)
    shop.spec(NEXT, FOLLOW, rows="")
    shop.days(2)
    assert shop.problems == []
    withdraw(shop, how)
    site["/item/20"] = Reply("No", 400)
    shop.days()
    assert (shop.removed, shop.problems) == ([7], ["failing"])
    assert "/item/20 in 3 crawls" in project.winnow("status", code=1).out


@pytest.mark.parametrize("how", ["404", "unlisted", "on a listing"])
def test_a_site_larger_than_the_ceiling_loses_its_withdrawn_row_and_no_other(shop, how):
    if how == "on a listing":
        shop.show(range(24), 4)
        shop.spec(NEXT, "limits: {requests: 2}")
    else:
        shop.show(range(24), 8)
        shop.spec(NEXT, FOLLOW, "limits: {requests: 9}", rows="")
    shop.days(3)
    assert len(shop.table) == 24
    if how == "on a listing":
        shop.show(without(range(24), 7), 4)  # which moves a row to each page from the next
    else:
        withdraw(shop, how)
    shop.until(lambda: shop.removed, 7)
    shop.days(3)
    assert (shop.removed, shop.problems) == ([7], [])


def test_a_notice_in_place_of_the_last_page_removes_no_row_but_an_empty_list_does(shop, site):
    menu = '<a href="/about">About us</a>'
    shop.show(range(22), note=menu)
    shop.spec(NEXT)
    shop.days()
    site["/?page=3"] = "<html><body><h1>Back soon</h1></body></html>"
    assert "/?page=3 is empty, and has lost the site's menus" in shop.days(2)
    assert shop.removed == []
    site["/?page=3"] = page([], menu)
    shop.days()
    assert shop.removed == [20, 21]


def test_a_withdrawn_row_keeps_its_details_until_its_listing_has_had_its_turn(shop, site):
    shop.show(range(6))
    shop.spec(FOLLOW, "limits: {requests: 4}", rows="rows: li.row\n  detail: {fields: {title: h3}}")
    shop.days(2)
    assert len(shop.table) == 6
    shop.show(without(range(6), 2))
    site["/item/2"] = Reply("Gone", 404)
    shop.days()
    assert site.paths[-4:] == [f"/item/{number}" for number in range(4)]
    assert shop.table[2]["title"] == "Item 2"
    shop.days()
    assert shop.removed == [2]


def test_the_pages_that_a_held_crawl_stored_do_not_end_a_listing_early(shop, site):
    shop.show(range(48), 8)
    shop.spec(NEXT, "limits: {requests: 2}")
    shop.days(3)
    moved = [47, *range(1, 47), 0]
    shop.show(moved, 8)
    site["/?page=6"] = Reply("No", 400)
    shop.days(4, code=None)
    site["/?page=4"] = "<html><body>Back soon</body></html>"
    assert "quarantined" in shop.days(code="fail")

    shop.show(moved, 8)
    shop.days(4, code=None)
    assert (shop.removed, len(shop.table)) == ([], 48)


def test_a_listing_that_fails_keeps_its_rows_while_another_loses_one(shop, site, project):
    shop.show(range(100))
    shop.show(range(100, 120), path="/b")
    shop.spec(NEXT, starts=("/?page=1", "/b?page=1"))
    shop.days()
    shop.show(range(1, 100))
    shop.show(range(101, 120), path="/b")
    site["/b?page=2"] = Reply("No", 400)
    shop.days(2)
    assert (shop.removed, shop.problems) == ([0], [])
    assert "no row" in project.winnow("expire", "shop").out

    shop.days()
    assert shop.problems == ["unconfirmed", "failing"]
    assert "10 rows" in project.winnow("expire", "shop").out
    shop.days()
    assert shop.removed == [0, 100, *range(111, 120)]


def test_notify_url_hears_of_unconfirmed_rows_and_of_their_return(shop, site, project):
    pytest.importorskip("apprise")
    site["/alerts"] = "ok"
    project.env["NOTIFY_URL"] = f"json://{site.host}/alerts"
    shop.show(range(30))
    shop.spec(NEXT)
    shop.days()
    del site["/?page=3"]
    shop.days(3)
    shop.show(range(30))
    shop.days()
    first, second = (hit.body.decode() for hit in site.hits if hit.path == "/alerts")
    assert "10 rows not confirmed" in first
    assert "current again" in second


@pytest.mark.parametrize("endless_rows", [False, True])
def test_endless_pages_do_not_starve_the_real_ones(shop, site, endless_rows):
    shop.show(range(30))
    for n in range(3, 200):
        numbers = range(20, 30) if n == 3 else [100 + n] * endless_rows
        site[f"/?page={n}"] = page(numbers, f'{n}<a rel="next" href="/?page={n + 1}">More</a>')
    shop.spec(NEXT, "limits: {requests: 20}")
    shop.days(2)
    shop.replace("$10.00", "$9.00")
    shop.until(lambda: shop.table[0]["price"] == "9.00", 6 if endless_rows else 1)


def test_an_unchanged_last_page_may_gain_a_successor_in_its_link_header(shop, site):
    shop.show(range(21))
    site["/?page=1"] = Reply(page(range(10)), headers={"Link": "</?page=2>; rel=next"})
    last = site.routes["/?page=2"]
    shop.spec("paging: link")
    shop.days()

    def with_successor(handler):
        unasked = "If-None-Match" not in handler.headers
        return Reply(last, headers={"Link": "</?page=3>; rel=next"} if unasked else {})

    site["/?page=2"] = with_successor
    shop.days()
    assert 20 in shop.table


def test_a_page_that_says_it_was_not_found_gives_no_row(shop, site, project):
    shop.show(range(40), 40)
    shop.spec(FOLLOW, rows="")
    project.edit("shop", "  key: sku\n", "")
    project.edit("shop", "name: h3", "name: [h3, h1]")
    shop.days()
    site["/item/5"] = '<h1>Page not found</h1><p>Free shipping over <b class="price">$75</b></p>'
    shop.days()
    assert sorted(shop.table) == without(range(40), 5)


def test_adding_the_paging_that_a_spec_lacked_is_accepted(shop):
    shop.show(range(30))
    shop.spec()
    shop.days()
    shop.spec(COUNTED)
    shop.project.run("shop")
    assert len(shop.table) == 30


def test_a_category_that_is_empty_for_a_day_holds_up_no_price(shop, site):
    paths = [f"/{letter}" for letter in "abcdef"]
    for n, path in enumerate(paths):
        site[path] = page(range(10 * n, 10 * n + 10))
    shop.spec(starts=paths, more="deliver: {to: out/shop.csv, removed_after: 3}\n")
    shop.days()
    site["/b"] = page([])
    shop.replace("$10.00", "$9.00")
    shop.days()
    assert (len(shop.table), shop.table[0]["price"]) == (60, "9.00")


def test_small_prices_may_all_rise_by_differing_amounts(shop, site):
    def show(rise):
        cents = (36 + n % 9 + rise(n) for n in range(30))
        rows = (card(n, "0").replace("0.00", f"0.{price}") for n, price in enumerate(cents))
        site["/?page=1"] = "".join(f'<li class="row">{row}</li>' for row in rows)

    show(lambda n: 0)
    shop.spec()
    shop.days(4)
    show(lambda n: 2 + n % 6)
    shop.days()
    assert shop.table[5]["price"] == "0.48"


def test_an_unusual_loss_waits_for_the_next_crawl_and_an_ordinary_one_does_not(shop):
    shop.spec(NEXT)
    for first in range(3):
        shop.show(range(first, 100))
        shop.days()
    assert shop.removed == [0, 1]

    shop.show(range(15, 100))
    shop.replace("$30.00", "$29.00")
    assert "13 missing rows (an unusual loss)" in shop.days()
    assert (shop.removed, shop.table[20]["price"]) == ([0, 1], "29.00")
    for first in (2, 15):  # a loss that was undone makes the next no more usual
        shop.show(range(first, 100))
        shop.days()
    assert shop.removed == [0, 1]
    shop.days()
    assert shop.removed == list(range(15))


def test_two_approvals_teach_a_list_that_swings_and_are_shown(shop, project):
    shop.spec()
    told = []
    for day, size in enumerate((12, 18, 10, 3, 40, 5, 33)):
        shop.show(range(day * 2, day * 2 + size), 50)
        if "quarantined" in shop.days(code=None):
            told.append(shop.approve())
    first, second = told
    assert "learnt from it: the row count may move by a factor of up to 4" in first
    assert "learnt from it: row_count no longer holds a run" in second
    shown = project.winnow("show", project.runs[-1]["id"]).out
    assert "learnt: row_count no longer holds a run, since run 5 was approved: So it is" in shown


def test_an_approved_rise_admits_no_fall_on_a_site_that_drops_rows_by_mistake(shop):
    shop.spec()
    for size in (30, 30, 30, 45):
        shop.show(range(size), 50)
        shop.days(code=None)
    shop.approve()
    for size in (30, 45):
        shop.show(range(size), 50)
        shop.days()
    shop.show(range(30), 50)
    shop.days(code="fail")
    assert shop.removed == []


def test_a_tolerance_in_the_settings_learns_nothing(shop, project):
    project.env["DRIFT_ROW_COUNT_TOLERANCE"] = "0.2"
    shop.show(range(20), 50)
    shop.spec()
    shop.days()
    for size in (30, 20, 30):
        shop.show(range(size), 50)
        shop.days(code="fail")
        shop.approve()


def test_settle_is_offered_and_accepts_the_crawl_that_bears_out_the_held_ones(shop, project):
    shop.show(range(40), 50)
    shop.spec()
    shop.days()
    shop.show(range(20), 50)
    assert "drift: {settle: 2}" in shop.days(code="fail")
    shop.spec(more="drift: {settle: 2}\n")
    project.run("shop", code="fail")
    shop.days(code="fail")

    assert "accepted by drift.settle" in shop.days()
    assert len(shop.table) == 20
    states = [run["state"] for run in project.runs]
    assert states == ["succeeded", "quarantined", "quarantined", "succeeded"]
    shop.show(range(10), 50)
    shop.days(code="fail")


def test_settle_takes_rows_back_at_once_and_then_waits_longer_to_remove_them(shop):
    shop.spec(more="drift: {settle: 1}\n")
    seen = []
    for size in (40, 40, 25, 25, 40, 25, 25, 25):
        shop.show(range(size), 50)
        seen.append(("quarantined" in shop.days(code=None), len(shop.table)))
    assert seen[2:] == [(True, 40), (False, 25), (False, 40), (True, 40), (False, 40), (False, 25)]


@pytest.mark.parametrize("fault", ["other rows each day", "prices"])
def test_settle_releases_no_crawls_that_disagree_and_no_finding_about_values(shop, fault):
    shop.show(range(40), 50)
    shop.spec(more="drift: {settle: 2}\n")
    shop.days()
    for day in range(4):
        shop.show(range(0 if fault == "prices" else day % 2, 40, 2), 50)
        if fault == "prices":
            shop.replace(".00<", "00<")
        shop.days(code="fail")
