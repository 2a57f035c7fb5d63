"""Small drinks shops on a local site, and a comparison of them."""

from html import escape

FIELDS = ("sku", "name", "brand", "gtin", "price", "currency", "availability")
GIN, RUM = "5010327755014", "7501035042131"

NORTH = [
    ("n1", "Hendrick's Gin 70cl", "Hendrick's", GIN, "32.00", "EUR", "InStock"),
    ("n2", "Havana Club Añejo 7 Años 70cl", "Havana Club", "", "24.00", "EUR", "InStock"),
    ("n3", "Aperol 1 l", "Aperol", "", "17.50", "EUR", "InStock"),
    ("n4", "Tanqueray London Dry Gin 70cl", "Tanqueray", "", "21.00", "EUR", "InStock"),
    ("n5", "Campari Bitter 70cl", "Campari", "", "15.00", "EUR", "InStock"),
]
SOUTH = [
    ("007", "Cucumber and rose gin, 700 ml", "", f"0{GIN}", "25.00", "GBP", "InStock"),
    ("008", "HAVANA CLUB ANEJO 7 ANOS 0,7 L", "HAVANA CLUB RUM", "", "22.00", "GBP", "InStock"),
    ("009", "Aperol 700ml", "Aperol", "", "11.00", "GBP", "InStock"),
    ("010", "Tanqueray Gin 0.7 l", "Tanqueray", "", "17.00", "GBP", "InStock"),
    ("011", "Campari Bitter 0.7l", "Campari", "", "10.00", "GBP", "OutOfStock"),
]
SHOP = """
    fetch: {{start: "{url}"}}
    extract:
      rows: li
      fields:
        sku: .sku
        name: .name
        brand: .brand
        gtin: .gtin
        price: {{css: .price, as: money}}
        currency: {{css: .currency, as: currency}}
        availability: .availability
      key: sku
    drift: {{sparse: [gtin, brand], row_count: 5, volatile: [price, availability, name]}}
    """
DRINKS = """
    compare:
      shops: [north, south]
      currency: EUR
      rates: {fixed: {GBP: 1.17}}
    """


class Market:
    def __init__(self, project, site):
        self.project, self.site = project, site
        self.open("north", NORTH)
        self.open("south", SOUTH)
        project.spec("drinks", DRINKS)

    def open(self, shop, offers):
        self.stock(shop, offers)
        self.project.spec(shop, SHOP.format(url=self.site.url(f"/{shop}")))

    def stock(self, shop, offers):
        def cells(offer):
            pairs = zip(FIELDS, offer, strict=True)
            return "".join(f'<b class="{field}">{escape(text)}</b>' for field, text in pairs)

        self.site[f"/{shop}"] = f"<ul>{''.join(f'<li>{cells(o)}</li>' for o in offers)}</ul>"

    def run(self, *variables, **options):
        return self.project.run("drinks", *variables, **options)

    def next_day(self, days=1, **options):
        self.project.shift += days * 86400
        return self.run(**options)

    @property
    def rows(self):
        """The delivered table, by the shops' keys."""
        return {row["shop_key"]: row for row in self.project.csv("out/drinks.csv")}

    def together(self, *keys):
        rows = self.rows
        return len({rows[key]["product_id"] for key in keys}) == 1


def changed(offers, key, **values):
    """The offers, with other values in one of them."""
    return [
        tuple((dict(zip(FIELDS, offer, strict=True)) | values).values())
        if offer[0] == key
        else offer
        for offer in offers
    ]
