"""What the pages say and offer after a run that did not simply succeed."""

import re

from pipeline.report import paths
from tests.report.market import (
    SPEC,
    attributes,
    inflate,
    listing,
    open_market,
    products,
    words,
)
from tests.support.site import Reply

DAY = 86400


def buttons(html):
    return re.findall(r"<button[^>]*>([^<]*)", html)


def test_a_value_that_was_held_and_then_accepted_is_accepted(project, site, client_of):
    open_market(project, site)
    inflate(project, site)
    project.shift = 2 * DAY
    project.crawl("mugs", code="fail")
    client = client_of(project)
    card = words(client.get("/").text, ".spec")
    assert "Held for 2 runs, since" in card
    assert "The table is" in card
    assert "quarantined" in words(client.get(paths.history("mugs", "M-1")).text)

    project.winnow("approve", 3, "--reason", "pence")
    history = words(client.get(paths.history("mugs", "M-1")).text)
    assert ("1100.00" in history, "quarantined" in history) == (True, False)


def test_an_old_value_leads_to_the_page_that_is_kept(project, site, client_of):
    open_market(project, site, extra="<p>In winter</p>")
    site["/"], project.shift = listing(products(), "<p>In spring</p>"), 40 * DAY
    project.crawl("mugs")
    project.winnow("prune")
    client = client_of(project)
    (link,) = attributes(client.get(paths.history("mugs", "M-1")).text, "td small a", "href")
    assert "In spring" in client.get(link.replace("/page?", "/page/source?")).text
    (version,) = project.ask("history", "mugs", "M-1")
    assert (version["run"], version["evidence_run"]) == (1, 2)
    assert version["snapshot"] in client.get(link).text


def test_a_run_without_rows_links_to_the_page_that_it_saw(project, site, client_of):
    project.spec("mugs", SPEC.format(url=site.url()))
    site["/"] = "<h1>Closed for stocktaking</h1>"
    project.run("mugs", code="fail")
    client = client_of(project)
    assert paths.stored(1, site.url()) in attributes(client.get("/runs/1").text, "a", "href")
    assert "stocktaking" in client.get(paths.stored(1, site.url(), "/content")).text


def test_a_failed_delivery_has_a_link_and_a_broken_spec_no_action(project, site, client_of):
    site["/"], site["/hook"] = listing(products()), Reply("no", 400)
    project.spec(
        "mugs", SPEC.format(url=site.url()).replace("out/mugs.csv", f'"{site.url("/hook")}"')
    )
    project.run("mugs", code="fail")
    client = client_of(project)
    overview = client.get("/").text
    assert attributes(overview, ".notice a", "href") == ["/runs/1"]
    assert words(overview, ".spec .badge") == "needs attention"
    assert buttons(client.get("/runs/1").text) == ["Replay…"]

    project.edit("mugs", "fields", "feilds")
    run = client.get("/runs/1").text
    assert (buttons(run), "Mend the spec's file" in words(run, ".steps")) == ([], True)


def test_stale_and_invalid_rows_are_filtered_and_marked(project, site, client_of):
    items = products(60)
    for number in (1, 2):
        items[number]["sku"] = f"https://shop.example/{'kitchen/' * 40}{number}"
    open_market(project, site, items)
    items[7]["price"] = "ask us"
    site["/"] = listing(items)
    project.crawl("mugs")
    client = client_of(project)
    for run, mark, column in ((None, "stale", "_stale"), (2, "invalid", "_valid")):
        marked = paths.rows("mugs", run, only=mark)
        assert marked in attributes(client.get(paths.rows("mugs", run)).text, "a", "href")
        assert words(client.get(marked).text, "tbody").count("Mug number") == 1
        header, line = client.get(
            paths.rows("mugs", run, suffix=".csv", only=mark)
        ).text.splitlines()
        assert header.endswith(column)
        assert re.fullmatch(f"M-7,.*,{'false' if run else 'true'}", line)
    table = words(client.get(paths.rows("mugs")).text, "tbody")
    assert ("kitchen/1" in table, "kitchen/2" in table) == (True, True)
