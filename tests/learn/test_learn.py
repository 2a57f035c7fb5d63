"""`winnow learn`, run as a user runs it."""

import gzip
import json

import pytest

from tests.benchmarks.learn import shops, tuning
from tests.benchmarks.learn.lessons import Lesson, differences, rows_of
from tests.support.site import Reply

STOCK = shops.items()
LAYOUTS = {layout.name: layout for layout in tuning.LISTS + tuning.PAGES}
FIRST = ("-e", f"name={STOCK[0].name}", "-e", "price=31.00")


@pytest.fixture
def shop(site):
    site.routes.update(shops.listing(LAYOUTS["classic"], STOCK))
    return site


def rows(project, name="new"):
    return [row["data"] for row in project.jsonl(f"artifacts/{name}/rows.jsonl")]


def test_one_example_gives_a_spec_that_a_person_would_write_and_that_runs(shop, project):
    result = project.winnow("learn", "new", shop.url(), *FIRST)

    assert STOCK[1].name in result.out
    assert [hit.path for hit in shop.hits] == ["/robots.txt", "/", "/?page=2"]
    assert project.read("specs/new.yaml").endswith(f"""\
fetch:
  start: {shop.url()}
  next: a[rel=next]
extract:
  rows: li.product
  fields:
    name: h3
    price: {{css: .price, as: money}}
    sku: "::attr(data-sku)"
  key: sku
""")
    assert "\npermission:" not in project.read("specs/new.yaml")
    project.run("new")
    assert rows(project) == rows_of(STOCK, ("name", "price", "sku"))


@pytest.mark.parametrize("name", ["table", "json api"])
def test_a_table_and_an_api_are_learned_with_their_paging(site, project, name):
    lesson = Lesson(name, shops.listing(LAYOUTS[name], STOCK), rows_of(STOCK, tuning.ALL))
    _, found = lesson.learn(site, project)
    assert differences(lesson.rows, found) == ([], [])


def test_a_second_detail_page_settles_which_price_is_meant(site, project):
    site.routes.update(shops.product_pages(LAYOUTS["hashed page"], STOCK))
    urls = [site.url(item.url) for item in STOCK[:8]]
    second = ("-e", f"name={STOCK[2].name}", "-e", f"price={STOCK[2].price}")
    project.winnow("learn", "new", urls[0], urls[2], *FIRST, *second)
    lines = project.winnow("try", "new", *urls, "--json").out.splitlines()
    prices = [json.loads(line, parse_float=str)["data"]["price"] for line in lines]
    assert prices == [item.price and str(item.price) for item in STOCK[:8]]


def test_with_no_examples_the_main_list_is_proposed_and_not_the_sidebar(site, project):
    site.routes.update(shops.listing(LAYOUTS["sidebar"], STOCK))
    project.winnow("learn", "new", site.url())
    project.run("new")
    assert [(r["name"], r["price"]) for r in rows(project)] == [(i.name, i.price) for i in STOCK]


def test_a_saved_file_is_read_in_its_own_encoding_and_causes_no_request(site, project):
    page = shops.listing(LAYOUTS["classic"], STOCK)["/"]
    project.write("my page.html.gz", gzip.compress(page.encode("utf-16")))
    result = project.winnow("learn", "new", "my page.html.gz", "--url", site.url(), *FIRST)
    assert STOCK[1].name in result.out
    assert f"start: {site.url()}\n" in project.read("specs/new.yaml")
    assert site.hits == []
    assert "`fetch.start`" in project.winnow("learn", "other", "my page.html.gz", *FIRST).out


def test_an_api_without_links_is_paged_by_the_cursor_that_it_honours(site, project):
    def answer(first, cursor):
        things = [{"id": n, "title": f"Thing {n}"} for n in range(first, first + 3)]
        return Reply(json.dumps({"items": things, "next_cursor": cursor}), type="application/json")

    site["/api"] = site["/api?cursor=xyz"] = answer(1, "xyz")
    site["/api?after=xyz"] = answer(4, None)
    project.winnow("learn", "new", site.url("/api"), "-e", "title=Thing 2")
    project.run("new")
    assert [row["id"] for row in rows(project)] == ["1", "2", "3", "4", "5", "6"]


def test_a_manuals_next_chapter_is_not_taken_for_more_of_the_list(site, project):
    def chapter(title, following):
        terms = "".join(f"<dt>{title} {n}</dt><dd>Meaning {n}</dd>" for n in range(4))
        return f'<title>{title}</title><dl>{terms}</dl><a rel="next" href="{following}">Next</a>'

    site["/acronyms"], site["/glossary"] = chapter("Acronyms", "glossary"), chapter("Terms", "x")
    result = project.winnow("learn", "new", site.url("/acronyms"), "-e", "term=Acronyms 1")
    assert "no paging" in result.out
    assert "next:" not in project.read("specs/new.yaml")


def test_a_spec_is_never_overwritten(shop, project):
    project.write("specs/new.yml", "mine")
    assert "never overwrites" in project.winnow("learn", "new", shop.url(), code=1).err
    assert [path.name for path in (project.root / "specs").iterdir()] == ["new.yml"]
    assert shop.hits == []


def test_a_page_that_robots_forbids_is_not_fetched(shop, project):
    shop["/robots.txt"] = Reply("User-agent: *\nDisallow: /", type="text/plain")
    assert "forbidden" in project.winnow("learn", "new", shop.url(), *FIRST, code=1).err
    assert shop.paths == []


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["new", "-e", "name=Plum cast-iron pan, set of 3"], 'nearest text is "Plum cast-iron pan'),
        (["new", "-e", f"name={STOCK[1].name}", "-e", "price=31.00"], "no row holds them together"),
        (["new", "-e", "name"], "FIELD=VALUE"),
        (["../new"], "name"),
    ],
)
def test_bad_input_is_explained_and_writes_nothing(shop, project, arguments, said):
    assert said in project.winnow("learn", *arguments, shop.url(), code="fail").err
    assert not list(project.root.rglob("new.yaml"))
