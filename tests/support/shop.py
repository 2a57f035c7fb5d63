"""The bundled shop on a test's site, with a spec that reads it."""

import msgspec

from pipeline.cli import shop

_LISTING = """\
fetch:
  start: {url}
  next: a[rel=next]
extract:
  rows: li.product
  fields:
    sku: "::attr(data-sku)"
    name: h3
    price: {{css: .price, as: money}}
  key: sku
"""
_DETAIL = """\
  detail:
    fields:
      description: main p
"""


class Shop:
    """Products are numbered from 0, have the keys K-100 onwards, and come eight to a page."""

    def __init__(self, site, project, size=24, *, detail=False, more="", name="shop"):
        self.site = site
        self.products = shop.catalogue(size)
        self.banner = False
        self._paths = []
        self._serve()
        text = _LISTING.format(url=site.url())
        if detail:
            text = text.replace("extract:", "  follow: li.product h3 a\nextract:") + _DETAIL
        project.spec(name, text + more)

    def change(self, number, **values):
        self.products[number] = msgspec.structs.replace(self.products[number], **values)
        self._serve()

    def stock(self, products):
        self.products = list(products)
        self._serve()

    def show_banner(self, shown=True):
        self.banner = shown
        self._serve()

    def _serve(self):
        pages = shop.pages(self.products, banner=self.banner)
        self.site.routes.update(pages)
        for path in self._paths:
            if path not in pages:
                self.site.routes.pop(path, None)
        self._paths = list(pages)


def table(project, name="shop"):
    """The delivered CSV by key."""
    rows = project.csv(f"out/{name}.csv")
    keyed = {row["sku"]: row for row in rows}
    assert len(keyed) == len(rows), "a key was delivered twice"
    return keyed


def states(project):
    return [run["state"] for run in project.runs]
