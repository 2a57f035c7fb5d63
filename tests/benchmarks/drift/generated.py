"""Shops that are made up, each with its own layout, locale and habits."""

import math
import re
from dataclasses import replace

from pipeline.cli import shop
from tests.benchmarks.drift.site import Item, Site, cents

FRAME = "<!doctype html><html><body><h1>Catalogue</h1>{}<footer>Imprint</footer></body></html>"


def words(chance, *lists):
    return " ".join(chance.choice(some.split(",")) for some in lists)


def amount(chance, typical, spread):
    return cents(chance.lognormvariate(math.log(typical), spread))


def _bundled_frame_and_card():
    product = shop.DemoProduct("@@key@@", "@@name@@", "@@price@@", "@@stock@@", "")
    listing = shop.pages([product])["/"].replace("£@@", "@@").replace("@@ in stock", "@@")
    card = re.search('<li class="product".*?</li>', listing)[0]
    return listing.replace(card, "@@cards@@"), card


_SHOP_FRAME, _SHOP_CARD = _bundled_frame_and_card()


def _bundled(size, chance):
    return [
        Item(
            _SHOP_CARD,
            {"id": p.sku, "key": p.sku, "name": p.name, "price": p.price, "stock": p.stock},
        )
        for p in shop.catalogue(size, chance.randrange(10**6))
    ]


SHOP = Site(
    "shop",
    """
      rows: li.product
      key: sku
      fields:
        sku: "::attr(data-sku)"
        name: h3
        price: {css: .price, as: money}
        stock: {css: .stock, as: integer}
    """,
    _bundled,
    frozenset({"key", "name", "price", "stock"}),
    per_page=8,
    frame=_SHOP_FRAME,
)


def _parts(size, chance):
    markup = "<tr>" + "".join(
        f"<td>@@{slot}@@</td>" for slot in ("key", "name", "group", "weight", "price", "stock")
    )
    return [
        Item(
            markup + "</tr>",
            {
                "id": n,
                "key": f"{400000 + 7 * n}",
                "name": words(
                    chance,
                    "Schraube,Dübel,Mutter,Rohrschelle,Flügelmutter,Gewindestück,Stoßverbinder",
                    "M4,M5,M6,M8,M10,M12",
                    "verzinkt,Edelstahl A2,Messing,brüniert,weiß",
                )
                + f" × {chance.randrange(10, 200, 5)} mm",
                "group": words(chance, "Würth,Fischer,Spax,Hilti,Böllhoff,Reisser,Tox"),
                "weight": amount(chance, 0.8, 0.7),
                "price": amount(chance, 9, 1.1),
                "stock": chance.randrange(900),
            },
        )
        for n in range(size)
    ]


def _german(number):
    return f"{number:,.2f}".translate(str.maketrans(",.", ".,"))


PARTS = Site(
    "parts",
    """
      rows: tbody tr
      key: nummer
      locale: de_DE
      fields:
        nummer: td:nth-child(1)
        artikel: td:nth-child(2)
        marke: td:nth-child(3)
        gewicht: {css: td:nth-child(4), as: number}
        preis: {css: td:nth-child(5), as: money}
        bestand: {css: td:nth-child(6), as: integer}
    """,
    _parts,
    frozenset({"key", "name", "group", "weight", "price", "stock"}),
    per_page=50,
    frame=FRAME.format("<table><tbody>@@cards@@</tbody></table>"),
    money=lambda amount: f"{_german(amount)} €",
    stock=str,
    formats={"weight": _german},
)


def _clothes(size, chance):
    markup = (
        '<div class="tile"><a href="/p/@@key@@">@@name@@</a><em>@@badge@@</em><p>@@text@@</p>'
        "<s>@@was@@</s><b>@@price@@</b><i>@@stock@@</i><u>@@rating@@</u>"
        "<small>Prices as of @@date@@</small></div>"
    )
    tiers = [cents(whole - 0.01) for whole in (10, 15, 20, 25, 30, 40, 50, 60, 80, 100, 150)]
    return [
        Item(
            markup,
            {
                "id": n,
                "key": f"{chance.getrandbits(40):010x}",
                "name": words(
                    chance,
                    "Women’s,Men’s,Kids’",
                    "linen,merino,denim,piqué,fleece,silk,corduroy,organic cotton",
                    "shirt,jumper,jacket,scarf,dress,trousers,cardigan,socks,coat",
                    "in navy,in écru,in olive,in black,in rust,in sky blue",
                ),
                "text": words(
                    chance,
                    "A relaxed cut,A slim fit,An everyday classic,Our warmest layer",
                    "with horn buttons.,with deep pockets.,with flat seams.,that packs small.",
                    "Made in Portugal.,Wash at 30°.,Dry clean only.,Woven in Scotland.",
                ),
                "badge": "New" if chance.random() < 0.1 else None,
                "price": chance.choice(tiers),
                "was": None,
                "stock": chance.randrange(25),
                "rating": chance.randrange(30, 51) / 10,
            },
        )
        for n in range(size)
    ]


BOUTIQUE = Site(
    "boutique",
    """
      rows: .tile
      key: url
      fields:
        url: {css: "a::attr(href)", as: url}
        title: a
        badge: em
        blurb: p
        was: {css: s, as: money}
        price: {css: b, as: money}
        availability: i
        rating: {css: u, as: number}
        as_of: small
      schema: {required: [title]}
    """,
    _clothes,
    frozenset({"key", "name", "text", "badge", "price", "was", "stock", "rating"}),
    per_page=24,
    frame=FRAME.format("@@cards@@"),
    money="${:,.2f}".format,
    stock=lambda n: "Sold out" if n < 2 else f"Only {n} left" if n < 6 else "In stock",
    drift="{sparse: [was, badge]}",
    formats={"date": "{:%A %d %B}".format},
)


def _groceries(size, chance):
    markup = (
        '<article data-ean="@@key@@"><h2>@@name@@</h2><span class="rayon">@@group@@</span>'
        '<span class="poids">@@weight@@</span><span class="prix">@@price@@</span>'
        '<span class="dispo">@@stock@@</span><span class="promo">@@badge@@</span>'
        '<span class="devise">EUR</span><time>@@date@@</time></article>'
    )
    return [
        Item(
            markup,
            {
                "id": n,
                "key": f"30{chance.randrange(10**11):011}",
                "name": words(
                    chance,
                    "Crème,Purée,Pâté,Confiture,Soupe,Galettes,Sablés,Thé,Sirop,Compote",
                    "de marrons,à l’ancienne,aux cèpes,de pêches,au citron,du marché,à la rose",
                    "Bonne Table,Maison Noé,Père Léon,Val d’Or,Les Prés,Côté Sud",
                ),
                "group": words(chance, "Épicerie,Frais,Boissons,Petit déjeuner,Conserves,Bio"),
                "weight": cents(chance.choice((0.125, 0.2, 0.25, 0.35, 0.5, 0.75, 1, 1.5))),
                "price": amount(chance, 3.5, 0.55),
                "stock": chance.randrange(40),
                "badge": "Lot de 2" if chance.random() < 0.15 else None,
            },
        )
        for n in range(size)
    ]


GROCER = Site(
    "grocer",
    """
      rows: article
      key: ean
      locale: fr_FR
      fields:
        ean: "::attr(data-ean)"
        libelle: h2
        rayon: .rayon
        poids: {css: .poids, as: number}
        tarif: {css: .prix, as: money}
        dispo: .dispo
        mention: .promo
        devise: .devise
        releve: {css: time, as: date}
    """,
    _groceries,
    frozenset({"key", "name", "group", "weight", "price", "stock", "badge"}),
    per_page=30,
    frame=FRAME.format("@@cards@@"),
    money=lambda amount: f"{amount:.2f} €".replace(".", ","),
    stock=lambda n: "En stock" if n > 4 else "Rupture temporaire",
    drift="{sparse: [mention]}",
    formats={"weight": lambda kilos: f"{kilos} kg".replace(".", ",")},
)


def _devices(size, chance):
    markup = (
        '<section><h4>@@name@@</h4><div class="by">@@group@@</div><div class="about">@@text@@</div>'
        '<div class="cost">@@price@@</div><div class="qty">@@stock@@</div>'
        '<div class="stars">@@rating@@</div></section>'
    )
    return [
        Item(
            markup,
            {
                "id": n,
                "name": words(chance, "Router,Monitor,Drive,Camera,Speaker,Laptop,Dock,Printer")
                + f" {chance.choice('ABKMXZ')}{1000 + n}",
                "group": words(chance, "Norda,Kyoda,Helix,Brandt & Söhne,Voltz,Ampère,Quill,Orbit"),
                "text": f"{chance.choice((1, 2, 3, 5))}-year warranty — "
                + words(
                    chance,
                    "refurbished,boxed,open box,ex-display",
                    "with cable and manual,with a spare battery,without accessories",
                    "in silver,in graphite,in white",
                ),
                "price": amount(chance, 220, 0.9),
                "stock": chance.randrange(12),
                "rating": chance.randrange(20, 51) / 10,
            },
        )
        for n in range(size)
    ]


KEYLESS = replace(
    SHOP,
    name="keyless",
    extract="""
      rows: section
      fields:
        model: h4
        maker: .by
        about: .about
        cost: {css: .cost, as: money}
        qty: {css: .qty, as: integer}
        stars: {css: .stars, as: number}
    """,
    items=_devices,
    slots=frozenset({"name", "group", "text", "price", "stock", "rating"}),
    per_page=20,
    frame=FRAME.format("@@cards@@"),
    money="${:,.2f}".format,
    stock=str,
)
