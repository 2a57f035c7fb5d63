"""The site: what it really sells, what is wrong with it for now, and what it forbids."""

from collections import defaultdict
from decimal import Decimal

from msgspec.structs import replace

from pipeline.cli import shop
from tests.support.site import Reply

PER_PAGE = 4
ROBOTS_SECONDS = 7200
MAINTENANCE = "<html><body><h1>Back soon</h1></body></html>"
FAULTS = {
    "503": lambda page: Reply("Busy", 503),
    "429": lambda page: Reply("Slow down", 429, headers={"Retry-After": "30"}),
    "404": lambda page: Reply("Not found", 404),
    "hangs up": lambda page: lambda request: None,
    "breaks off": lambda page: page[: page.rfind("<li")],
    "maintenance": lambda page: MAINTENANCE,
    "no price": lambda page: page.replace("£", "Call us, ref. A/", 1),
}


class Shop:
    def __init__(self, site, chance, size):
        self.site, self.chance = site, chance
        self.catalogue = shop.catalogue(size + 6, chance.randrange(1000))
        self.products = self.catalogue[:size]
        self.fewest = size - 5
        self.faults = {}  # by path
        self.forbidden = {"/cart": 0}  # since when
        self.allowed_again = {}  # since when
        self.prices = defaultdict(set)  # all that each product has had
        self.serve()

    @property
    def table(self):
        return {product.sku: product.price for product in self.products}

    @property
    def absent(self):
        return {product.sku for product in self.catalogue} - self.table.keys()

    def out_of_sight(self, now):
        """For a crawler, a list ends where its copy of robots.txt forbids the next page."""
        lately = {path for path, at in self.allowed_again.items() if now - at <= ROBOTS_SECONDS}
        shut = [n for n, path in enumerate(self.listings) if path in {*self.forbidden, *lately}]
        return {product.sku for product in self.products[shut[0] * PER_PAGE :]} if shut else set()

    @property
    def listings(self):
        return [path for path in self._pages if not path.startswith("/product")]

    @property
    def is_sound(self):
        return not self.faults and len(self.forbidden) == 1

    def reprice(self):
        place = self.chance.randrange(len(self.products))
        price = self.products[place].price + Decimal("0.05") * self.chance.choice([-1, 1, 2])
        self.products[place] = replace(self.products[place], price=price)

    def list_one(self):
        if new := [product for product in self.catalogue if product.sku in self.absent]:
            self.products.insert(
                self.chance.randint(0, len(self.products)), self.chance.choice(new)
            )

    def delist_one(self):
        if len(self.products) > self.fewest:
            self.products.remove(self.chance.choice(self.products))

    def move_one(self):
        product = self.products.pop(self.chance.randrange(len(self.products)))
        self.products.insert(self.chance.randint(0, len(self.products)), product)

    def break_page(self):
        path = self.chance.choice(
            [*self.listings, "/robots.txt", self.chance.choice(self.products).path]
        )
        # A 404 is the truth about robots.txt or a product, for all that a visitor can tell.
        kinds = list(FAULTS) if path in self.listings else ["503", "429", "hangs up"]
        self.faults[path] = self.chance.choice(kinds)

    def forbid_page(self, now):
        paths = [*self.listings[1:], self.chance.choice(self.products).path]
        self.forbidden.setdefault(self.chance.choice(paths), now)

    def mend(self, now):
        self.allowed_again |= dict.fromkeys(self.forbidden, now)
        self.faults, self.forbidden = {}, {"/cart": 0}

    def forbids(self, path, now):
        """A crawler may go by its copy of robots.txt for a while."""
        return path in self.forbidden and now - self.forbidden[path] > ROBOTS_SECONDS

    def serve(self):
        self._pages = shop.pages(self.products, PER_PAGE)
        rules = "".join(f"Disallow: {path}$\n" for path in self.forbidden)
        routes = self._pages | {"/robots.txt": f"User-agent: *\n{rules}"}
        for path in self.faults.keys() & routes.keys():
            routes[path] = FAULTS[self.faults[path]](routes[path])
        self.site.routes = routes
        for product in self.products:
            self.prices[product.sku].add(product.price)
