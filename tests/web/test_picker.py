"""The picker's steps, through the calls that its script makes."""

import json

import pytest

from pipeline.cli import shop
from pipeline.web import running
from tests.support.shop import Shop
from tests.support.site import Reply
from tests.web.picking import Picker, RefusedError

PRODUCTS = shop.catalogue(20)
COMMENTED = """\
# Mugs, for the Monday report.
fetch:
  start: {url}  # the first page
extract:
  rows: li.product
  fields:
    # What the till calls it.
    name: h3
    price:  # with VAT
      css: .price
      as: money
    stock: .stock  # in words
  key: [name, price]
drift: {{numeric: [price]}}
"""


@pytest.fixture(autouse=True)
def no_run(monkeypatch):
    """The run that follows a save is tested in the browser."""
    monkeypatch.setattr(running, "start", lambda name: None)


@pytest.fixture
def picker(project, site):
    site.routes.update(shop.pages(PRODUCTS))
    return Picker(project)


def cards(*rows):
    return "<h1>Shop</h1><ul>" + "".join(f'<li class="card">{row}</li>' for row in rows) + "</ul>"


def priced(number, price='<span class="price">£{}.00</span>'):
    return f"<h3>Mug of kind {number}</h3>{price.format(10 + number)}"


def test_it_opens_with_the_proposal_and_tries_it_on_the_second_page(picker, site):
    picker.open(site.url())
    assert picker.column("price") == [str(product.price) for product in PRODUCTS[:16]]
    assert site.paths == ["/", "/page/2"]
    assert len(picker.shown["tabs"][1]["values"]["price"]) == 8


def test_a_proposal_loses_a_next_page_that_does_not_continue_its_list(picker, site):
    site["/"] = cards(*map(priced, range(9))) + '<a rel="next" href="/terms">Next</a>'
    site["/terms"] = "<h1>Terms</h1>"
    assert (picker.open(site.url()).shown["paged"], site.paths) == (False, ["/", "/terms"])


def test_a_page_with_no_table_opens_with_no_columns(picker, site):
    site["/"] = "<h1>Terms</h1><p>None.</p>"
    assert picker.open(site.url().removeprefix("http://")).names == []


def test_clicks_make_named_and_typed_columns_and_no_request(picker, site):
    picker.open(site.url()).step("clear").click(PRODUCTS[1].name).click(f"£{PRODUCTS[3].price}")
    types = {column["name"]: column["type"] for column in picker.shown["columns"]}
    assert types == {"name": "text", "sku": "text", "price": "money"}
    assert picker.column("name") == [product.name for product in PRODUCTS[:16]]
    assert site.paths == ["/", "/page/2"]


def test_a_click_outside_the_proposed_rows_takes_that_list(picker, site):
    towns = "".join(f"<dd class=town>{town}</dd>" for town in ("Oslo", "Bergen", "Tromsø"))
    site["/"] = cards(*map(priced, range(9))) + f"<dl>{towns}</dl>"
    assert picker.open(site.url()).click("Bergen").column("town") == ["Oslo", "Bergen", "Tromsø"]
    with pytest.raises(RefusedError, match="outside the rows"):
        picker.click("£12.00")


@pytest.mark.parametrize("column", ["price", ""], ids=["chosen", "not chosen"])
def test_a_click_on_a_missed_value_corrects_its_column(picker, site, column):
    site["/"] = cards(*map(priced, range(5)), priced(5, '<em class="deal">£{}.00</em>'))
    project_text = picker.open(site.url()).step("selector", column="price", value=".price")
    assert project_text.column("price")[5] == ""
    assert any(name == "price" and "empty" in said for name, said in picker.shown["doubts"])
    picker.click("£15.00", column=column)
    assert picker.column("price") == [f"{10 + number}.00" for number in range(6)]
    assert picker.names == ["name", "price"]


def test_a_click_on_the_right_value_replaces_a_wrong_one(picker, site):
    both = '<span class="net">£{0}.00</span> <span class="gross">£{0}.99</span>'
    site["/"] = cards(*(priced(number, both) for number in range(6)))
    picker.open(site.url()).step("selector", column="price", value=".net")
    assert picker.click("£12.99", column="price").column("price")[0] == "10.99"


def test_a_click_on_what_a_column_reads_from_an_image_makes_no_second_column(picker, site):
    site["/"] = cards(*(f'<img alt="Mug of kind {n}" src="/{n}.png">{priced(n)}' for n in range(6)))
    before = picker.open(site.url()).step("selector", column="name", value="img::attr(alt)").names
    assert picker.click("Mug of kind 2").names == before
    assert "name: h3" in picker.state["text"]


def test_a_click_beside_a_row_goes_with_that_row_and_keeps_the_other_columns(picker, site):
    box = "<div class=mug><p><b>Mug {0}</b><i>Blue {0}</i><u>Tall {0}</u></p></div>"
    site["/"] = "".join(f"{box}<div class=left>{{0}}7 left</div>".format(n) for n in range(1, 7))
    fields = "{name: b, colour: i, size: {xpath: ./u}}"
    picker.open(site.url()).type_spec(
        f"fetch: {{start: {site.url()}}}\nextract: {{rows: .mug p, fields: {fields}}}\n"
    )
    first = [cell["text"] for cell in picker.click("47 left").shown["rows"][0]]
    assert first == ["Mug 1", "Blue 1", "Tall 1", "17 left"]


def test_rows_grow_to_take_in_a_click_and_only_a_heading_is_read_from_outside(picker, site):
    rows = (priced(n).replace("<h3", "<div><h3").replace("h3><", "h3></div><") for n in range(6))
    site["/"] = cards(*rows) + "<p>Prices include VAT.</p>"
    extract = "extract: {rows: h3, fields: {name: ':scope'}}"
    picker.open(site.url()).type_spec(f"fetch: {{start: {site.url()}}}\n{extract}\n")
    assert picker.click("£12.00").column("price") == [f"{10 + n}.00" for n in range(6)]
    assert "rows: li.card" in picker.state["text"]
    with pytest.raises(RefusedError, match="outside the rows"):
        picker.click("Prices include VAT.")
    assert picker.click("Shop").shown["rows"][5][2]["text"] == "Shop"


def test_a_click_in_a_missed_row_widens_the_rows(picker, site):
    site["/"] = cards(*map(priced, range(5))) + f'<div class="star">{priced(7)}</div>'
    picker.open(site.url())
    picker.type_spec(
        picker.state["text"].split("extract:")[0] + "extract: {rows: .card, fields: {name: h3}}"
    )
    assert len(picker.click("Mug of kind 7", column="name").column("name")) == 6


def test_an_invalid_value_shows_with_its_text_and_its_reason(picker, site):
    cell = picker.open(site.url()).step("retype", column="name", value="date").shown["rows"][0][0]
    assert (cell["text"], "date" in cell["error"]) == (PRODUCTS[0].name, True)


def test_the_next_link_and_detail_fields_are_picked_and_tried(picker, site, project):
    picker.open(site.url()).step("next")
    assert (picker.shown["total"], picker.shown["paged"]) == (8, False)
    picker.click("Next", "next").click(PRODUCTS[5].name, "follow")
    assert "follow" not in picker.state["text"]
    picker.click(PRODUCTS[5].description, tab=2)
    assert len(list(filter(None, picker.column("description")))) == 2
    assert picker.shown["doubts"] == []
    with_detail = picker.state
    assert "follow" not in picker.step("follow").state["text"]
    assert "description" not in picker.names
    picker.state = with_detail
    picker.save()
    project.run("shop")
    assert [row["description"] for row in project.csv("out/shop.csv")] == [
        p.description for p in PRODUCTS
    ]


def test_edits_keep_the_comments_and_the_names_of_fields_in_step(picker, site, project):
    project.spec("mugs", COMMENTED.format(url=site.url()))
    picker.open(name="mugs").step("rename", column="price", value="cost")
    picker.step("move", column="name", value="right").step("retype", column="stock", value="html")
    picker.step("selector", column="name", value="./h3/a").save()
    text = project.read("specs/mugs.yaml")
    remarks = [line.partition("#")[2] for line in COMMENTED.splitlines() if "#" in line]
    assert all(remark in text for remark in remarks)
    assert picker.names == ["cost", "name", "stock"]
    assert "as: money\n    # What the till calls it.\n    name: {xpath: " in text
    assert "key: [name, cost]\ndrift: {numeric: [cost]}" in text


def test_a_spec_opens_on_its_stored_pages_and_an_unchanged_one_is_not_written(project, site):
    Shop(site, project, 12, detail=True)
    project.run("shop")
    asked, before = len(site.hits), (project.root / "specs/shop.yaml").stat()
    picker = Picker(project).open(name="shop")
    assert [tab["label"] for tab in picker.shown["tabs"]] == [
        "Page 1",
        "Page 2",
        "Detail 1",
        "Detail 2",
    ]
    picker.save()
    assert (len(site.hits), (project.root / "specs/shop.yaml").stat().st_ino) == (
        asked,
        before.st_ino,
    )


def test_a_spec_opens_on_the_page_where_its_column_is_broken(picker, site, project):
    site["/page/2"] = shop.pages(PRODUCTS)["/page/2"].replace('class="stock"', 'class="left"')
    text = COMMENTED.format(url=site.url()).replace("fetch:", "fetch:\n  next: a[rel=next]")
    project.spec("mugs", text)
    project.run("mugs")
    assert picker.open(name="mugs", column="stock").state["first"] == site.url("/page/2")


def test_a_lost_detail_link_is_blamed_and_not_its_columns(picker, site, project):
    fields = "fields: {name: h3}, detail: {fields: {text: .description}}"
    fetch = f"fetch: {{start: {site.url()}, follow: a.gone}}"
    project.spec("mugs", f"{fetch}\nextract: {{rows: li.product, {fields}}}\n")
    shown = picker.open(name="mugs").shown
    assert shown["lost_detail_link"]
    assert not any(column["broken"] for column in shown["columns"])
    assert not picker.click(PRODUCTS[0].name, "follow").shown["lost_detail_link"]
    assert picker.column("text")[0] == PRODUCTS[0].description


@pytest.mark.parametrize(
    ("sound", "broken", "line"),
    [("name: h3", "name: 'h3[['", 8), ("as: money", "as: monee", 11), ("  key:", "   key:", 13)],
)
def test_a_spec_that_does_not_load_is_mended_as_text(picker, site, project, sound, broken, line):
    text = COMMENTED.format(url=site.url())
    project.spec("mugs", text.replace(sound, broken))
    opened = picker.call("open", name="mugs")
    assert opened["fault"].startswith(f"specs/mugs.yaml:{line}:")
    file = opened["file"]
    with pytest.raises(RefusedError, match=f"mugs.yaml:{line}:"):
        picker.call("rewrite", name="mugs", text=file["text"] + "# More\n", version=file["version"])
    assert project.read("specs/mugs.yaml") == file["text"]
    picker.call("rewrite", name="mugs", text=text, version=file["version"])
    assert project.read("specs/mugs.yaml") == text
    assert picker.open(name="mugs").names == ["name", "price", "stock"]


def test_a_spec_that_does_not_load_keeps_only_the_destination_that_it_ran_with(
    picker, site, project
):
    text = COMMENTED.format(url=site.url()) + f"deliver: {site.url('/hook')}\n"
    site["/hook"] = "ok"
    project.spec("mugs", text)
    project.run("mugs")
    project.edit("mugs", "deliver:", "delivr:")
    version = picker.call("open", name="mugs")["file"]["version"]
    with pytest.raises(RefusedError, match="not a place to deliver to"):
        picker.call("rewrite", name="mugs", text=text.replace("/hook", "/other"), version=version)
    picker.call("rewrite", name="mugs", text=text, version=version)
    assert project.read("specs/mugs.yaml") == text


def test_a_spec_that_never_ran_opens_where_its_links_lead(picker, site, project):
    fetch = f"fetch: {{start: {site.url()}, follow: h3 a}}"
    project.spec("mugs", f"{fetch}\nextract: {{fields: {{name: h1}}}}\n")
    assert picker.open(name="mugs").column("name") == [PRODUCTS[0].name]


def test_a_file_that_was_edited_meanwhile_or_is_anothers_is_left_alone(picker, site, project):
    project.spec("mugs", COMMENTED.format(url=site.url()))
    picker.open(name="mugs").step("remove", column="stock")
    project.edit("mugs", "Monday", "Friday")
    with pytest.raises(RefusedError, match="edited meanwhile"):
        picker.save()
    with pytest.raises(RefusedError, match="already exists"):
        picker.open(site.url()).save("mugs")
    assert project.read("specs/mugs.yaml") == COMMENTED.format(url=site.url()).replace(
        "Monday", "Friday"
    )


@pytest.mark.parametrize(
    ("step", "said"),
    [
        ({"action": "selector", "column": "name", "value": "h3["}, "extract.fields.name"),
        ({"action": "rename", "column": "name", "value": "price"}, "no other one has"),
        ({"action": "retype", "column": "name", "value": "colour"}, "colour"),
        ({"action": "remove", "column": "size"}, "not one of the spec's own fields"),
        ({"action": "fly"}, "malformed"),
    ],
)
def test_a_bad_step_is_refused_with_its_cause(picker, site, step, said):
    with pytest.raises(RefusedError, match=said):
        picker.open(site.url()).step(**step)


@pytest.mark.parametrize(
    ("text", "said"), [("a: [", "draft.yaml:"), ("- a", "draft.yaml:"), ("", "draft.yaml:")]
)
def test_broken_yaml_is_refused_with_its_line(picker, site, text, said):
    with pytest.raises(RefusedError, match=said):
        picker.open(site.url()).type_spec(text)


def test_a_name_that_is_yaml_syntax_stays_a_name(picker, site):
    name = "a: b, #c"
    assert picker.open(site.url()).step("rename", column="url", value=name).shown["key"] == [name]


def test_json_is_a_tree_in_which_equal_values_are_told_apart(picker, site):
    items = [{"id": f"M{n}", "stock": {"shop": 7, "depot": 7 + n}} for n in range(5)]
    site["/api"] = Reply(json.dumps({"items": items}), type="application/json")
    picker.open(site.url("/api")).step("clear").click("M1").click("7", nth=1)
    assert picker.column("depot") == ["7", "8", "9", "10", "11"]
    assert len(picker.shown["tabs"][0]["values"]["depot"]) == 5


def test_a_spreadsheet_is_a_grid(picker, site):
    site["/list.csv"] = Reply(
        "Code;Article;Price\nA1;Mug;4,50\nA2;Jug;12,00\nA3;Pan;9,95\n", type="text/csv"
    )
    picker.open(site.url("/list.csv")).step("clear").click("Jug").click("9,95")
    assert (picker.column("article"), picker.column("price")[0]) == (["Mug", "Jug", "Pan"], "4.50")
    assert len(picker.shown["tabs"][0]["values"]["price"]) == 3


def test_a_long_file_is_previewed_by_its_first_rows_and_keyed_by_all(picker, site):
    lines = "".join(f"A{n};Mug {n % 320};{n},50\n" for n in range(330))
    site["/list.csv"] = Reply(f"Code;Article;Price\n{lines}", type="text/csv")
    picker.open(site.url("/list.csv")).step("clear").click("Mug 2").click("A2")
    assert (picker.shown["total"], len(picker.shown["rows"])) == (None, 300)
    assert picker.shown["key"] == ["code"]


def test_style_sheets_are_named_once_and_also_where_a_script_would_apply_them(picker, site):
    site["/"] = """<link rel=stylesheet href=/a.css><link rel=stylesheet href=/a.css>
        <link rel=stylesheet href=/paper.css media=print>
        <link rel=stylesheet href=/b.css media=print onload="this.media='all'">
        <link rel=preload as=style href=/c.css onload="this.rel='stylesheet'"><p>Mugs</p>"""
    sheets = picker.call("view", state=picker.open(site.url()).state, url=site.url())["sheets"]
    assert list(sheets) == [site.url(f"/{name}.css") for name in "abc"]


def test_a_refusal_by_robots_txt_names_its_rule(picker, site):
    site["/robots.txt"] = Reply(shop.ROBOTS, type="text/plain")
    with pytest.raises(RefusedError, match="Disallow: /cart"):
        picker.open(site.url("/cart"))
    assert site.paths == []


def test_saving_writes_the_form_and_a_real_contact(picker, site, project):
    picker.open(site.url())
    with pytest.raises(RefusedError, match="reaches you"):
        picker.save(contact="me@example.com")
    picker.type_spec(picker.state["text"].replace("stock: .stock", "stock: {const: a}"))
    with pytest.raises(RefusedError, match="Several rows have the key"):
        picker.save(key=["stock"])
    (project.root / "mine.csv").write_text("a,b\n")
    with pytest.raises(RefusedError, match="already exists"):
        picker.save(destination="mine.csv")
    form = {
        "schedule": "6h",
        "destination": "out/a.db",
        "permission": 'Ours: "yes"',
        "key": ["name"],
    }
    picker.save(contact="ops@winnow-tests.org", **form)
    text = project.read("specs/shop.yaml")
    assert all(part in text for part in ('"6h"', "deliver: out/a.db", 'Ours: "yes"', "key: name"))
    assert "fill in `permission`" not in text
    assert "winnow-tests/1.0 (+ops@winnow-tests.org)" in project.read(".env")
    assert "DEFAULT_RATE_PER_SECOND" in project.read(".env")
