import csv
import io
import shutil

import pytest

from pipeline.report import paths
from tests.report.market import SCRIPT, attributes, listing, open_market, products, words
from tests.support.files import xlsx
from tests.support.project import Project
from tests.support.site import Reply, Site
from tests.web.picking import Picker

ODD_KEYS = ["a/b", "../..", "a?b=c&d#e", "50% + 1", "größe 日本", 'say "x"', "back\\slash", "."]
FORMULAS = ["=1+1", "+1 mug", "-1+1", "@SUM(A1)"]


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    project, items = Project(tmp_path_factory.mktemp("large")), products(120)
    for item, key in zip(items[1:], ODD_KEYS, strict=False):
        item["sku"] = key
    for item, name in zip(items[20:], FORMULAS, strict=False):
        item["name"] = name
    items[-1]["price"] = "Ask"
    with Site() as site:
        open_market(project, site, items)
    return project


def downloaded(answer):
    return list(csv.DictReader(io.StringIO(answer.data.decode("utf-8-sig"), newline="")))


def test_the_overview_shows_specs_hosts_and_trends(held, client_of):
    page = client_of(held).get("/").text
    assert words(page, "h1") == "1 thing needs your attention"
    assert "127.0.0.1" in words(page, "[aria-label=Hosts]")
    assert attributes(page, "svg.trend", "aria-label") == [
        "Rows, from run 1: 30 rows to run 2: 30 rows",
        "Fill rate, from run 1: 100% to run 2: 100%",
    ]


def test_every_link_leads_to_a_page(held):
    client, seen, waiting = Picker(held).client, set(), {"/"}
    while waiting:
        seen.add(path := waiting.pop())
        answer = client.get(path)
        assert (answer.status_code, bool(answer.data)) == (200, True), path
        if answer.mimetype == "text/html":
            waiting |= set(attributes(answer.text, "a[href^='/']", "href")) - seen
    assert {"/specs/mugs", "/runs/1", "/runs/2/rows.csv", paths.history("mugs", SCRIPT)} < seen


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/runs/3", 404),
        (f"/runs/{10**30}", 404),
        ("/runs/x", 404),
        ("/specs/cups", 404),
        ("/specs/%2e%2e/rows.csv", 404),
        ("/specs/mugs/history?key=%00", 404),
        ("/specs/mugs/history", 404),
        ("/runs/1/page?url=../../.env", 404),
        (f"/specs/mugs?page={10**30}", 200),
        ("/specs/mugs/rows?page=-1", 200),
        ("/specs/mugs/rows?page=x&q=%ff", 200),
        ("/specs/mugs/rows?q=" + "x" * 201, 400),
    ],
)
def test_an_odd_address_gets_a_page_that_explains(held, client_of, path, status):
    answer = client_of(held).get(path)
    assert answer.status_code == status
    assert words(answer.text, "h1")


@pytest.mark.parametrize(
    ("first", "sizes"),
    [
        (paths.rows("mugs"), [50, 50, 19]),
        (paths.rows("mugs", 1), [50, 50, 20]),
        (paths.rows("mugs", q="NUMBER mug"), [50, 50, 14]),
    ],
)
def test_paging_shows_each_row_once(large, client_of, first, sizes):
    client, pages, following = client_of(large), [], [first]
    while following:
        page = client.get(following[0]).text
        pages.append(attributes(page, "tbody th a", "href"))
        following = attributes(page, "a[rel=next]", "href")
    assert list(map(len, pages)) == sizes
    assert len({link for page in pages for link in page}) == sum(sizes)


@pytest.mark.parametrize(
    ("query", "rows"),
    [("GRÖSSE", 1), ("%", 1), ("_", 0), ('"x"', 1), ("k\\s", 1), ("price", 0), ("' OR 1=1 --", 0)],
)
def test_a_search_reads_values_as_plain_text(large, client_of, query, rows):
    client = client_of(large)
    assert len(attributes(client.get(paths.rows("mugs", q=query)).text, "tbody tr", "id")) == rows
    assert len(downloaded(client.get(paths.rows("mugs", suffix=".csv", q=query)))) == rows


def test_a_download_is_streamed_and_holds_no_formula(large, client_of):
    answer = client_of(large).get("/specs/mugs/rows.csv")
    assert "Content-Length" not in answer.headers
    rows = downloaded(answer)
    assert rows == large.csv("out/mugs.csv")
    assert [row["name"] for row in rows[20:24]] == [f"'{name}" for name in FORMULAS]


def test_the_download_of_a_run_marks_its_invalid_rows(large, client_of):
    rows = downloaded(client_of(large).get("/runs/1/rows.csv"))
    assert [row["sku"] for row in rows if row["_valid"] == "false"] == ["M-119"]


def test_any_key_has_a_history(large, client_of):
    client = client_of(large)
    links = attributes(client.get("/specs/mugs/rows").text, "tbody th a", "href")
    assert [words(client.get(link).text, "h1") for link in links[1:9]] == ODD_KEYS


def test_a_history_charts_numbers_and_links_each_value_to_its_own_page(held, client_of):
    client = client_of(held)
    page = client.get(paths.history("mugs", "M-1")).text
    assert attributes(page, "svg", "aria-label") == ["price over time, between 11 and 1,100"]
    assert words(page, "tbody tr:first-child dl") == "price 11.00 → 1100.00"
    links = attributes(page, "a[href*='/page?']", "href")
    new, old = (client.get(link.replace("/page?", "/page/source?")) for link in links)
    assert (old.text, new.text) == (listing(products()), listing(products(factor=100)))
    assert old.mimetype == "text/plain"


def test_pages_outlive_snapshots_folders_and_the_spec(project, site, client_of):
    items = products()
    items[1]["name"] = "Café mug"
    open_market(project, site)
    site["/"] = Reply(listing(items).encode("latin-1"), type="text/html; charset=iso-8859-1")
    project.crawl("mugs")
    client = client_of(project)
    assert "Café mug" in client.get(paths.stored(2, site.url(), "/content")).text

    shutil.rmtree(project.root / "artifacts")
    project.sql("DELETE FROM manifests")
    (project.root / "specs/mugs.yaml").unlink()
    gone = client.get(paths.stored(2, site.url()))
    assert (gone.status_code, words(gone.text, "h1")) == (410, "This page is no longer stored")
    run = words(client.get("/runs/2").text)
    assert "The spec cannot be used" in run
    assert "M-1 name Mug number 1 Café mug" in run
    assert "/specs/mugs" in attributes(client.get("/").text, "a", "href")
    assert len(downloaded(client.get("/specs/mugs/rows.csv"))) == 30
    assert client.post("/runs/2/replay").status_code == 409


def test_a_posted_workbook_is_found_and_not_shown_as_text(site, project, client_of):
    site["/"] = Reply(xlsx({"P": [["Name"], ["Gin"]]}), type="application/octet-stream")
    project.spec(
        "gin",
        f"""
        fetch: {{start: "{site.url()}", post: {{json: {{q: gin & co}}}}}}
        extract: {{rows: {{table: true}}, fields: {{name: {{column: Name}}}}}}
        """,
    )
    project.run("gin")
    (row,) = project.jsonl("artifacts/gin/rows.jsonl")
    assert "zstd -d" in client_of(project).get(paths.stored(1, row["url"], "/content")).text


def test_a_workspace_without_runs_says_how_to_start(project, client_of):
    client = client_of(project)
    assert words(client.get("/").text, "h1") == "No specs yet"
    project.spec("mugs", "fetch: [")
    assert "specs/mugs.yaml:1" in words(client.get("/").text)
    assert "It has not run yet" in words(client.get("/specs/mugs").text)
    assert "There are no rows yet" in words(client.get("/specs/mugs/rows").text)
