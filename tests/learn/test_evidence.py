"""What a repair takes as proof, and what it does not."""

import json

import pytest

from pipeline.spec import parse_spec
from tests.learn.mending import crawled, mended
from tests.support.pages import SITE
from tests.support.site import Reply

SPEC = """\
fetch: {start: "@/"}
extract:
  rows: li
  fields:
    name: h3
    value: %s
  key: name
"""
MONEY = "{css: .k7a, as: money}"
NUMBERS = range(20, 30)


def page(cell, numbers=NUMBERS):
    return {"/": "<ul>" + "".join(f"<li><h3>Mug {chr(45 + n)}</h3>{cell(n)}</li>" for n in numbers)}


def priced(n):
    return f'<b class="k7a">£{n}.00</b>'


def values(after, field=MONEY, before=priced, numbers=NUMBERS):
    """The field's values once it is mended, or None if no repair is proposed."""
    _, rows = mended(SPEC % field, page(before, numbers), page(after, numbers), ["value"])
    return rows and [row["value"] for row in rows]


def today(n):
    """Two of the ten prices have fallen."""
    return n - 5 * (n % 5 == 0)


@pytest.mark.parametrize(
    "after",
    [
        pytest.param(lambda n: f'<p data-price="{n}.00"><b>£{today(n)}.00</b>', id="stale data"),
        pytest.param(
            lambda n: f"<del>£{n}.00</del>" * (n != today(n)) + f"<b>£{today(n)}.00</b>",
            id="struck out",
        ),
        pytest.param(
            lambda n: (
                f'<b class="x1y">£{n}.00</b>' * (n != today(n))
                + f'<b class="m2c">£{today(n)}.00</b>'
            ),
            id="struck out by a style sheet",
        ),
        pytest.param(
            lambda n: f'<i class="rrp">RRP £{n}.00</i><b>£{today(n)}.00</b>', id="a list price"
        ),
    ],
)
def test_todays_price_is_preferred_to_a_place_that_still_has_the_known_one(after):
    assert values(after) == [today(n) for n in NUMBERS]


@pytest.mark.parametrize(
    "after",
    [
        pytest.param(lambda n: "Call us", id="gone"),
        pytest.param(lambda n: f"<b>£{n + 1}.00</b>", id="each is the next row's"),
        pytest.param(lambda n: f"<del>£{n}.00</del> Sign in", id="only struck out"),
        pytest.param(lambda n: f'<i class="rrp">£{n}.00</i>', id="only a list price"),
        pytest.param(lambda n: f"<b>${n * 1.25:.2f}</b>", id="another currency"),
        pytest.param(lambda n: f'<b>£{n + 9}.50</b><i data-price="{n}.00"></i>', id="all stale"),
    ],
)
def test_no_repair_is_proposed_for_a_price_that_is(after):
    assert values(after) is None


def test_a_field_for_the_former_price_stays_one():
    def sale(n, old, new):
        return f'<s class="{old}">£{n}.00</s><b class="{new}">£{n - 2}.50</b>'

    spec = SPEC % f"{MONEY}\n    now: {{css: .m2c, as: money}}"
    before, after = page(lambda n: sale(n, "k7a", "m2c")), page(lambda n: sale(n, "p1q", "r2s"))
    assert mended(spec, before, after)[1][0] == {"name": "Mug A", "value": 20, "now": 18.5}


@pytest.mark.parametrize(
    "frame",
    [
        "<div><h1>{name}</h1><div>{price}</div></div><div><div>{other}</div></div>",
        "<h1>{name}</h1><div>{price}</div><div>{other}</div>",
        "<h1>{name}</h1><div><a href=/sizes>Sizes</a>{price}</div><ul><li>{other}</li></ul>",
        "<h2>{name}</h2>{price}<section>{other}</section>",
    ],
)
def test_a_product_that_has_sold_out_never_gets_its_neighbours_price(frame):
    def pages(frame, price):
        other = '<a href="/p/1">Jug</a><b class="m2c">£9.50</b>'
        return {
            f"/p/{n}": frame.format(name=f"Mug {chr(45 + n)}", price=price(n), other=other)
            for n in NUMBERS
        }

    spec = (SPEC % MONEY).replace("  rows: li\n", "").replace("h3", "h1")
    after = pages(frame, lambda n: f'<b class="m2c">£{n}.00</b>' * (n != 24))
    _, rows = mended(spec, pages("<h1>{name}</h1>{price}", priced), after)
    assert [row["value"] for row in rows] == [None if n == 24 else n for n in NUMBERS]


def test_a_few_best_sellers_are_not_taken_for_a_list_that_has_gone():
    picks = page(priced, NUMBERS[:4])["/"].replace("li>", "div>")
    repair, _ = mended(SPEC % MONEY, page(priced), {"/": picks})
    assert repair.refusals == ["rows: only 4 known rows found, on pages that had 10"]


@pytest.mark.parametrize(
    ("field", "before", "after"),
    [
        (
            "{css: b, all: true}",
            "<b>red {n}</b><b>big</b>",
            "<p><i>red {n}</i><i>big</i></p><i>x</i>",
        ),
        ("{css: b, as: date}", "<b>2024-03-{n}</b>", "<i>{n} March 2024</i>"),
        (
            "{css: a, as: url}",
            '<a href="/p/{n}">Go</a>',
            '<a href="/cart">Buy</a><a href="p/{n}">Go</a>',
        ),
        (
            "{css: b, re: '(\\d+) left', as: integer}",
            "<b>{n} left</b>",
            "<i>2 sizes, stock: {n}</i>",
        ),
        ("{css: b, as: money}", "<b>£{n}.50</b>", "<i>£{n}<sup>50</sup></i>"),
        ("{css: b, as: money}", "<b>£1,0{n}.50</b>", "<i>1.0{n},50 £</i>"),
    ],
)
def test_a_value_is_found_however_the_new_page_writes_it(field, before, after):
    old, new = page(lambda n: before.format(n=n)), page(lambda n: after.format(n=n))
    known = crawled(old).extract(parse_spec("shop", SPEC.replace("@", SITE) % field)).rows
    assert mended(SPEC % field, old, new, ["value"])[1] == [row.data for row in known]


def test_two_rows_are_too_few_to_prove_anything():
    assert values(lambda n: f"<i>£{n}.00</i>", numbers=[20, 21]) is None


def test_a_row_without_a_price_gets_none_and_not_its_postage():
    def after(n):
        return f"<span>£{n}.00</span>" * (n != 24) + "<span>£3.95 postage</span>"

    assert values(after) in (None, [None if n == 24 else n for n in NUMBERS])


def test_a_word_in_place_of_a_price_becomes_null():
    found = values(lambda n: f'<b class="cost">{"Sold out" if n == 24 else f"£{n}.00"}</b>')
    assert found == [None if n == 24 else n for n in NUMBERS]


def test_a_text_that_hardly_varies_is_mended_only_if_the_exceptions_agree():
    def state(n):
        return "Sold out" if n == 24 else "In stock"

    def before(n):
        return f'<b class="k7a">{state(n)}</b>'

    assert values(lambda n: f"<i>{state(n)}</i>", ".k7a", before) == list(map(state, NUMBERS))
    assert values(lambda n: "<i>In stock</i>", ".k7a", before) is None


def test_values_that_really_changed_are_left_for_approval():
    repair, _ = mended(SPEC % MONEY, page(priced), page(lambda n: priced(2 * n)), ["value"])
    assert "approve the run" in repair.refusals[0]


def api(items, prices):
    things = [{"title": f"Mug {chr(45 + n)}", **prices(n)} for n in NUMBERS]
    return {"/": Reply(json.dumps({items: things}), type="application/json")}


@pytest.mark.parametrize(
    ("full", "paid", "mendable"), [("regular", "final", True), ("a", "b", False)]
)
def test_of_an_apis_two_prices_the_full_one_is_never_taken_for_todays(full, paid, mendable):
    """One product was reduced already, and another has been since."""
    before = api("results", lambda n: {"price": n - 5 * (n == 20)})
    after = api("hits", lambda n: {full: n, paid: today(n)})
    spec = (SPEC % "{json: price, as: money}").replace("li", "results").replace("h3", "title")
    _, rows = mended(spec, before, after)
    assert (rows and [row["value"] for row in rows]) == (
        list(map(today, NUMBERS)) if mendable else None
    )


def test_what_can_be_mended_is_shown_beside_what_cannot_and_an_example_mends_the_rest():
    after = {"/": page(lambda n: f"<i>£{n + 40}.25</i>")["/"].replace("h3", "h4")}
    repair, rows = mended(SPEC % MONEY, page(priced), after)
    assert (rows, repair.missing) == (None, ("value",))
    assert "+    name: h4" in repair.diff
    _, rows = mended(SPEC % MONEY, page(priced), after, examples=[("value", "63.25")])
    assert [row["value"] for row in rows] == [n + 40.25 for n in NUMBERS]


def test_examples_mend_a_list_in_which_everything_is_new():
    after = {"/": "".join(f"<p><i>Pan {n}</i><u>£{n}.75</u></p>" for n in range(5))}
    assert mended(SPEC % MONEY, page(priced), after)[0].missing == ("rows",)
    half = [("name", "Pan 2")]
    assert mended(SPEC % MONEY, page(priced), after, examples=half)[0].missing == ("value",)
    _, rows = mended(SPEC % MONEY, page(priced), after, examples=[*half, ("value", "2.75")])
    assert rows == [{"name": f"Pan {n}", "value": n + 0.75} for n in range(5)]


def test_another_list_in_the_same_markup_gives_no_rows():
    def part(name, texts):
        return f'<ul class="{name}">{"".join(f"<li><p>{text}</p></li>" for text in texts)}</ul>'

    spec = 'fetch: {start: "@/"}\nextract: {rows: b, fields: {name: ":scope"}, key: name}'
    names = ["Flour", "Sugar", "Butter", "Eggs"]
    after = part("needs", [*names, "Salt"]) + part("steps", ["Mix well", "Bake", "Let it cool"])
    _, rows = mended(spec, {"/": "".join(f"<b>{name}</b>" for name in names)}, {"/": after})
    assert [row["name"] for row in rows] == [*names, "Salt"]


NAMED = 'fetch: {start: "@/"}\nextract: {rows: li, fields: {name: .name, about: .about}, key: name}'
KNOWN = {
    "/": "".join(
        f'<li><b class="name">Mug {chr(45 + n)}</b><i class="about">Holds {n} cl</i></li>'
        for n in NUMBERS
    )
}


def cards(card, *more):
    return {"/": "".join([*(card.format(name=f"Mug {chr(45 + n)}", n=n) for n in NUMBERS), *more])}


def test_a_new_row_that_mentions_a_known_one_is_not_taken_for_it():
    card = "<div><h3>{name}</h3><p>Holds {n} cl</p></div>"
    new = "<div><h3>Jug</h3><p>Holds 90 cl</p>See also <a>Mug A</a></div>"
    _, rows = mended(NAMED, KNOWN, cards(card, new))
    assert rows[-1] == {"name": "Jug", "about": "Holds 90 cl"}


def test_one_value_that_is_cut_short_among_many_is_enough_to_refuse():
    def listing(card):
        texts = [f"Holds {n} cl" for n in range(60)] + ["Holds a pint; or more"]
        return {"/": "".join(card.format(n, text) for n, text in enumerate(texts))}

    before = listing('<li><b class="name">Mug {}</b><i class="about">{}</i></li>')
    after = listing('<li><b class="name">Mug {}</b><p><u>{}</u></p></li>')
    after["/"] = (
        after["/"].replace("; or more</u>", "</u>; or more").replace("cl</u>", "cl</u> new")
    )
    repair, rows = mended(NAMED, before, after, ["about"])
    assert rows is None
    assert 'cut short in 1 row, although http://127.0.0.1/ still shows "Holds a pint; or' in str(
        repair.refusals
    )


def test_new_rows_may_not_be_left_without_their_key():
    card = '<div class="mug"><h3>{name}</h3><p>Holds {n} cl</p></div>'
    new = '<div class="mug"><h4>Jug</h4><p>Holds 90 cl</p></div>'
    repair, rows = mended(NAMED, KNOWN, cards(card, new))
    assert rows is None
    assert "1 of the rows are invalid" in repair.refusals[0]


def test_a_new_row_in_which_two_fitting_places_differ_is_pointed_out():
    card = '<div><h3>{name}</h3><p class="text"><i class="size">Holds {n} cl</i></p></div>'
    new = '<div><h3>Jug</h3><p class="text"><i class="size">Holds 90 cl</i> when full</p></div>'
    repair, rows = mended(NAMED, KNOWN, cards(card, new))
    (note,) = [line for line in repair.evidence if line.startswith("Check about: ")]
    assert f'gives "{rows[-1]["about"]}"' in note
    assert '"Holds 90 cl"' in note
    assert '"Holds 90 cl when full"' in note


def test_a_position_is_not_trusted_in_a_new_row_that_another_position_reads_differently():
    card = "<div><h3>{name}</h3><p>Stoneware</p><p>Holds {n} cl</p></div>"
    new = "<div><h3>Jug</h3><p>Stoneware</p><p>Made in 3 sizes</p><p>Holds 90 cl</p></div>"
    repair, rows = mended(NAMED, KNOWN, cards(card, new))
    assert (rows, repair.missing) == (None, ("about",))


def test_the_rest_is_still_proved_where_the_key_cannot_be_mended():
    after = cards('<div><p class="size">Holds {n} cl</p></div>')
    repair, _ = mended(NAMED, KNOWN, after)
    assert "about: 10 of 10 known values reproduced" in repair.evidence
    assert [refusal.partition(":")[0] for refusal in repair.refusals] == ["name"]


def test_another_field_that_agrees_by_chance_does_not_overrule_a_short_known_value():
    def answer(key):
        notes = ({"note": f"signed {n - 20}"} if n % 3 == 2 else {} for n in NUMBERS)
        things = (
            {"title": f"Mug {chr(45 + n)}", key: 7 * (n - 20), **note}
            for n, note in zip(NUMBERS, notes, strict=True)
        )
        return {"/": Reply(json.dumps({"rows": list(things)}), type="application/json")}

    spec = (SPEC % "{json: left, as: integer}").replace("li", "rows").replace("h3", "title")
    _, rows = mended(spec, answer("left"), answer("stock"))
    assert [row["value"] for row in rows] == [7 * n for n in range(10)]


def test_a_next_link_that_cannot_be_mended_is_named_and_no_approval_is_advised():
    spec = (SPEC % MONEY).replace('"@/"', '"@/", next: a.on')
    first, second = page(priced, NUMBERS[:5]), page(priced, NUMBERS[5:])
    before = {"/": first["/"] + '<a class="on" href="/2">On</a>', "/2": second["/"]}
    (refusal,) = mended(spec, before, first)[0].refusals
    assert refusal.startswith("`next` finds nothing")


def test_a_field_is_not_read_from_another_that_only_differs_in_case():
    def section(n):
        return f"Mug{n}" if n % 2 else f"All about chapter {n + 50}"

    def listing(line):
        return {"/": "".join(line.format(f"mug{n}", section(n)) for n in range(10, 50))}

    before = listing('<li><b class="name">{}</b><i class="about">{}</i></li>')
    repair, rows = mended(NAMED, before, listing('<li><b class="name">{}</b></li>'), ["about"])
    assert (rows, repair.missing) == (None, ("about",))


def test_a_known_name_in_a_new_rows_description_does_not_stop_a_repair():
    spec = NAMED.replace(", about: .about", "")
    card = '<div class="mug"><h3>{name}</h3><p>Fits <code>lids</code></p></div>'
    new = '<div class="mug"><h3>Jug</h3><p>Fits <code>Mug A</code></p></div>'
    assert mended(spec, KNOWN, cards(card, new))[1][-1] == {"name": "Jug"}


def test_a_value_that_changed_is_not_contradicted_by_a_menu_that_has_the_old_one():
    def pages(style, last):
        menu = "".join(f"<a>Holds {n} cl</a>" for n in NUMBERS)
        sizes = {n: n for n in NUMBERS} | {NUMBERS[-1]: last}
        body = '<nav>{}</nav><h1>Mug {}</h1><p class="{}">Holds {} cl</p>'
        return {f"/{n}": body.format(menu, n, style, size) for n, size in sizes.items()}

    spec = NAMED.replace("rows: li, ", "").replace(".name", "h1")
    _, rows = mended(spec, pages("about", NUMBERS[-1]), pages("size", 90))
    assert rows[-1]["about"] == "Holds 90 cl"
