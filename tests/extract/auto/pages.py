"""Small shop pages, and what `auto` reads from them."""

import json

from pipeline.extract.auto import read_products
from pipeline.parse.document import read_document
from pipeline.parse.values import Context

URL = "https://shop.example/products/blue-mug"
BUY = "<button>Add to cart</button>"
FURNITURE = (
    '<header><a href="/">Pottery</a> Free shipping over $50'
    '<div class="minicart"><span class="price">$7.77</span></div></header>'
)


def page(panel, after="", head="", lang="en"):
    return (
        f'<html lang="{lang}"><head><title>Blue mug | Pottery</title>{head}</head><body>{FURNITURE}'
        f"<main><div><h1>Blue mug</h1>{panel}</div>{after}</main>"
        "<footer>Gift cards from $10.00</footer></body></html>"
    )


def card(name, price):
    link = f'<a href="/products/{name}"><img src="/{name}.jpg">{name}</a>'
    return f'<div>{link}<span class="price">{price}</span>{BUY}</div>'


def json_ld(thing):
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


def product(name="Blue mug", **properties):
    return {"@context": "https://schema.org", "@type": "Product", "name": name, **properties}


def offer(price, **properties):
    return {"@type": "Offer", "price": price, "priceCurrency": "USD", **properties}


def rows(body, kind="product", url=URL, locale=None):
    media_type = "text/html" if isinstance(body, str) else "application/json"
    text = body if isinstance(body, str) else json.dumps(body)
    document = read_document(text.encode(), f"{media_type}; charset=utf-8", url)
    return read_products(document, kind, Context(url, locale))


def cells(found, *names):
    """The named cells of each row, as text."""
    return [tuple(row[name] and str(row[name]) for name in names) for row in found]


def cell(body, name, **options):
    [(value,)] = cells(rows(body, **options), name)
    return value
