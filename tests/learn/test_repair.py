"""`winnow repair`, run as a user runs it."""

import codecs
from dataclasses import replace
from decimal import Decimal

import pytest

from tests.benchmarks.learn import shops as pages
from tests.benchmarks.learn import tuning
from tests.benchmarks.repair import shops
from tests.benchmarks.repair.pairs import Pair
from tests.support import steps
from tests.support.process import killed_at
from tests.support.shop import Shop, states

LAYOUTS = {layout.name: layout for layout in tuning.LISTS + tuning.PAGES}
SPEC = """\
# Café prices
fetch: {{start: "{url}"}}

extract:
  rows:   li  # one a product
  fields:
    name:  h3
    price:
      # what it costs today
      css: .k7a   # generated, so it may change
      as: money
  key: name
"""


def serve(site, price):
    site["/"] = "".join(
        f"<li><h3>Mug {chr(45 + n)}</h3>{price(Decimal(n))}</li>" for n in range(20, 32)
    )


@pytest.fixture
def quarantined(site, project):
    project.spec("shop", SPEC.format(url=site.url()))
    serve(site, lambda n: f'<b class="k7a">{n:.2f}</b>')
    project.run("shop")
    serve(site, lambda n: f'<i>15% off</i><b class="m2c">{n * Decimal("0.85"):.2f}</b>')
    project.crawl("shop", code="fail")
    site.hits.clear()
    return project.root / "specs" / "shop.yaml"


def test_a_reduced_price_is_proposed_with_evidence_and_never_the_percentage(
    site, project, quarantined
):
    text = quarantined.read_text("utf-8")
    shown = project.winnow("repair", "shop").out
    assert "-      css: .k7a" in shown
    assert "price: 0 of 12 known values reproduced, and 12 more shown as reduced" in shown
    assert quarantined.read_text("utf-8") == text

    project.winnow("repair", "shop", "--apply")
    project.run("shop", code=None)
    prices = {r["key"]: r["data"]["price"] for r in project.jsonl("artifacts/shop/rows.jsonl")}
    assert prices["Mug E"] == Decimal("20.40")
    assert site.hits == []


def test_applying_keeps_the_files_comments_layout_encoding_and_line_ends(project, quarantined):
    text = quarantined.read_text("utf-8").replace("\n", "\r\n")
    quarantined.chmod(0o640)
    for mark, encoding in [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be")]:
        quarantined.write_bytes(mark + text.encode(encoding))
        project.winnow("repair", "shop", "--apply")
        assert quarantined.read_bytes() == mark + text.replace(".k7a", "b").encode(encoding)
    assert quarantined.stat().st_mode & 0o777 == 0o640


def test_a_kill_while_applying_leaves_the_spec_whole(project, quarantined):
    text = quarantined.read_bytes()
    project.winnow(
        "repair", "shop", "--apply", before=killed_at(steps.SETTING_A_FILES_MODE), code=-9
    )
    assert quarantined.read_bytes() == text
    project.winnow("repair", "shop", "--apply")
    assert quarantined.read_bytes() != text


def test_a_whole_redesign_gets_new_rows_key_fields_and_next_link(site, project):
    pair = shops.list_pair("", "classic", LAYOUTS["css modules"], shops.later())
    outcome, said = pair.play(site, project)
    assert outcome == "mended", said
    assert all(f"\n{name}: " in said for name in ("rows", "sku", "price", "next"))
    assert states(project) == ["succeeded", "quarantined", "succeeded"]


def test_follow_is_mended_first_and_the_pages_behind_it_next(site, project):
    index = LAYOUTS["utility classes"]
    pair = shops.page_pair("", LAYOUTS["hashed page"], shops.later(), index=index)
    outcome, said = pair.play(site, project)
    assert outcome == "mended", said
    assert "repair again" in said


def test_a_lost_next_link_is_mended_alone_when_one_page_cannot_prove_the_fields(site, project):
    def chapters(markup):
        return {
            f"/{n or ''}": markup.format(n=n, link=f'href="/{n + 1}"' * (n < 5)) for n in range(6)
        }

    spec = 'fetch: {start: "@/", next: a.on}\nextract: {fields: {title: h1}}\n'
    before = chapters('<h1>Part {n}</h1><a class="on" {link}>On</a>')
    after = chapters('<h2>Part {n}</h2><a rel="next" {link}>On</a>')
    pair = Pair("", spec, before, after, [{"title": f"Part {n}"} for n in range(6)])
    outcome, said = pair.play(site, project)
    assert outcome == "mended", said
    assert "too few pages" in said


def test_a_neighbours_price_is_never_proposed_for_one_that_has_gone(site, project):
    page = LAYOUTS["plain page"]
    bare = replace(page, row=lambda item: page.row(replace(item, price=None)))
    pair = shops.page_pair("", bare, pages.items())
    pair.break_site(site, project)
    text = project.read("specs/shop.yaml")
    result = project.winnow("repair", "shop", "--apply", code=1)
    assert "price: the value has left the page" in result.err
    assert project.read("specs/shop.yaml") == text


def test_without_a_quarantine_there_is_nothing_to_repair(site, project):
    Shop(site, project, 8)
    assert "has not run yet" in project.winnow("repair", "shop", code=1).err
    project.run("shop")
    assert "no quarantined run" in project.winnow("repair", "shop", code=1).err


def test_a_partial_repair_is_shown_and_only_applied_with_an_example(site, project):
    project.spec("shop", SPEC.format(url=site.url()))
    serve(site, lambda n: f'<b class="k7a">{n:.2f}</b>')
    project.run("shop")
    site["/"] = "".join(f"<li><h4>Mug {chr(45 + n)}</h4><i>{n}1.15</i></li>" for n in range(20, 32))
    project.crawl("shop", code="fail")
    text = project.read("specs/shop.yaml")

    result = project.winnow("repair", "shop", "--apply", code=1)
    assert "+    name:  h4" in result.out
    assert "winnow repair shop -e price=VALUE" in result.err
    assert "has no field cost" in project.winnow("repair", "shop", "-e", "cost=1", code=1).err
    assert project.read("specs/shop.yaml") == text
    project.winnow("repair", "shop", "--apply", "-e", "price=201.15")
    assert project.read("specs/shop.yaml") == text.replace("h3", "h4").replace(".k7a", "i")
