"""A one-page market with an awkward product, for the tests of the pages."""

from html import escape

import lxml.html

SCRIPT = "<script>alert(1)</script>"
SPEC = """
    fetch:
      start: {url}
      next: a.next
    extract:
      rows: li
      fields:
        sku: .sku
        name: .name
        price: {{css: .price, as: money}}
        link: .link
      key: sku
    drift: {{numeric: [price]}}
    deliver: {{to: out/mugs.csv}}
"""


def products(size=30, factor=1):
    found = [
        {
            "sku": f"M-{n}",
            "name": f"Mug number {n}",
            "price": f"£{(10 + n) * factor}.00",
            "link": f"https://shop.example/mug/{n}",
        }
        for n in range(size)
    ]
    found[0] |= {"sku": SCRIPT, "name": SCRIPT, "link": "javascript:alert(1)"}
    return found


def listing(items, extra=""):
    def card(item):
        return "".join(f'<p class="{name}">{escape(text)}</p>' for name, text in item.items())

    cards = "".join(f"<li>{card(item)}</li>" for item in items)
    return f"<!doctype html><title>Mugs</title><body>{extra}<h1>All mugs</h1><ul>{cards}</ul>"


def open_market(project, site, items=None, extra="", code=0):
    """Run 1."""
    project.spec("mugs", SPEC.format(url=site.url()))
    site["/"] = listing(items or products(), extra)
    project.run("mugs", code=code)


def inflate(project, site):
    """A further run, in which every price is a hundred times as high."""
    site["/"] = listing(products(factor=100))
    project.crawl("mugs", code="fail")


def words(html, selector="main"):
    """The text of what the selector matches, with white space collapsed."""
    found = lxml.html.fromstring(html).cssselect(selector)
    return " ".join(" ".join(text for element in found for text in element.itertext()).split())


def attributes(html, selector, name):
    return [element.get(name) for element in lxml.html.fromstring(html).cssselect(selector)]
