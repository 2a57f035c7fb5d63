import shutil

from tests.report.market import (
    SCRIPT,
    SPEC,
    attributes,
    inflate,
    listing,
    open_market,
    products,
    words,
)
from tests.support import steps
from tests.support.process import killed_at
from tests.support.site import Reply

LATEST = "artifacts/mugs/report.html"


def of_run(project, run_id):
    return project.read(f"artifacts/mugs/runs/{run_id}/report.html")


def test_a_report_stands_alone_and_says_what_was_delivered(project, site):
    open_market(project, site)
    report = project.read(LATEST)
    assert report == of_run(project, 1)
    assert words(report, "h1") == "30 rows delivered to out/mugs.csv"
    assert SCRIPT in words(report)
    assert not attributes(report, "script, form, iframe, [src], link[rel=stylesheet]", "id")
    assert all(to.startswith(("#", "http")) for to in attributes(report, "a", "href"))
    assert "default-src 'none'" in attributes(report, "meta[http-equiv]", "content")[0]


def test_a_quarantine_shows_its_evidence_until_it_is_approved(project, site):
    open_market(project, site)
    inflate(project, site)
    report = project.read(LATEST)
    assert "held back" in words(report, "h1")
    assert "winnow approve 2" in words(report, ".steps")
    assert "median 24.50" in words(report, "td.past")
    assert "median 2,450" in words(report)
    assert "M-1 price 11.00 1100.00" in words(report, "[aria-label='Changed rows']")
    assert words(report, "[aria-label='Old rows beside new'] td.marked")
    assert len(attributes(report, ".histogram svg", "aria-label")) == 2

    project.winnow("approve", 2, "--reason", "Prices are in <b>pence</b> now")
    assert words(of_run(project, 2), "h1") == "Accepted, but not yet delivered"
    assert "Prices are in <b>pence</b> now" in words(of_run(project, 2))
    project.winnow("replay", 2)
    assert words(of_run(project, 2), "h1") == "30 rows delivered to out/mugs.csv"
    assert project.read(LATEST) == of_run(project, 2)


def test_a_report_names_each_refusal_and_each_invalid_value(project, site):
    open_market(project, site)
    items = products()
    items[3]["price"] = "Call <i>us</i>"
    site["/"] = listing(items, '<a class="next" href="/gone">2</a>')
    project.crawl("mugs")
    report = project.read(LATEST)
    assert "M-3 price Call <i>us</i>" in words(report, "[aria-label='Invalid rows']")
    assert "M-3" in words(report, "[aria-label='Stale keys']")
    assert site.url("/gone") in words(report, "[aria-label='Pages that are gone']")
    assert "incomplete" in words(report, ".lead")
    sections = [f"#{name}" for name in attributes(report, "main > h2", "id")]
    assert attributes(report, ".sections a", "href") == sections


def test_a_first_run_without_rows_is_not_told_to_repair(project, site):
    project.spec("mugs", SPEC.format(url=site.url()))
    site["/"] = listing([])
    project.run("mugs", code="fail")
    report = project.read(LATEST)
    assert words(report, "h1") == "No rows found"
    assert words(report, ".steps li:first-child code") == "winnow try mugs"


def test_a_robots_refusal_shows_the_deciding_rule(project, site):
    site["/robots.txt"] = Reply("User-agent: *\nDisallow: /\n", type="text/plain")
    open_market(project, site, code="fail")
    report = project.read(LATEST)
    assert words(report, "h1") == "The site refused us"
    assert "Disallow: /" in words(report, "[aria-label='Refused by robots.txt']")


def test_a_missing_file_is_not_listed_as_a_page(project, site):
    project.spec("mugs", SPEC.format(url=site.url()).replace("next: a.next", "media: a.manual"))
    site["/a.pdf"] = Reply(b"%PDF-1.4\n%%EOF\n", type="application/pdf")
    links = '<a class="manual" href="/a.pdf">A</a><a class="manual" href="/b.pdf">B</a>'
    site["/"] = listing(products(), links)
    project.run("mugs")
    report = project.read(LATEST)
    assert words(report, "#files + dl") == "Downloaded 1 Unchanged 0 Failed 1 Waiting 0"
    assert site.url("/b.pdf") in words(report, "[aria-label='Files not downloaded']")
    assert not words(report, "[aria-label='Pages that are gone']")


def test_a_truncated_run_names_its_ceiling(project, site):
    project.env["RUN_MAX_REQUESTS"] = "2"
    site["/2"] = site["/3"] = listing([], '<a class="next" href="/3">3</a><a class=next href=/4>')
    open_market(project, site, extra='<a class="next" href="/2">2</a>')
    assert "truncated by the ceiling on requests" in words(project.read(LATEST), ".lead")


def test_an_edit_shows_as_a_difference_and_leaves_a_secret_unexpanded(project, site):
    open_market(project, site)
    site["/hook/hunter22"] = Reply("no", 400)
    project.env["TOKEN"] = "hunter22"
    project.edit("mugs", "out/mugs.csv", f'"{site.url("/hook/")}${{TOKEN}}"')
    project.crawl("mugs", code="fail")
    report = project.read(LATEST)
    assert words(report, "pre del") == "-deliver: {to: out/mugs.csv}"
    assert "${TOKEN}" in words(report, "pre ins")
    assert "The deliver step failed" in words(report, ".notice")
    assert "/hook/hunter22" in site.paths
    assert "hunter22" not in report


def test_a_large_run_has_a_small_report_that_counts_the_rest(project, site):
    items = [item | {"name": f"{item['sku']} " * 200} for item in products(1000)]
    open_market(project, site, items)
    report = project.read(LATEST)
    assert len(report.encode()) < 30_000
    assert "And 990 more" in words(report)


def test_an_interrupted_run_gets_its_report_from_the_next(project, site):
    open_market(project, site)
    project.crawl("mugs", code=None, before=killed_at(steps.RECORDING_A_CRAWL))
    project.crawl("mugs")
    assert words(of_run(project, 2), "h1") == "The run was interrupted"
    assert words(of_run(project, 2), ".steps") == "Nothing: a later run has been accepted."
    assert words(project.read(LATEST), "h1") == "Nothing changed"


def test_an_idle_tick_renders_nothing_and_a_lost_report_comes_back(project, site):
    open_market(project, site)
    project.crawl("mugs")
    hidden = "import sys; sys.modules['jinja2'] = sys.modules['pipeline.report.render'] = None"
    project.doit(before=hidden)

    folder = project.root / "artifacts/mugs"
    first = of_run(project, 1)
    (folder / "runs/1/report.html").unlink()
    (folder / "runs/1/excerpts.json").write_text("{")
    project.doit()
    assert of_run(project, 1) == first

    shutil.rmtree(folder / "runs/1")
    (folder / "report.html").write_text("edited")
    project.doit()
    assert project.read(LATEST) == of_run(project, 2)
    assert not (folder / "runs/1").exists()


def test_a_broken_spec_is_told_on_the_first_screen(project, site):
    open_market(project, site)
    project.edit("mugs", "as: money", "as: monee")
    project.run("mugs", code="fail")
    assert "specs/mugs.yaml:9" in words(project.read(LATEST), ".notice")
