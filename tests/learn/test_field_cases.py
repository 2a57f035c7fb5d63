"""Small forms of real pages that once misled `learn` or `repair`."""

import json

import pytest

from pipeline.commands.learn import propose
from pipeline.commands.preview import SavedPage
from tests.learn.mending import crawled, learned, mended, repaired
from tests.support.site import Reply

TREES = ("Alder", "Birch", "Cedar", "Damson", "Elm", "Fir")
PRICED = [(name, n + 1.5) for n, name in enumerate(TREES)]


def each(markup):
    return "".join(markup.format(name=name, n=n + 1) for n, name in enumerate(TREES))


def table(page, *, others=(), **example):
    """The spec's text, and the example's fields in each row."""
    text, rows, _ = learned({"/": page, **dict(others)}, example)
    assert all(row.valid for row in rows), text
    return text, [tuple(row.data[name] for name in example) for row in rows]


def as_json(value):
    return Reply(json.dumps(value), type="application/json")


def test_the_row_is_the_card_and_not_a_part_of_it():
    card = "<li><div><a>{name}</a><b>${n}.50</b></div><div><a>Details</a><b>${n}.50</b></div></li>"
    assert table(f"<ul>{each(card)}</ul>", name="Birch", price="$2.50")[1] == PRICED


def test_boxes_around_a_list_are_not_its_rows_for_being_as_many():
    rows = each("<tr><td class=tree>{name}</td><td class=cost>${n}.50</td></tr>")
    boxes = f"<li><table>{rows}</table></li>" + "<li><table><tr><th>None</th></tr></table></li>" * 5
    assert table(f"<ul>{boxes}</ul>", name="Birch", price="$2.50")[1] == PRICED


@pytest.mark.parametrize("card", ["card", "c7f3a9b"])
def test_top_hits_in_a_box_of_their_own_belong_to_the_list(card):
    cards = [f"<div class={card}><h3>{n}</h3><b>${price:.2f}</b></div>" for n, price in PRICED * 2]
    cards = [one.replace("</h3>", " II</h3>") if n > 5 else one for n, one in enumerate(cards)]
    basket = "<div><div><i>Basket</i></div><div><i>Help</i></div></div>"
    hits, rest = "".join(cards[:2]), "".join(cards[2:]).replace("<b>", "<p><b>")
    page = f"{basket}<div class=hits>{hits}</div><div class=rest>{rest}</div>"
    assert [price for _, price in table(page, name="Birch", price="$2.50")[1]] == [
        p for _, p in PRICED * 2
    ]


def test_the_description_cells_of_a_grid_are_no_rows_even_with_a_link():
    first = '<div class="tree cell"><a href="/{name}" title="In plot {n}">{name}</a></div>'
    page = each(first + '<div class="note cell"><p>A tree of {n} metres</p></div>')
    page = page.replace("A tree of 4", '<a href="/oak" title="In plot 9">An oak</a> of 4')
    rows = table(page, name="Birch", url="/Birch", plot="In plot 2")[1]
    assert [name for name, *_ in rows] == list(TREES)


def test_a_rows_link_is_the_one_that_its_others_agree_with():
    links = '<a href="/{name}"><img></a><h3><a href="/{name}">{name}</a></h3>'
    page = each(f'<li>{links}<a class="url" href="/{{name}}">Buy</a></li>')
    page = page.replace('href="/Elm">Buy', 'href="/notify">Buy')
    assert table(page, name="Birch", url="/Birch")[1][4][1].endswith("/Elm")


def test_a_list_in_a_side_box_is_a_list():
    cards = each("<li><h3>{name}</h3><b>${n}.50</b></li>")
    page = f"<main><p>{'All about the oak. ' * 200}</p></main><aside><ul>{cards}</ul></aside>"
    assert table(page, name="Birch", price="$2.50")[1] == PRICED


def test_related_items_may_share_a_value_with_the_pages_product():
    data = {"@context": "https://schema.org", "@type": "Product", "name": "Oak", "brand": "Grove 2"}
    head = f'<script type="application/ld+json">{json.dumps(data)}</script><h1>Oak</h1>'
    page = head + f"<ul>{each('<li><h3>{name}</h3><i>Grove {n}</i></li>')}</ul>"
    assert len(table(page, name="Birch", brand="Grove 2")[1]) == 6


def test_a_value_under_its_own_label_is_the_pages_fact():
    facts = {"ISBN 13": "9780785138686", "ISBN 10": "0785138684", "Stock": "20415", "Ref": "88120"}
    page = "".join(f"<li>{label}: {text}</li>" for label, text in facts.items())
    assert table(f"<ul>{page}</ul>", isbn_13="9780785138686")[1] == [("9780785138686",)]


def test_a_cards_second_picture_is_no_row():
    pictures = '<p class="shot"><img alt="{name}" src="/{n}.jpg"></p>'
    pictures += '<p class="shot"><img src="/b{n}.jpg"></p>'
    rows = table(f"<ul>{each(f'<li>{pictures}</li>')}</ul>", name="Birch", image="/2.jpg")[1]
    assert [name for name, _ in rows] == list(TREES)


def test_a_label_that_is_asked_for_is_a_value():
    page = f"<table>{each('<tr><th>{name}:</th><td>Grade {n}</td></tr>')}</table>"
    assert table(page, name="Birch:", value="Grade 2")[1][4] == ("Elm:", "Grade 5")


def test_facts_in_a_list_are_one_row():
    facts = {"Phone": "555 0100", "Degree": "Doctoral", "Mascot": "Bulldogs", "Term": "Autumn"}
    page = "".join(f"<li><strong>{label}</strong>: {text}</li>" for label, text in facts.items())
    assert table(f"<ul>{page}</ul>", phone="555 0100", mascot="Bulldogs")[1] == [
        ("555 0100", "Bulldogs")
    ]


def test_a_former_price_is_empty_where_nothing_is_reduced():
    page = each('<li><h3>{name}</h3><p><span class="price">${n}.50</span></p></li>')
    for price in "$2.50", "$4.50":
        sale = f'<s><span class="price">{price}</span></s><span class="price">$0.99</span>'
        page = page.replace(f'<span class="price">{price}</span>', sale)
    rows = table(page, name="Birch", old_price="$2.50")[1]
    assert [price for _, price in rows] == [None, 2.5, None, 4.5, None, None]


@pytest.mark.parametrize(
    "link",
    ['<a href="/{name}/{kind}x">{kind}</a>', '<a href="/{kind}View?id={name}"><img></a>'],
    ids=["by its words", "by its address"],
)
def test_a_document_that_a_row_lacks_is_not_its_neighbour(link):
    agenda, minutes = (link.replace("{kind}", kind) for kind in ("Agenda", "Minutes"))
    page = each(f"<li><h3>{{name}}</h3>{agenda}{minutes}</li>")
    page = page.replace(minutes.format(name="Elm"), "").replace(agenda.format(name="Fir"), "")
    address = minutes.format(name="Birch").split('"')[1]
    rows = table(page, name="Birch", minutes=address)[1]
    assert [bool(url and "Minutes" in url) or url for _, url in rows] == [*[True] * 4, None, True]


def test_a_price_does_not_stand_in_for_a_text_that_a_row_lacks():
    page = each('<li><h3>{name}</h3><p class="note"><span>Ships in {n} days</span></p></li>')
    page = page.replace('"note"><span>Ships in 5 days', '"offer"><span class="was">13.50 CHF')
    assert table(page, name="Birch", delivery="Ships in 2 days")[1][4] == ("Elm", None)


def test_a_part_number_of_digits_is_text():
    page = "<h1>Axe</h1><p>Part: <b>1020304</b></p>"
    others = {"/saw": page.replace("1020304", "4345B001")}
    assert table(page, others=others, part_number="1020304")[1] == [("1020304",), ("4345B001",)]


def test_facts_on_pages_about_different_things_are_keyed_by_their_page():
    facts = each("<tr><td>{name}</td><td>{n} kg</td></tr>")
    crawl = crawled(
        {
            "/axe": f"<title>Axe</title><table>{facts}</table>",
            "/saw": f"<title>Saw</title><table>{facts.replace(' kg', ' lb')}</table>",
        }
    )
    saved = [SavedPage(page, crawl.bodies[page.snapshot]) for page in crawl.pages]
    found = propose("new", saved, [("name", "Birch"), ("value", "2 kg")])
    assert (found.spec.extract.key, len(found.rows)) == (("name", "page"), 12)


def test_menus_and_footers_give_no_rows():
    menu = "<ul><li><a>Home</a></li><li><a>Basket</a></li><li><a>Help</a></li></ul>"
    page = f"{menu}<ul>{each('<li><a>{name}</a><b>${n}.50</b></li>')}</ul><div>{menu}</div>"
    assert table(page, name="Birch", price="$2.50")[1] == PRICED


@pytest.mark.parametrize(
    "kinds", ["Sale News Event Sale Fair Talk", "Sale Sale Sale Sale News Talk"]
)
def test_a_text_that_differs_by_row_is_no_label(kinds):
    row = '<li><div class="Calendar_Label">{}</div><span class="Date">2026.4.1{}</span></li>'
    page = "".join(row.format(kind, n) for n, kind in enumerate(kinds.split()))
    text, rows = table(page, kind="Sale", date="2026.4.10")
    assert [date for _, date in rows] == [f"2026-04-1{n}" for n in range(6)]
    assert "css: .Date" in text


def test_a_text_after_a_heading_is_anchored_on_it():
    def film(name, *facts):
        lines = (f"<div><h4>{k}</h4> {v} <span>See more</span></div>" for k, v in facts)
        return f"<h1>{name}</h1>{''.join(lines)}"

    first = film("Heat", ("Genre", "Crime"), ("Rating", "Restricted"))
    other = film("Up", ("Tagline", "Fly"), ("Genre", "Family"), ("Rating", "General"))
    _, rows = table(first, others={"/up": other}, title="Heat", rating="Restricted")
    assert rows == [("Heat", "Restricted"), ("Up", "General")]


@pytest.mark.parametrize("example", [("North", "Alder", "1"), ("North", "Birch", "2")])
def test_spanned_cells_are_read_by_their_columns(example):
    page = """<table><tr><th rowspan=2>Area<th colspan=2>Tree<tr><th>Kind<th>Count
        <tr><td rowspan=2>North<td>Alder<td>1<tr><td>Birch<td>2
        <tr><td rowspan=2>South<td>Cedar<td>3<tr><td>Elm<td>4</table>"""
    text, rows = table(page, **dict(zip(("area", "tree", "number"), example, strict=True)))
    assert rows == [
        ("North", "Alder", 1),
        ("North", "Birch", 2),
        ("South", "Cedar", 3),
        ("South", "Elm", 4),
    ]
    assert text.count("column:") == 3


def test_tables_whose_unused_headers_differ_are_one_list():
    def part(extra, rows):
        lines = "".join(f"<tr><td>{name}<td>${price:.2f}<td>x" for name, price in rows)
        return f"<table><tr><th>Tree<th>Price<th>{extra}</tr>{lines}</table>"

    other = "<table><tr><th>Zone<th>Postage<tr><td>Near<td>$4.00<tr><td>Far<td>$9.00</table>"
    page = part("Height", PRICED[:3]) + part("Spread", PRICED[3:]) + other
    assert table(page, name="Birch", price="$2.50")[1] == PRICED


def test_a_clean_heading_is_preferred_to_a_link_with_a_badge_in_some_rows():
    cards = each('<li><a class="name" href="/{n}">{name}@{n}</a><h3>{name}</h3><b>${n}.50</b></li>')
    cards = cards.replace("@3", ' <span class="badge">sale</span>')
    page = "".join(part.lstrip("123456") for part in cards.split("@"))
    assert table(page, name="Birch", price="$2.50")[1] == PRICED


def test_cards_are_preferred_to_data_with_an_entry_for_each_colour():
    colours = [
        {"name": n, "price": p, "colour": c} for n, p in PRICED for c in ("red", "blue", "tan")
    ]
    script = f'<script type="application/json">{json.dumps(colours)}</script>'
    page = each("<li><h3>{name}</h3><b>${n}.50</b></li>") + script
    assert table(page, name="Birch", price="2.50")[1] == PRICED


def test_the_shown_name_is_preferred_to_one_that_is_escaped_twice():
    def product(name):
        data = {
            "@context": "https://schema.org",
            "@type": "Product",
            "name": name.replace("®", "&amp;#174;"),
        }
        return f'<script type="application/ld+json">{json.dumps(data)}</script><h1>{name}</h1>'

    _, rows = table(product("Plain mug"), others={"/2": product("Acme® mug")}, name="Plain mug")
    assert rows == [("Plain mug",), ("Acme® mug",)]


def test_a_detail_page_with_three_headlines_is_one_row():
    parts = [("The shop", "Since 1990"), ("Blue mug", "Holds a pint"), ("Reviews", "")]
    page = "".join(f"<div><h1>{title}</h1><p>{text}</p></div>" for title, text in parts)
    assert table(page, name="Blue mug", about="Holds a pint")[1] == [("Blue mug", "Holds a pint")]


def test_a_size_is_no_price():
    page = each("<li><h3>{name}</h3><i>0.{n}L</i></li>").replace("0.3L", "30cl")
    assert table(page, name="Birch", size="0.2L")[1][2] == ("Cedar", "30cl")
    text, rows = table(page, name="Birch", litres="0.2")
    assert [float(litres) for _, litres in rows] == [0.1, 0.2, 0.3, 0.4, 0.5, 0.6]
    assert "as: quantity, unit: l" in text


def test_an_apis_continuation_is_followed():
    def answer(names, **more):
        pages = [{"pageid": len(name), "title": name} for name in names]
        return as_json({"batchcomplete": "", **more, "query": {"allpages": pages}})

    first = answer(TREES[:3], **{"continue": {"apcontinue": "Damson", "continue": "-||"}})
    routes = {
        "/api?list=allpages": first,
        "/api?list=allpages&apcontinue=Damson": answer(TREES[3:]),
    }
    text, rows, _ = learned(routes, {"title": "Birch"}, fetch=True)
    assert "paging: {param: apcontinue, cursor: continue.apcontinue}" in text
    assert [row.data["title"] for row in rows] == list(TREES)


@pytest.mark.parametrize("example", [{"name": "Birch", "price": "2.5"}, {}])
def test_rows_may_be_arrays_beside_their_columns(example):
    facets = [{"name": name, "toggle_url": f"/?_facet={name}"} for name in ("name", "price")]
    answer = as_json({"rows": PRICED, "columns": ["name", "price"], "suggested_facets": facets})
    _, rows, _ = learned({"/": answer}, example)
    assert [(row.data["name"], row.data["price"]) for row in rows] == PRICED


@pytest.mark.parametrize("example", [{"name": "Birch"}, {"name": "Birch", "price": "2.50"}])
def test_the_pages_heading_may_be_a_field_of_each_row(example):
    page = f"<title>Trees</title><h1>Trees</h1><ul>{each('<li><a>{name}</a> <b>${n}.50</b></li>')}"
    _, rows = table(page, category="Trees", **example)
    assert [row[:2] for row in rows] == [("Trees", name) for name in TREES]


def test_a_product_page_without_data_or_examples_is_left_to_auto():
    facts = [
        ("UPC", "a897fe"),
        ("Type", "Books"),
        ("Tax", "£0.00"),
        ("Stock", "22"),
        ("Reviews", "0"),
    ]
    lines = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in facts)
    page = f'<div><h1>Blue mug</h1><p class="price">£12.50</p></div><table>{lines}</table>'
    text, rows, _ = learned({"/": page}, {})
    assert "auto: product" in text
    assert [(row.data["name"], row.data["price"]) for row in rows] == [("Blue mug", 12.5)]


@pytest.mark.parametrize(
    "sale",
    [
        '<del><b class="price">£9.00</b></del> <b class="price">£7.00</b>',
        '<b class="price old">£9.00</b> <b class="price">£7.00</b>',
        '<p class="old-price"><b class="price">£9.00</b></p><p><b class="price">£7.00</b></p>',
        '<b class="price">Was £9.00</b> <b class="price">Now £7.00</b>',
        '<b class="price"><s>£9.00</s> £7.00</b>',
    ],
)
def test_a_price_that_was_learnt_at_full_price_is_todays_in_a_sale(sale):
    page, others = '<h1>Mug</h1><b class="price">£4.50</b>', {"/jug": f"<h1>Jug</h1>{sale}"}
    assert table(page, others=others, name="Mug", price="4.50")[1] == [("Mug", 4.5), ("Jug", 7)]


def test_a_box_that_later_holds_both_prices_gives_todays():
    page = '<h1>Mug</h1><div class="price-box"><span>£4.50</span></div>'
    sale = page.replace("<span>£4.50", '<p class="old-price">£9.00</p><span>£7.00')
    text, rows = table(page, others={"/jug": sale}, price="4.50")
    assert ".price-box" in text
    assert rows == [(4.5,), (7,)]


def test_a_text_beside_a_hidden_one_is_found_by_its_holders_name():
    card = (
        '<li><h3 itemprop="name"><a><i class="hidden">Acme </i>{name}</a></h3><b>${n}.50</b></li>'
    )
    page = each(card).replace('<li><h3 itemprop="name"><a><i class="hidden">Acme </i>Elm', "@")
    branded = '<li><h3><a>Acme Home</a></h3><h3 itemprop="name"><a><i class="hidden">Acme </i>Elm'
    assert table(page.replace("@", branded), name="Birch", price="$2.50")[1] == PRICED


def test_a_few_rows_above_a_longer_list_of_their_like_belong_to_it():
    lines = [f"<li><h3>{name}</h3><b>${price:.2f}</b></li>" for name, price in PRICED]
    page = f"<ul>{''.join(lines[:2])}</ul><section><ul>{''.join(lines[2:])}</ul></section>"
    assert table(page, name="Birch", price="$2.50")[1] == PRICED


def test_of_two_prices_in_one_style_the_lower_is_todays():
    page = each('<li><h3>{name}</h3><b class="x1y">${n}.50</b></li>')
    page = page.replace("Elm</h3>", 'Elm</h3><b class="x1y">$9.00</b> ')
    assert table(page, name="Birch", price="$2.50")[1] == PRICED


def test_a_shown_name_is_preferred_to_an_alt_text_that_is_only_its_start():
    page = each('<li><img alt="{name}"><p class="x1y">{name}</p><p>{n} m</p></li>')
    assert table(page.replace(">Elm<", ">Elm, dwarf<"), name="Birch")[1][4] == ("Elm, dwarf",)


def test_one_value_does_not_make_rows_of_a_cards_other_parts():
    card = '<li><div class="name"><a>{name}</a></div><div class="place"><a>Field {n}</a></div></li>'
    assert table(each(card), name="Birch")[1] == [(name,) for name in TREES]


def test_a_heading_inside_the_card_keeps_the_card_as_the_row():
    page = each('<li><h3>{name}</h3><i class="soil">Clay {n}</i></li>')
    assert "preceding" not in table(page, name="Birch", soil="Clay 2")[0]


def test_the_key_is_the_link_on_a_rows_name():
    card = '<li><a href="/edit/{n}">edit</a> <h3><a href="/tree/{n}">{name}</a></h3></li>'
    _, rows, _ = learned({"/": each(card)}, {"name": "Birch"})
    assert rows[0].data["url"].endswith("/tree/1")


@pytest.mark.parametrize(("name", "first"), [("barcode", "40170725"), ("article", "00170725")])
def test_a_code_keeps_its_leading_zeros(name, first):
    page = each("<li><h3>{name}</h3><i>4017072{n}</i></li>").replace("40170721", first)
    later = {"/2": page.replace("40170726", "00000026").replace("<h3>", "<h3>Red ")}
    _, rows = table(page, others=later, tree="Birch", **{name: "40170722"})
    assert (rows[0][1], rows[-1][1]) == (first, "00000026")


def test_a_price_list_without_examples_keeps_a_column_that_its_fullest_row_lacks():
    lines = [f"{name},{price},," for name, price in PRICED] + ["Yew,,7.5,9.5"]
    body = Reply("\n".join(["name,price,offer,lowest", *lines]), type="text/csv")
    _, rows, doubts = learned({"/": body}, {})
    assert [(row.data["name"], row.data["price"]) for row in rows] == [*PRICED, ("Yew", None)]
    assert not doubts


def test_a_text_that_stands_directly_in_the_body_is_found():
    def manual(name, purpose):
        return f"<h1>{name}</h1><h2>Purpose</h2>{purpose}<h2>Options</h2>None"

    others = {"/rm": manual("rm", "remove files")}
    _, rows = table(manual("cp", "copy files"), others=others, name="cp", purpose="copy files")
    assert rows == [("cp", "copy files"), ("rm", "remove files")]


def test_many_headlines_are_a_list_and_a_date_is_told_from_the_digits_beside_it():
    entry = "<h1>Patch #{n}0 - 2023/01/1{n}</h1><ul><li>Mends {name}</li></ul>"
    page = each(entry).replace("2023/01/15", "2023/01/15 - build 4.6.99")
    page = f"<ol>{each('<li>Patch #{n}0</li>')}</ol>{page}"
    _, rows = table(page, patch="20", date="2023/01/12")
    assert rows == [(10 * n, f"2023-01-1{n}") for n in range(1, 7)]


def test_a_class_with_the_fields_name_is_preferred_to_an_unrelated_label():
    def demo(form, text):
        return f'<p>{form}</p><div class="demo-description">{text}</div>'

    others = {"/2": demo("Price:", "Drag the handle")}
    _, rows = table(demo("Date:", "Pick a day"), others=others, description="Pick a day")
    assert rows == [("Pick a day",), ("Drag the handle",)]


def test_a_proposed_card_is_named_as_its_picture_is_and_has_no_buttons():
    card = (
        '<li><a href="/list/{n}">Save no. {n}</a><img src="/{n}.jpg" alt="Red {name}">'
        '<p class="x1y">Red {name}</p><b>Now ${n}.50</b><p>Code: K{n}</p>'
        '<button><span class="buy">Add to basket</span></button></li>'
    )
    _, rows, _ = learned({"/": f"<ul>{each(card)}</ul>"}, {})
    data = rows[1].data
    assert (data["name"], data["price"], data["code"]) == ("Red Birch", 2.5, "K2")
    assert "Add to basket" not in data.values()


def test_a_cell_without_a_link_gives_no_address():
    lines = each('<tr><td><a href="/t/{n}">{name}</a><td>${n}.50')
    page = "<table><tr><th>Tree<th>Price" + lines.replace('<a href="/t/5">Elm</a>', "Elm")
    text, rows, _ = learned({"/": page}, {"name": "Birch", "price": "2.50"})
    assert "key: name" in text
    assert not any(row.data.get("url", "").endswith("Elm") for row in rows)


def test_a_text_in_brackets_may_hold_brackets():
    page = each("<li><h3>{name}</h3><i>(note {n})</i></li>").replace("note 5", "tall (9 m) tree")
    assert table(page, name="Birch", note="note 2")[1][4] == ("Elm", "tall (9 m) tree")


def test_a_second_example_may_be_a_bare_text_where_the_first_is_an_element():
    page = each('<li><h3>{name}</h3><div><b>${n}.50</b><p class="stock">In stock</p></div></li>')
    page = page.replace('5.50</b><p class="stock">In stock</p>', "5.50</b>Gone")
    given = [("name", "Birch"), ("stock", "In stock"), ("name", "Elm"), ("stock", "Gone")]
    _, rows, _ = learned({"/": page}, given)
    assert [row.data["stock"] for row in rows] == ["In stock"] * 4 + ["Gone", "In stock"]


def test_headings_are_told_from_their_like_by_their_first_word():
    page = "<h2>Upgrading</h2><p>Read on.</p>" + each("<h2>Version {n}.0 ({name})</h2><p>Mends</p>")
    assert table(page, version="2.0", name="Birch")[1] == [
        (f"{n}.0", name) for n, name in enumerate(TREES, 1)
    ]


def test_a_code_on_a_single_page_is_not_its_key():
    page, others = "<h1>Mug</h1><b>K1</b>", {"/jug": "<h1>Jug</h1><b>K1</b>"}
    assert table(page, others=others, name="Mug", code="K1")[1] == [("Mug", "K1"), ("Jug", "K1")]


RECIPE = """\
fetch: {start: "@/"}
extract:
  rows: li
  fields: {name: .name, amount: .amount}
  key: name
"""
BEFORE = {
    "/": each('<li><span class="name">{name}</span><span class="amount">{n} cups</span></li>')
}


def test_a_rows_own_name_is_not_taken_for_a_label():
    after = f"<dl>{each('<dt>{name}</dt><dd>{n} cups</dd>')}</dl>".replace("4 cups", "9 cups")
    _, rows = mended(RECIPE, BEFORE, {"/": after})
    assert [row["amount"] for row in rows] == [f"{n} cups" for n in (1, 2, 3, 9, 5, 6)]


@pytest.mark.parametrize(
    ("amount", "first"),
    [
        ("<i>{n}cups</i>", "1cups"),
        ("<i>{n} Cups.</i>", "1 Cups."),
        ("<b>{n}</b> <b>cups</b>", "1 cups"),
    ],
)
def test_evidence_may_differ_in_spacing_case_and_punctuation(amount, first):
    repair, rows = mended(RECIPE, BEFORE, {"/": each(f"<div>{amount} <p>{{name}}</p></div>")})
    assert (len(rows), rows[0]) == (6, {"name": "Alder", "amount": first})
    assert ("6 with other spacing, case or punctuation" in repaired(repair)) == (first != "1 cups")


def test_known_rows_that_now_stand_in_two_lists_are_all_found():
    lines = [f"<tr><td>{name}</td><td>{n} cups</td></tr>" for n, name in enumerate(TREES, 1)]
    coming, past = "".join(lines[:3]), "".join(lines[3:]).replace("</tr>", "<td><a>Notes</a></tr>")
    after = f"<table>{coming}</table><div><section><table>{past}</table></section></div>"
    _, rows = mended(RECIPE, BEFORE, {"/": after})
    assert [row["name"] for row in rows] == list(TREES)


def test_an_unedited_field_that_moved_in_one_row_is_mended_too():
    after = BEFORE["/"].replace('"name"', '"tree"').replace('"amount">3', '"few">3')
    _, rows = mended(RECIPE, BEFORE, {"/": after})
    assert [row["amount"] for row in rows] == [f"{n} cups" for n in range(1, 7)]


def test_an_unedited_field_that_has_left_one_row_is_reported():
    after = BEFORE["/"].replace('"name"', '"tree"').replace("3 cups", "")
    repair, rows = mended(RECIPE, BEFORE, {"/": after})
    assert rows[2] == {"name": "Cedar", "amount": None}
    assert (
        "amount (not edited): 5 of 6 known values reproduced; now empty in 1 row: Cedar"
        in repaired(repair)
    )


def test_a_new_pattern_keeps_what_the_old_one_said_of_the_value():
    fields = r"{name: {css: b, re: 'icon-(\S+)'}, code: i}"
    spec = f"fetch: {{start: '@/'}}\nextract: {{rows: li, key: name, fields: {fields}}}"
    before = each("<li><b>icon-{name}</b><i>xf0{n}</i></li>")
    after = before.replace("icon-", "fa-").replace("</b>", " [*]</b>")
    after += "<li><b>fa-Oak (alias) [*]</b><i>xf07</i></li>"
    _, rows = mended(spec, {"/": before}, {"/": after})
    assert [row["name"] for row in rows] == [*TREES, "Oak"]


def test_a_new_row_with_a_class_of_its_own_is_kept():
    card = '<div><article class="post-{n} post"><h2>{name}</h2><p>{n} cups</p></article></div>'
    _, rows = mended(RECIPE, BEFORE, {"/": card.format(n=9, name="Oak") + each(card)})
    assert [row["name"] for row in rows] == ["Oak", *TREES]


def test_a_text_that_is_now_several_links_is_read_whole():
    before = BEFORE["/"].replace("3 cups", "3 cups, 1 jug")
    after = each('<div><h2>{name}</h2><p>Made with <a rel="tag">{n} cups</a></p></div>')
    after = after.replace("3 cups</a>", '3 cups</a>, <a rel="tag">1 jug</a>')
    _, rows = mended(RECIPE, {"/": before}, {"/": after})
    assert [row["amount"] for row in rows][1:3] == ["2 cups", "3 cups, 1 jug"]


def test_an_example_mends_a_key_whose_values_are_all_new():
    fields = "{name: h3, url: {css: a, as: url}}"
    spec = f"fetch: {{start: '@/'}}\nextract: {{rows: li, key: url, fields: {fields}}}"
    before = each('<li><h3>{name}</h3><a href="/?p={n}">More</a></li>')
    after = each('<div><h2>{name}</h2><p><i data-href="/t/{n}"></i></p></div>')
    _, rows = mended(spec, {"/": before}, {"/": after}, examples=[("url", "/t/2")])
    assert [(row["name"], row["url"][-4:]) for row in rows][4] == ("Elm", "/t/5")


def test_the_first_row_of_a_table_without_a_header_may_have_a_badge():
    page = each("<tr><td><a>{name}</a></td><td>${n}.50</td></tr>")
    page = page.replace("Alder</a>", 'Alder</a> <span class="badge">new</span>')
    assert table(f"<table>{page}</table>", name="Birch", price="$2.50")[1] == PRICED


def test_rows_that_leave_out_known_ones_which_the_page_still_shows_are_refused():
    card = "<div><h2>{name}</h2><p>{n} cups</p></div>"
    before = BEFORE["/"] + BEFORE["/"].replace('"name">', '"name">Red ')
    after = each(card) + "<b>Red Alder</b><i>Red Birch</i><u>Red Cedar</u>"
    repair, rows = mended(RECIPE, {"/": before}, {"/": after})
    assert rows is None
    assert "3 known rows are still on the pages" in repaired(repair)


def test_a_link_in_markup_inside_json_is_left_alone():
    fields = "{name: title, url: {json: html, css: a, as: url}}"
    spec = f"fetch: {{start: '@/'}}\nextract: {{rows: '@', key: url, fields: {fields}}}"
    before, after = (
        as_json([{key: name, "html": f'<a href="/{name}">More</a>'} for name in TREES])
        for key in ("title", "label")
    )
    assert [row["name"] for row in mended(spec, {"/": before}, {"/": after})[1]] == list(TREES)
