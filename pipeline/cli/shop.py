"""A small shop that exists only as text, for the demo, the tests and the benchmarks."""

import random
from collections.abc import Sequence
from decimal import Decimal
from html import escape

from pipeline.model.record import Record

ROBOTS = "User-agent: *\nDisallow: /cart\n"
BANNER = "We use cookies to improve your experience. By continuing you accept our cookie policy."
STYLE = """<style>
body { margin: 0; background: #faf7f2; color: #2b2622; font: 19px/1.5 Georgia, serif }
header, main, footer, .consent { padding: 1rem 2.5rem }
header { display: flex; justify-content: space-between; background: #35524a }
header a { color: #fff; text-decoration: none }
main a { color: #35524a }
h1 { margin: .3rem 0; font-weight: 400 }
.products { display: grid; grid-template-columns: repeat(4, 1fr); gap: 1.2rem; padding: 0 }
.product { display: grid; gap: .35rem; justify-items: start; padding: 1rem; background: #fff }
.product::before { content: ""; width: 100%; height: 6.5rem; border-radius: 0 0 4rem 4rem }
.product::before { background: #8fa9a0 }
.product:nth-child(3n)::before { background: #d9a566 }
.product:nth-child(3n+1)::before { background: #b9808c }
h3 { margin: .4rem 0 0; font-size: 1.1rem; font-weight: 400 }
.price { font-weight: 700 }
.consent { background: #f4e3b5 }
</style>"""

_COLOURS = ("Blue", "Sage", "Ochre", "Slate", "Ivory", "Rust", "Plum", "Teal", "Coral", "Moss")
_MATERIALS = ("stoneware", "enamel", "porcelain", "glass", "copper", "oak", "cast-iron")
_WARES = ("mug", "bowl", "jug", "teapot", "plate", "tray", "pan", "jar", "ladle", "dish", "cup")
_VIRTUES = (
    "Safe in the dishwasher.",
    "Finished by hand, so no two are alike.",
    "Stacks neatly on a narrow shelf.",
    "Keeps its heat through a long breakfast.",
    "Light enough to take camping.",
)


class DemoProduct(Record, frozen=True):
    sku: str
    name: str
    price: Decimal
    stock: int
    description: str

    @property
    def path(self) -> str:
        return f"/product/{self.sku.lower()}"


def catalogue(size: int, seed: int = 0) -> list[DemoProduct]:
    """The same products for the same seed. A longer catalogue starts with the shorter one."""
    chance = random.Random(seed)
    products = []
    for number in range(size):
        colour, material, ware = map(chance.choice, (_COLOURS, _MATERIALS, _WARES))
        grams = chance.randrange(120, 1400, 5)
        products.append(
            DemoProduct(
                sku=f"K-{100 + number}",
                name=f"{colour} {material} {ware}",
                price=Decimal(chance.randrange(450, 6000, 5)).scaleb(-2),
                stock=chance.randrange(60),
                description=f"This {material} {ware} weighs {grams} g. {chance.choice(_VIRTUES)}",
            )
        )
    return products


def pages(
    products: Sequence[DemoProduct], per_page: int = 8, banner: bool = False
) -> dict[str, str]:
    """The whole site by path. `banner` puts a cookie notice above the content of every page."""
    notice = f'<div class="consent"><p>{BANNER}</p><button>Accept</button></div>' if banner else ""
    site = {product.path: _page(product.name, notice + _detail(product)) for product in products}
    for number, first in enumerate(range(0, len(products) or 1, per_page), start=1):
        cards = "\n".join(map(_card, products[first : first + per_page]))
        more = first + per_page < len(products)
        link = f'<a rel="next" href="/page/{number + 1}">Next</a>' if more else ""
        listing = f'{notice}<h1>All products</h1>\n<ul class="products">\n{cards}\n</ul>{link}'
        site["/" if number == 1 else f"/page/{number}"] = _page("All products", listing)
    return site


def rival_page(products: Sequence[DemoProduct]) -> str:
    """Another shop's list of some of the products: in euros, and worded as on a till receipt."""
    chance, lines = random.Random(0), []
    for number, product in enumerate(products[::2]):
        colour, material, ware = product.name.upper().split()
        name = f"{ware} {material[:4]}.{colour}{' XL' * (number % 5 == 4)}"
        euros = f"{product.price * chance.randrange(100, 135) / 100:.2f}".replace(".", ",")
        lines.append(f"<tr><td>{7000 + number}<td>{escape(name)}<td>{euros} €")
    return _page("Price list", f"<table><tr><th>No.<th>Article<th>Price{''.join(lines)}</table>")


def _card(product: DemoProduct) -> str:
    return (
        f'<li class="product" data-sku="{escape(product.sku)}">'
        f'<h3><a href="{escape(product.path)}">{escape(product.name)}</a></h3>'
        f'<span class="price">£{product.price}</span>'
        f'<span class="stock"> {product.stock} in stock</span></li>'
    )


def _detail(product: DemoProduct) -> str:
    return (
        f'<article><h1>{escape(product.name)}</h1><span class="price">£{product.price}</span>'
        f'<p class="description">{escape(product.description)}</p>'
        f"<dl><dt>Item number</dt><dd>{escape(product.sku)}</dd></dl></article>"
    )


def _page(title: str, content: str) -> str:
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{escape(title)} | Kitchen shop</title></head>
<body><header><a href="/">Kitchen shop</a> <a href="/cart">Basket</a></header>
<main>{content}</main>
<footer>Prices include VAT.</footer></body></html>
"""
