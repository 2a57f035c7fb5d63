"""What `learn` says is doubtful, and that the example which it asks for settles it."""

import pytest

from pipeline.model.errors import WinnowError
from tests.learn.mending import learned
from tests.learn.test_field_cases import TREES, as_json, each

CARD = '<li class="tree"><h3>{name}</h3><b class="price">${n}.50</b></li>'
BIRCH = {"name": "Birch", "price": "2.50"}


def doubts(page, example=BIRCH):
    return {doubt.kind: doubt for doubt in learned({"/": page}, example)[2]}


def test_a_plain_list_raises_none():
    assert doubts(each(CARD)) == {}


def test_a_value_of_another_kind_is_named_with_its_row():
    doubt = doubts(each(CARD).replace("$5.50", "2 for 3 and 5 for 6"))["unlike"]
    assert (doubt.field, doubt.rows) == ("price", (4,))
    assert '"Elm"' in doubt.message
    assert doubt.example == {"name": "Elm", "price": None}


def test_an_empty_cell_is_settled_by_its_row():
    page = each('<li><h3>{name}</h3><i class="soil">Clay</i></li>')
    page = page.replace('Elm</h3><i class="soil">Clay</i>', 'Elm</h3><u class="ground">Chalk</u>')
    first = {"name": "Birch", "soil": "Clay"}
    assert doubts(page, first)["empty"].example == {"name": "Elm", "soil": None}
    _, rows, left = learned({"/": page}, [*first.items(), ("name", "Elm"), ("soil", "Chalk")])
    assert ([row.data["soil"] for row in rows], left) == (["Clay"] * 4 + ["Chalk", "Clay"], ())


def test_a_later_example_may_bring_a_field_of_its_own():
    page = each(CARD.replace("</li>", '<i class="soil">Clay {n}</i></li>'))
    given = [*BIRCH.items(), ("name", "Elm"), ("soil", "Clay 5")]
    _, rows, _ = learned({"/": page}, given)
    assert [row.data["soil"] for row in rows] == [f"Clay {n}" for n in range(1, 7)]


def test_a_list_of_which_most_is_left_out_is_named():
    linked = each("<h3>2026-01-1{n} - <a href='/{n}'>{name}</a></h3>")
    plain = "".join(f"<h3>2025-02-{n} - Patch 3.1.{n}</h3>" for n in range(10, 20))
    assert (
        "10 rows"
        in doubts(linked + plain, {"date": "2026-01-12", "name": "Birch"})["left_out"].message
    )


def test_a_key_that_another_page_may_repeat_is_named():
    page = f"<p>{'A wood of many trees. ' * 20}</p><ul>{each(CARD)}</ul>"
    assert "name may repeat" in doubts(page)["one_page"].message


def test_a_row_without_a_picture_raises_none():
    page = each(CARD.replace("<h3>", '<img src="/{n}.jpg"><h3>')).replace('<img src="/5.jpg">', "")
    assert doubts(page, BIRCH | {"image": "/2.jpg"}) == {}


def test_a_list_of_two_is_doubted():
    page = "".join(CARD.format(name=name, n=n) for n, name in enumerate(TREES[:2], start=1))
    assert "parts of one thing" in doubts(page)["one_page"].message


def test_an_advert_among_the_rows_is_named():
    page = each(CARD) + each(CARD.replace("{name}", "Red {name}"))
    advert = '<li class="tree"><div><h3>Buy Yew</h3><b class="price">$9.50</b></div></li>'
    assert '"Buy Yew"' in doubts(page + advert)["unlike"].message


def test_a_row_that_only_lacks_a_value_raises_none():
    assert doubts(each(CARD).replace('<b class="price">$5.50</b>', "")) == {}


def test_a_value_that_may_be_cut_short_is_named():
    page = each('<li><h3><a class="name">{name}</a></h3><b>${n}.50</b></li>')
    doubt = doubts(page.replace("Elm</a>", 'Elm</a> <i class="kind">dwarf</i>'))["ambiguous"]
    assert (doubt.field, doubt.rows) == ("name", (4,))


def test_a_row_that_was_left_out_is_taken_in_once_it_is_given():
    hero = '<div class="hero"><h3>Yew</h3><b class="price">$9.50</b></div>'
    page = f"{hero}<ul>{each(CARD)}</ul>"
    example = doubts(page)["left_out"].example
    assert example == {"name": "Yew", "price": "9.50"}
    _, rows, left = learned({"/": page}, [*BIRCH.items(), *example.items()])
    assert ([row.data["name"] for row in rows], left) == (["Yew", *TREES], ())


def test_two_places_that_agree_only_in_the_example_are_ambiguous():
    page = each('<li><h3>{name}</h3><i class="from">Kent</i><i class="to">Area {n}</i></li>')
    doubt = doubts(page.replace("Area 2", "Kent"), {"name": "Birch", "place": "Kent"})["ambiguous"]
    assert (doubt.field, len(doubt.rows)) == ("place", 5)


def test_a_null_in_json_raises_none():
    items = [{"name": name, "note": None if name == "Elm" else f"a {name}"} for name in TREES]
    assert doubts(as_json({"items": items}), {"name": "Birch", "note": "a Birch"}) == {}


def test_a_cell_that_spans_rows_is_not_unlike_the_others():
    page = """<table><tr><th>Area<th>Tree<tr><td rowspan=2>North<td>Alder<tr><td>Birch
        <tr><td rowspan=2>South<td>Cedar<tr><td>Elm</table>"""
    assert "unlike" not in doubts(page, {"zone": "North", "name": "Birch"})


def test_a_number_that_is_cut_from_markup_is_named():
    page = each('<li><h3>{name}</h3><img src="/photo_{n}.jpg"></li>')
    assert "is not shown" in doubts(page, {"name": "Birch", "stock": "2"})["ambiguous"].message


def test_examples_that_no_selector_gives_are_refused_with_their_field():
    page = each("<li><h3>{name}</h3><i>{n} m</i><u>Clay {n}</u><b>Chalk {n}</b></li>")
    given = [("name", "Birch"), ("soil", "Clay 2"), ("name", "Elm"), ("soil", "Chalk 5")]
    with pytest.raises(WinnowError, match="no selector gives all the examples of soil"):
        doubts(page, given)


def test_a_position_is_named():
    page = each("<li><p>{name}</p><p>Kent</p><p>Area {n}</p><p>Hardy</p></li>")
    assert doubts(page, {"name": "Birch", "area": "Area 2"})["position"].field == "area"


def test_one_page_says_nothing_of_the_others():
    assert "one_page" in doubts("<h1>Birch</h1><b>$2.50</b>")


@pytest.mark.parametrize(
    ("page", "said"),
    [
        (each(CARD) + "<button>Load more</button>", '"Load more"'),
        (each(CARD) + '<a href="javascript:go(2)">Next</a>', '"Next"'),
        ('<p class="count">40 results</p>' + each(CARD), "counts 40 rows and has 6"),
        (
            as_json({"has_more": True, "items": [{"name": n, "price": 2.5} for n in TREES]}),
            "has_more",
        ),
    ],
)
def test_further_pages_that_cannot_be_followed_are_mentioned(page, said):
    assert said in doubts(page)["paging"].message
