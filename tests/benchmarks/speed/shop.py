"""A generated shop: listing pages that a `next` link joins, as files for nginx."""

import os
import random

SPEC = """
fetch:
  start: {site}/0.html
  next: a[rel=next]
extract:
  rows: li.product
  fields:
    sku: "::attr(data-sku)"
    name: h3
    price: {{css: .price, as: money}}
    stock: {{css: .stock, as: integer}}
    url: {{css: "h3 a::attr(href)", as: url}}
  key: sku
  schema:
    required: [sku, name, price]
    properties:
      price: {{exclusiveMinimum: 0}}
      stock: {{minimum: 0}}
"""
_KINDS = ("mug", "teapot", "bowl", "plate", "jug", "vase", "saucer", "tureen")
_GLAZES = ("Stoneware", "Porcelain", "Enamel", "Celadon", "Terracotta", "Raku", "Crème")
_MENU = "".join(f'<li><a href="/range/{kind}">Every {kind}</a></li>' for kind in _KINDS)
_PAGE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>Tableware, page {number}</title></head>
<body><nav><ul>{menu}</ul></nav><main><h1>Tableware</h1>
<ul class="products">
{products}</ul>
{following}</main><footer><p>Prices include tax.</p></footer></body></html>
"""
_PRODUCT = """<li class="product card" data-sku="{sku}">
  <img src="/images/{sku}.jpg" alt=""><h3><a href="/product/{sku}">{name}</a></h3>
  <p><span class="price">${price:,.2f}</span> <span class="stock">{stock}</span> in stock</p>
</li>
"""


def page(number, pages, rows, markup=0):
    """Each page has products of its own, whose prices are `markup` cents higher."""
    draw = random.Random(number)
    products = (
        _PRODUCT.format(
            sku=f"K-{draw.randrange(36**4):07}-{number * rows + place}",
            name=f"{draw.choice(_GLAZES)} {draw.choice(_KINDS)} no. {draw.randrange(100_000)}",
            price=(draw.randrange(100, 200_000) + markup) / 100,
            stock=draw.randrange(500),
        )
        for place in range(rows)
    )
    following = f'<a rel="next" href="{number + 1}.html">Next</a>' if number + 1 < pages else ""
    return _PAGE.format(number=number, menu=_MENU, products="".join(products), following=following)


def write(folder, pages, rows, *, every=1, markup=0):
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(0, pages, every):
        path = folder / f"{number}.html"
        path.write_text(page(number, pages, rows, markup), "utf-8")
        os.utime(path, (10**9 + markup,) * 2)  # nginx's ETag counts whole seconds
    return folder
