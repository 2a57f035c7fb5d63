"""What `learn` finds beyond a list's fields, and the sources other than markup."""

import json

import pytest

from tests.benchmarks.learn import __main__ as benchmark
from tests.learn.mending import learned, mended
from tests.learn.test_doubts import BIRCH, CARD
from tests.learn.test_field_cases import PRICED, TREES, as_json, each
from tests.support.data import cases
from tests.support.site import Reply


def test_an_example_from_a_rows_own_page_gives_follow_and_detail(site, project):
    card = '<li class="tree"><a href="/basket?n={n}">Buy</a><a href="/t/{n}">{name}</a></li>'
    site["/"] = each(card) + "<button>Load more</button>"
    for n, name in enumerate(TREES, start=1):
        site[f"/t/{n}"] = (
            f"<h1>{name}</h1><dl><dt>Soil</dt><dd>Any</dd><dt>Height</dt><dd>{n}1</dd></dl>"
        )

    said = project.winnow("learn", "new", site.url(), "-e", "name=Birch", "-e", "height=21").out
    assert '"Load more" suggests further pages' in said
    assert len(site.paths) == 4
    assert not any("basket" in path for path in site.paths)
    project.run("new")
    rows = [row["data"] for row in project.jsonl("artifacts/new/rows.jsonl")]
    assert [(r["name"], r["height"]) for r in rows] == [
        (t, 10 * n + 11) for n, t in enumerate(TREES)
    ]


@pytest.mark.parametrize(("name", "text"), [("stock", "2"), ("soil", "Clay 2")])
def test_a_value_that_the_list_has_only_outside_the_row_is_sought_on_the_rows_page(name, text):
    card = '<li class="col-2"><img src="/ab7eb2d9{n}.jpg"><a href="/t/{n}">{name}</a></li>'
    routes = {"/": f"<div><a>Clay 2</a></div><ul>{each(card)}</ul><p><b>1</b><b>2</b></p>"}
    for n, tree in enumerate(TREES, start=1):
        routes[f"/t/{n}"] = f'<h1>{tree}</h1><p class="stock">{n}</p><p class="soil">Clay {n}</p>'
    spec, _, _ = learned(routes, {"name": "Birch", name: text}, fetch=True)
    assert f".{name}" in spec.partition("detail:")[2]
    assert "follow:" in spec


def test_an_example_from_a_rows_own_page_may_be_punctuated_otherwise():
    routes = {"/": each('<li><a href="/t/{n}">{name}</a></li>')}
    for n, tree in enumerate(TREES, start=1):
        routes[f"/t/{n}"] = f'<h1>{tree}</h1><p class="tags"><a>hardy</a> <a>zone{n}</a></p>'
    assert "detail:" in learned(routes, {"name": "Birch", "tags": "hardy, zone2"}, fetch=True)[0]


def test_the_id_of_a_widget_in_a_row_is_not_its_key():
    card = '<li><a href="/t/{n}">{name}</a><i class="share" data-id="cmy{n}x"></i></li>'
    assert "key: url" in learned({"/": each(card)}, {"name": "Birch"})[0]


def test_an_api_that_names_its_next_page_in_a_header_is_paged_by_it(site, project):
    for page in range(3):
        body = json.dumps([{"name": name} for name in TREES[2 * page :][:2]])
        link = {"Link": f'</api?page={page + 2}>; rel="next"'} if page < 2 else {}
        site[f"/api?page={page + 1}"] = Reply(body, type="application/json", headers=link)
    site["/api?page=4"] = Reply(status=400)

    said = project.winnow("learn", "new", site.url("/api?page=1"), "-e", "name=Birch").out
    assert "paging: link" in said
    project.run("new")
    assert [r["data"]["name"] for r in project.jsonl("artifacts/new/rows.jsonl")] == list(TREES)


def test_it_says_so_when_it_finds_no_further_pages(site, project):
    site["/"] = each(CARD)
    assert "No further pages" in project.winnow("learn", "new", site.url(), "-e", "name=Elm").out


@pytest.mark.parametrize(
    "pager",
    [
        '<li>Page 1 / 3</li><li><a href="/index2">&rang;</a><a href="/index3">&Rang;</a></li>',
        '<li class="pager"><a href="/">[1]</a> <a href="/index2">[2]</a></li>',
    ],
)
def test_other_ways_to_write_a_pager(pager):
    assert "next:" in learned({"/": f"{each(CARD)}<nav><ul>{pager}</ul></nav>"}, BIRCH)[0]


def test_links_that_set_the_size_of_a_page_are_no_pager():
    sizes = "".join(f'<a href="/?perpage={n}">{n}</a>' for n in (50, 100, 250))
    assert "next:" not in learned({"/": f'<p class="sizes">{sizes}</p>{each(CARD)}'}, BIRCH)[0]


def test_a_few_siblings_settle_a_detail_page():
    def page(n, price):
        links = "".join(f'<a href="/p/{other}">Also</a>' for other in range(1, 9))
        return f"<h1>Mug {n}</h1><div>{price}</div><nav>{links}<a href=/about>Us</a></nav>"

    full, sale = '<b class="now">£{}.00</b>', '<b class="rrp">£30.00</b><b class="deal">£{}.00</b>'
    routes = {f"/p/{n}": page(n, (full if n % 2 else sale).format(n)) for n in range(1, 9)}
    _, rows, doubts = learned(routes, {"name": "Mug 1", "price": "£1.00"}, fetch=True)
    assert [row.data["price"] for row in rows] == list(range(1, 9))
    assert "one_page" not in [doubt.kind for doubt in doubts]


@pytest.mark.parametrize(
    ("page", "total"),
    [
        ('<p class="count">6 results</p>' + each(CARD), "css: .count"),
        ('<p id="n">Prikaz 1–6 od 1.204</p><a rel=next href=/2>›</a>' + each(CARD), '"#n"'),
        (as_json({"total": 6, "items": [{"name": n, "price": p} for n, p in PRICED]}), "total"),
        ("<form><strong>6</strong> results - showing all.</form>" + each(CARD), "strong"),
        ('<nav><p class="basket">8 items</p></nav>' + each(CARD), None),
    ],
)
def test_the_sites_own_count_is_found(page, total):
    text, _, _ = learned({"/": page}, BIRCH)
    line = next((line for line in text.splitlines() if line.startswith("  total:")), None)
    assert total in line if total else line is None


def test_a_new_spec_lets_a_new_row_count_settle():
    assert "drift: {settle: 2}" in learned({"/": each(CARD)}, BIRCH)[0]


def flight(data):
    push = json.dumps([1, f"4:{json.dumps(['$', 'div', None, data])}\n"])
    return f"<div id=app>Loading</div><script>self.__next_f.push({push})</script>"


@pytest.mark.parametrize("example", [BIRCH, {}])
def test_a_frameworks_list_is_learnt(example):
    goods = [{"name": name, "price": price} for name, price in PRICED]
    text, rows, _ = learned({"/": flight({"goods": goods})}, example)
    assert "rows: {hydration: goods}" in text
    assert [(row.data["name"], row.data["price"]) for row in rows] == PRICED


def test_a_frameworks_product_is_learnt():
    pages = {f"/{n}": flight({"product": {"name": n, "price": p}}) for n, p in PRICED[1:]}
    text, rows, _ = learned(pages, BIRCH)
    assert "hydration: product.price" in text
    assert [(row.data["name"], row.data["price"]) for row in rows] == PRICED[1:]


def price_list(*header):
    lines = [
        ";".join(header),
        *(f"{n:03};{name};{price:.2f}".replace(".", ",") for n, (name, price) in enumerate(PRICED)),
    ]
    return {"/": Reply("\r\n".join(lines), type="text/csv")}


@pytest.mark.parametrize("example", [BIRCH, {}])
def test_a_price_list_is_learnt_and_a_renamed_column_mended(example):
    before = price_list("Code", "Name", "Price")
    text, rows, _ = learned(before, example)
    assert "rows: {table: true}" in text
    assert [(row.data["name"], row.data["price"]) for row in rows] == PRICED
    _, again = mended(text, before, price_list("Code", "Name", "Retail"))
    assert again == [row.data for row in rows]


@pytest.mark.parametrize(
    "name", ["disfracesjarana", "metra-board", "pokemon-card-news", "swde-movie-imdb"]
)
def test_a_real_site_is_learnt(name):
    cases("books")  # skips where the public data is absent
    lesson = next(one for one in benchmark.SETS["real"]() if one[0] == name)
    assert benchmark.score(*lesson, explain=True)[0] == 1
