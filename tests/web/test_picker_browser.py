"""The picker in Chromium."""

import base64
import re

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from pipeline.cli import shop
from tests.support.shop import Shop, states
from tests.support.site import Reply, Site
from tests.web.picking import serve_lesson

PRODUCTS = shop.catalogue(12)
PIXEL = base64.b64decode("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==")
BUSY_MACHINE = 60_000  # milliseconds


@pytest.fixture(autouse=True)
def no_script_fails(page):
    errors = []
    page.on("pageerror", errors.append)
    page.set_default_timeout(BUSY_MACHINE)
    expect.set_options(timeout=BUSY_MACHINE)
    yield
    assert not errors


def open_address(page, url):
    page.get_by_label("Address", exact=True).fill(url)
    page.keyboard.press("Enter")
    page.wait_for_selector("#picker:not([hidden]) #draft:not([inert])")
    return page.frame_locator("iframe")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def headers(page):
    return page.locator("#table th button")


def expect_columns(page, *names):
    expect(headers(page)).to_contain_text(list(names))
    expect(headers(page)).to_have_count(len(names))


def save(page, name=None):
    button(page, "Save…").click()
    if name:
        page.get_by_role("dialog").get_by_label("Name", exact=True).first.fill(name)
        page.get_by_label("Why may this site be crawled?").fill("It is our own.")
    button(page, "Save and run").click()
    page.wait_for_url("**/rows")


def test_from_an_address_to_a_delivered_file(project, site, unlocked, page):
    site.routes.update(shop.pages(PRODUCTS))
    unlocked(project)
    frame = open_address(page, site.url())
    expect(page.locator("#count")).to_have_text("12 rows on 2 pages")
    expect(frame.locator(".price[winnow-value]")).to_have_count(8)

    frame.locator(".stock").first.click()
    button(page, "Remove").click()
    expect_columns(page, "name", "price", "url")
    frame.locator(".stock").nth(2).hover()
    expect(frame.locator("[winnow-hover]")).to_have_text(f"{PRODUCTS[2].stock} in stock")
    frame.locator(".stock").nth(2).click()
    expect_columns(page, "name", "price", "url", "stock")
    button(page, "Undo").click()
    expect_columns(page, "name", "price", "url")

    headers(page).nth(1).click()
    page.locator("#column").get_by_label("Name").fill("cost")
    button(page, "Move left").click()
    expect_columns(page, "cost", "name", "url")
    frame.locator(".stock").first.click()  # it does not correct the column that was just renamed
    expect_columns(page, "cost", "name", "url", "stock")
    page.keyboard.press("Control+z")
    button(page, "Pick the detail link").click()
    frame.get_by_text(PRODUCTS[0].name).click()
    frame.locator(".description").click()
    expect_columns(page, "cost", "name", "url", "description")
    page.reload()
    expect_columns(page, "cost", "name", "url", "description")

    save(page, "mugs")
    assert PRODUCTS[11].description in page.inner_text("table")
    delivered = [(row["cost"], row["description"]) for row in project.csv("out/mugs.csv")]
    assert delivered == [(str(product.price), product.description) for product in PRODUCTS]
    assert "It is our own." in project.read("specs/mugs.yaml")


def test_a_column_is_corrected_from_a_cell_and_shift_takes_a_whole_price(
    project, site, unlocked, page
):
    card = "<li><h3>Mug {0}</h3><p class=net>£{0}.00</p><p class=gross><b>£{0}</b><i>.99</i></p>"
    site["/"] = f"<ul>{''.join(map(card.format, range(10, 16)))}</ul>"
    unlocked(project)
    frame = open_address(page, site.url())
    fields = "extract: {rows: li, fields: {name: h3, price: {css: .net, as: money}}}"
    page.fill("#yaml", f"fetch: {{start: {site.url()}}}\n{fields}")
    page.locator("#yaml").blur()
    expect_columns(page, "name", "price")
    page.get_by_role("cell", name="13.00").click()
    expect(frame.locator("[winnow-hover]")).to_have_text("£13.00")
    frame.locator(".gross i").nth(3).click(modifiers=["Shift"])
    expect(page.locator("#table td.n").first).to_have_text("10.99")
    expect(button(page, "Stop")).to_be_hidden()


def test_a_page_that_was_taken_for_a_list_is_made_one_row(project, site, unlocked, page):
    facts = "".join(f"<li class=fact>Holds {n} cups of tea</li>" for n in range(2, 6))
    site["/"] = f"<h1>Teapots</h1><ul>{facts}</ul><p class=price>£12.50</p>"
    unlocked(project)
    frame = open_address(page, site.url())
    button(page, "Clear").click()
    expect(page.locator("#count")).to_have_text("No columns yet")
    frame.locator("li").first.click()
    expect(page.locator("#count")).to_have_text("4 rows")
    frame.locator(".price").click()
    button(page, "Make it one row").click()
    expect(page.locator("#table td")).to_contain_text(["Holds 2 cups of tea", "12.50"])
    expect(page.locator("#count")).to_have_text("1 row")


def test_it_works_by_keyboard(project, site, unlocked, page):
    site.routes.update(shop.pages(PRODUCTS[:8]))
    unlocked(project)
    open_address(page, site.url())
    button(page, "Clear").press("Enter")
    expect(page.locator("#count")).to_have_text("No columns yet")
    button(page, "Images").press("Tab")
    for _ in range(5):  # past two links and the heading, to the first product's price
        page.keyboard.press("ArrowDown")
    expect(page.locator("#pointed")).to_have_text(f"£{PRODUCTS[0].price}")
    page.keyboard.press("Enter")
    expect(headers(page).first).to_contain_text("price")
    page.keyboard.press("Control+z")
    expect(page.locator("#count")).to_have_text("No columns yet")


def click_into_a_file(project, site, page, lesson, field):
    """Gives the path of the lesson's first page."""
    case = serve_lesson(site, lesson)
    path = case["pages"][0]["url_path"]
    frame = open_address(page, site.url(path))
    button(page, "Clear").click()
    expect(page.locator("#count")).to_have_text("No columns yet")
    frame.get_by_text(case["example"][field], exact=True).first.click()
    page.wait_for_selector("#table table")
    if button(page, "Read the first page only").is_visible():
        button(page, "Read the first page only").click()
    save(page, "real")
    wanted = {row["values"][field][0] for row in case["expected"] if row["page"] == path}
    assert {next(iter(row.values())) for row in project.csv("out/real.csv")} == wanted
    return path


def test_a_real_page_is_clicked_into_a_delivered_file(project, site, unlocked, page):
    unlocked(project)
    click_into_a_file(project, site, page, "ldlc", "description")


def test_a_real_page_is_mended_after_its_classes_change(project, site, unlocked, page):
    address = unlocked(project)
    path = click_into_a_file(project, site, page, "michelson", "name")
    delivered, old = project.csv("out/real.csv"), site.routes[path]
    renamed = re.sub(
        rb'class="[^"]*"', lambda found: re.sub(rb'([" ])(\w)', rb"\1x\2", found[0]), old.body
    )
    site[path] = Reply(renamed, type=old.type)
    page.goto(f"{address}/specs/real")
    button(page, "Run now").click()
    button(page, "Apply and run").click()
    page.wait_for_url("**/rows")
    assert states(project) == ["succeeded", "quarantined", "succeeded"]
    assert project.csv("out/real.csv") == delivered


def test_a_page_gets_its_looks_through_the_gate_and_nothing_else(project, site, unlocked, page):
    address = unlocked(project)
    with Site() as other:
        away = other.url("/x")
        site["/main.css"] = Reply(
            f"@import 'more.css'; li {{ background: url({away}) }}", type="text/css"
        )
        site["/more.css"] = Reply("h3 { color: rgb(1, 2, 3) }", type="text/css")
        site["/mug.gif"] = Reply(PIXEL, type="image/gif")
        site["/"] = f"""<link rel=stylesheet href=/main.css><link rel=preconnect href={away}>
            <link rel=prefetch href={away}><base target=_top><script>alert(1)</script>
            <style>@import url({away}); body {{ background: url({address}/healthz) }}</style>
            <body onclick="alert(2)"><iframe src={away}></iframe><object data={away}></object>
            <svg><image href={away} /><script>alert(3)</script></svg><video poster={away}></video>
            <form action={away}><button>Send</button></form><a href={away} ping={away}>Away</a>
            <ul>{"<li><h3>&lt;img src=x onerror=alert(4)&gt;</h3></li>" * 3}</ul>
            <img id=mug src=/mug.gif onload="alert(5)"><img name=elementsFromPoint>"""
        answered = []
        page.on("response", lambda response: answered.append(response.url))
        frame = open_address(page, site.url())
        expect(frame.locator("h3").first).to_have_css("color", "rgb(1, 2, 3)")
        assert "/mug.gif" not in site.paths
        button(page, "Images").click()
        expect(frame.locator("#mug")).to_have_attribute(
            "src", f"data:image/gif;base64,{base64.b64encode(PIXEL).decode()}"
        )
        for text in ("Send", "Away"):
            frame.get_by_text(text).click()
        button(page, "Save…").click()
        expect(page.get_by_role("dialog")).to_be_visible()
        assert frame.locator("script, iframe, object, link, [onclick], [onload]").count() == 0
        assert other.hits == []
    assert all(url.startswith((f"{address}/picker/", "data:")) for url in answered)
    assert all(hit.headers["User-Agent"].startswith("winnow-tests") for hit in site.hits)


def test_a_page_that_needs_scripts_is_offered_rendering(project, site, unlocked, page):
    items = "".join(f"<li><h3>{product.name}</h3><b>£{product.price}</b>" for product in PRODUCTS)
    site["/"] = f"<ul id=app></ul><script>app.innerHTML = '{items}'</script>"
    unlocked(project)
    open_address(page, site.url())
    button(page, "Render it in a browser").click()
    expect(page.locator("#count")).to_have_text("12 rows")
    assert "render: true" in page.input_value("#yaml")


def test_a_spec_that_does_not_load_opens_at_its_fault(project, site, unlocked, page):
    site.routes.update(shop.pages(PRODUCTS[:8]))
    head = f"# Ours.\nfetch: {{start: {site.url()}}}\nextract:\n  rows: li.product\n  fields:\n"
    project.spec("mugs", head + "    name: 'h3[['\n")
    page.goto(f"{unlocked(project)}/specs/mugs")
    page.get_by_role("link", name="Open in the picker").click()
    expect(page.get_by_role("alert")).to_contain_text("specs/mugs.yaml:6:")
    page.keyboard.type("name: h3")  # over the line, which is selected
    button(page, "Save and open").click()
    expect(page.locator("#count")).to_have_text("8 rows")
    assert project.read("specs/mugs.yaml") == head + "    name: h3\n"


def test_a_redesign_is_mended_with_one_button_and_another_by_a_click(project, site, unlocked, page):
    market = Shop(site, project, 16, more="# Ask Accounts before you change this.\n")
    project.run("shop")
    address = unlocked(project)

    def redesign(name, products):
        pages = shop.pages(products)
        site.routes.update(
            {k: v.replace('class="price"', f'class="{name}"') for k, v in pages.items()}
        )
        page.goto(f"{address}/specs/shop")
        button(page, "Run now").click()
        page.wait_for_url("**/runs/*")
        return len(site.hits)

    asked = redesign("cost", market.products)
    expect(page.locator("ins").first).to_contain_text(".cost")
    expect(page.get_by_text("price: 16 of 16 known values reproduced")).to_be_visible()
    button(page, "Apply and run").dblclick()
    page.wait_for_url("**/rows")
    assert (states(project), len(site.hits)) == (["succeeded", "quarantined", "succeeded"], asked)

    dearer = [replace(product, price=product.price + 1) for product in market.products]
    asked = redesign("amount", dearer)
    page.get_by_role("link", name="Open in the picker").click()
    expect(page.locator("#table th [aria-pressed=true]")).to_have_text("pricefinds nothing")
    page.frame_locator("iframe").locator(".amount").first.click()
    expect(page.locator("#table td.n").first).to_have_text(str(dearer[0].price))
    button(page, "Save…").click()
    button(page, "Save and run").click()
    page.wait_for_url(re.compile(r"/rows$|/runs/\d+$"))
    assert project.jsonl("artifacts/shop/rows.jsonl")[0]["data"]["price"] is not None
    assert len(site.hits) == asked
    assert "# Ask Accounts" in project.read("specs/shop.yaml")
