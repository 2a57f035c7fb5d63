import pytest
from playwright.sync_api import expect

from pipeline.report import paths
from tests.report.market import SCRIPT, inflate, open_market
from tests.support.site import Site

WITH_THE_PRODUCT = (
    paths.run(1),
    paths.run(2),
    paths.rows("mugs"),
    paths.rows("mugs", 2, q=SCRIPT),
    paths.history("mugs", SCRIPT),
)


def press(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.click()
    return page.inner_text("h1")


def test_a_quarantined_run_is_approved_dry_run_and_replayed(project, site, serve, page):
    open_market(project, site)
    inflate(project, site)
    page.goto(serve(project))
    assert "held back" in press(page, "Open run 2", "link")
    assert page.get_by_role("button", name="Replay").count() == 0
    page.get_by_role("button", name="Approve").click()
    assert project.runs[1]["state"] == "quarantined"
    page.get_by_label("Reason").fill(SCRIPT)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert page.inner_text("h1") == "Accepted, but not yet delivered"
    assert project.sql("SELECT reason FROM approvals") == [{"reason": SCRIPT}]

    assert press(page, "Replay") == "Dry run: 30 rows would go to out/mugs.csv"
    assert SCRIPT in page.inner_text("table")
    press(page, "M-1", "link")
    page.go_back()
    assert project.csv("out/mugs.csv")[1]["price"] == "11.00"
    assert press(page, "Replay 30 rows") == "30 rows delivered to out/mugs.csv"
    page.reload()
    assert page.inner_text("h1") == "30 rows delivered to out/mugs.csv"
    assert project.csv("out/mugs.csv")[1]["price"] == "1100.00"
    assert "30 rows delivered" in project.read("artifacts/mugs/report.html")
    press(page, "Back to run 2", "link")
    assert press(page, "Replay") == "Dry run: nothing to send"


def test_a_product_named_like_a_script_is_text_on_every_page_and_on_a_phone(
    held, held_address, page
):
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    page.set_viewport_size({"width": 360, "height": 700})
    on_disk = (held.root / "artifacts/mugs/report.html").as_uri()
    for url in (on_disk, *(held_address + path for path in WITH_THE_PRODUCT)):
        page.goto(url)
        assert SCRIPT in page.inner_text("main"), url
        assert page.locator("script, [href^=javascript]").count() == 0, url
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, url
    assert not complaints


def test_a_report_opens_from_disk_in_both_schemes_and_loads_nothing(held, page):
    url, loaded = (held.root / "artifacts/mugs/report.html").as_uri(), []
    page.on("request", lambda request: loaded.append(request.url))
    page.goto(url)
    for scheme, colour in {"light": "rgb(247, 246, 242)", "dark": "rgb(20, 23, 21)"}.items():
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == colour
    assert loaded == [url]
    page.keyboard.press("Tab")
    assert page.inner_text(":focus") == "Skip to the content"


def test_the_keyboard_reaches_a_row_through_the_search(held_address, page):
    def follow(name):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.inner_text(":focus") == name:
                with page.expect_navigation():
                    return page.keyboard.press("Enter")
        pytest.fail(f"Tab does not reach {name}")

    page.goto(held_address)
    follow("Current table")
    follow("Skip to the content")
    page.keyboard.press("Tab")
    with page.expect_navigation():
        page.keyboard.type("alert(1)\n")
    assert page.locator("tbody tr").count() == 1
    follow(SCRIPT)
    assert page.inner_text("h1") == SCRIPT


def test_a_stored_page_runs_nothing_loads_nothing_and_stays_put(project, site, serve, page):
    out = site.url("/out")
    lively = f"""
        <noscript><meta http-equiv="refresh" content="0; url={out}"></noscript>
        <link rel="stylesheet" href="{out}">
        <style>@import "{out}"; body {{ background: url({out}) }}</style>
        <script>document.write("ran"); alert(1)</script><script src="{out}"></script>
        <img src="{out}" onerror="alert(1)"><iframe src="{out}"></iframe>
        <a href="{out}" target="_top">Away</a><form action="{out}"><button>Send</button></form>
    """
    open_market(project, site, extra=lively)
    page.goto(serve(project) + paths.history("mugs", "M-1"))
    press(page, "Stored page", "link")
    page.wait_for_load_state()
    frame = page.main_frame.child_frames[0]
    frame.get_by_text("Away").click()
    frame.get_by_text("Send").click()
    assert SCRIPT in frame.inner_text("body")
    assert "ran" not in frame.inner_text("body")
    page.goto(frame.url, wait_until="networkidle")
    assert page.inner_text("h1") == "All mugs"
    assert page.evaluate("window.origin") == "null"
    assert site.paths == ["/"]


def test_another_site_can_neither_post_a_form_nor_frame_a_page(held, held_address, page):
    run = held_address + paths.run(2)
    with Site() as other:
        other["/"] = f"""
            <iframe src="{run}"></iframe><form method="post" action="{run}/approve">
            <input name="reason" value="x"><button>Win a prize</button></form>
        """
        page.goto(other.url())
        assert page.main_frame.child_frames[0].url != run
        assert press(page, "Win a prize") == "Forbidden"
    assert held.runs[1]["state"] == "quarantined"


def test_the_keyboard_reaches_a_stored_page_and_scrolls_it(held, held_address, page):
    (first, *_) = held.sql("SELECT url FROM rows")
    page.goto(held_address + paths.stored(1, first["url"]))
    page.get_by_role("link", name="Source").press("Tab")
    expect(page.frame_locator("iframe").locator("body")).to_be_focused(timeout=30_000)
    page.keyboard.press("End")
    expect(page.frame_locator("iframe").get_by_text("Mug number 29")).to_be_in_viewport(
        timeout=30_000
    )
