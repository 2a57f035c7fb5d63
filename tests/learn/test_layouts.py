"""What is learned from pages in memory: the layouts that each need a rule of their own."""

import pytest

from pipeline.learn.search.scopes import MAX_DEPTH
from pipeline.model.errors import PageError
from tests.benchmarks.learn import tuning
from tests.benchmarks.learn.lessons import differences, shop_lessons
from tests.learn.mending import learned

LESSONS = {lesson.name: lesson for lesson in shop_lessons(tuning)}


@pytest.mark.parametrize(
    "name",
    [
        "german",
        "labels",
        "two lines a row",
        "shortened titles",
        "sentences",
        "embedded json",
        "css modules, reduced example",
        "plain page, reduced example",
    ],
)
def test_one_row_teaches_the_others(name):
    lesson = LESSONS[name]
    text, rows, _ = learned(lesson.routes, lesson.rows[lesson.example])
    found = [{"data": row.data, "valid": row.valid} for row in rows]
    assert differences(lesson.rows, found) == ([], []), text


def test_what_names_a_value_is_preferred_to_a_generated_class_and_a_position():
    card = '<div class="x1y" data-testid="card"><p class="a2b" itemprop="name">Mug {0}</p>'
    card += '<b>Size:</b> <i class="c3d">{0} cm</i></div>'
    text, _, _ = learned({"/": "".join(map(card.format, "789"))}, {"name": "Mug 7", "size": "7 cm"})
    assert 'rows: "[data-testid=card]"' in text
    assert 'name: "[itemprop=name]"' in text
    assert "size: {label: Size}" in text


def test_a_tables_section_titles_are_no_rows():
    lines = "".join(f"<tr><td>E{n}</td><td>fault {n}</td></tr>" for n in range(3))
    table = f'<table><tr><td colspan="2">Class one</td></tr>{lines}</table>'
    _, rows, _ = learned({"/": table}, {"code": "E1", "meaning": "fault 1"})
    assert [row.data["code"] for row in rows] == ["E0", "E1", "E2"]


def test_the_sections_of_a_page_about_one_thing_are_no_rows():
    page = '<div class="box"><b>Blue mug</b><i class="cost">£4.50</i></div>'
    page += '<div class="box"><b>Delivery</b><i>In 2 days</i></div>'
    _, rows, _ = learned({"/": page}, {"name": "Blue mug", "price": "4.50"})
    assert [row.data["name"] for row in rows] == ["Blue mug"]


def test_the_labelled_facts_about_one_thing_are_no_rows():
    facts = {"Genre": "Drama", "Length": "2 hrs. 3 min.", "Released": "May 4, 1999", "Rated": "(R)"}
    lines = "".join(f"<tr><td>{label}:</td><td>{text}</td></tr>" for label, text in facts.items())
    _, rows, _ = learned({"/": f"<table>{lines}</table>"}, {"genre": "Drama"})
    assert [row.data["genre"] for row in rows] == ["Drama"]


def test_a_row_without_a_price_does_not_get_its_postage():
    prices = ["<p><span>£4.50</span></p>", "<p></p>", "<p><span>£6.00</span></p>"]
    cards = (
        f"<li><h3>{name}</h3>{price}<p><span>£2.99 delivery</span></p></li>"
        for name, price in zip(("Mug", "Jug", "Pan"), prices, strict=True)
    )
    _, rows, _ = learned({"/": "".join(cards)}, {"name": "Mug", "price": "4.50"})
    assert [row.data["price"] for row in rows] == [4.5, None, 6]


def test_an_empty_page_is_called_so():
    with pytest.raises(PageError, match="is empty"):
        learned({"/": " "}, {"name": "Mug"})


def test_a_page_past_the_limits_is_refused():
    with pytest.raises(PageError, match="too deep"):
        learned({"/": "<div>" * (MAX_DEPTH + 1) + "Mug"}, {"name": "Mug"})
