"""A shop with a page for each product, which its sitemap and its listing both lead to."""

from itertools import count

from pipeline.cli import shop
from tests.support.site import Reply

PER_PAGE = 100
_FIELDS = {"sku": ".sku", "price": {"css": ".price", "as": "money"}, "text": ".text"}
_LISTING = {"next": "a[rel=next]", "follow": "li a"}


class Catalogue:
    """Products are numbers. As on real shops, no two answers for one have the same bytes."""

    def __init__(self, site, size):
        self.site, self._tokens = site, count()
        self.products = {
            n: {"price": product.price, "text": product.description, "lastmod": "2020-01-01"}
            for n, product in enumerate(shop.catalogue(size))
        }
        self.faults = {}  # by product, the answer in place of its page
        self.serve()

    def spec(self, signal, **fetch):
        """By "lastmod", by the "row" that the spec reads, or by the "card" around a link."""
        extract = {"fields": _FIELDS, "key": "sku"}
        if signal == "lastmod":
            return {"fetch": {"sitemap": self.site.url("/sitemap.xml")} | fetch, "extract": extract}
        if signal == "row":
            fields, detail = {"sku": "a", "price": _FIELDS["price"]}, {"text": ".text"}
            extract |= {"rows": "li", "fields": fields, "detail": {"fields": detail}}
        return {"fetch": {"start": self.site.url("/list/0")} | _LISTING | fetch, "extract": extract}

    @property
    def table(self):
        return {f"K-{n}": (p["price"], p["text"]) for n, p in self.products.items()}

    @property
    def asked(self):
        """The products whose pages were requested, in order."""
        return [int(path[3:]) for path in self.site.paths if path.startswith("/p/")]

    def serve(self):
        listed, routes = list(self.products.items()), self.site.routes
        routes["/sitemap.xml"] = Reply(
            "<urlset>{}</urlset>".format("".join(self._entry(n, p["lastmod"]) for n, p in listed))
        )
        for start in range(0, len(listed), PER_PAGE):
            rows = "".join(
                f'<li><h3><a href="/p/{n}">K-{n}</a></h3><b class="price">£{p["price"]}</b></li>'
                for n, p in listed[start : start + PER_PAGE]
            )
            more = f'<a rel="next" href="{start + PER_PAGE}">Next</a>'
            routes[f"/list/{start}"] = f"<ul>{rows}</ul>{more * (start + PER_PAGE < len(listed))}"
        routes.update((f"/p/{n}", self._page) for n, _ in listed)

    def _entry(self, number, lastmod):
        lastmod = f"<lastmod>{lastmod}</lastmod>" if lastmod else ""
        return f"<url><loc>{self.site.url(f'/p/{number}')}</loc>{lastmod}</url>"

    def _page(self, request):
        number = int(request.path[3:])
        if number in self.faults or number not in self.products:
            return self.faults.get(number, Reply("Not found", 404))
        product = self.products[number]
        return (
            f'<h1 class="sku">K-{number}</h1><b class="price">£{product["price"]}</b>'
            f'<p class="text">{product["text"]}</p><input value="{next(self._tokens)}">'
        )
