"""Layouts after the markup of common shop software. The code was developed on these."""

# ruff: noqa: E501 - markup reads best unbroken

import json

from tests.benchmarks.learn.shops import Data, Layout, euros

ALL = ("sku", "name", "price", "brand")


def _classic(i):
    price = i.cost(
        '<span class="price">{now}</span>',
        '<span class="price"><del>{was}</del> <ins>{now}</ins></span>',
        '<span class="sold">Sold out</span>',
    )
    return (
        f'<li class="product" data-sku="{i.sku}"><h3><a href="{i.url}">{i.title}</a></h3>'
        f'<span class="brand">{i.maker}</span>{price}</li>'
    )


def _woo(i):
    amount = '<span class="woocommerce-Price-amount amount"><bdi>{%s}</bdi></span>'
    price = i.cost(amount % "now", f"<del>{amount % 'was'}</del> <ins>{amount % 'now'}</ins>")
    state = f"post-{700 + i.number} {'sale' if i.was else ''} {'first' * (i.number % 4 == 0)}"
    return (
        f'<li class="product type-product {state}"><a href="{i.url}" class="loop-link">'
        + ('<span class="onsale">Sale!</span>' if i.was else "")
        + f'<img src="/i/{i.number}.jpg" width="300"><h2 class="loop-product__title">{i.title}</h2>'
        f'<span class="price">{price}</span></a><a href="?add={i.number}" class="button" '
        f'data-product_sku="{i.sku}">Add to basket</a></li>'
    )


def _utility(i):
    price = i.cost(
        '<p class="text-sm font-medium">{now}</p>',
        '<p class="text-xs line-through">{was}</p><p class="text-sm font-medium text-red-600">{now}</p>',
    )
    return (
        f'<div class="group relative"><img src="/i/{i.number}.jpg" class="w-full">'
        f'<div class="mt-4 flex"><div><h3 class="text-sm"><a href="{i.url}">{i.title}</a></h3>'
        f'<p class="mt-1 text-sm">{i.maker}</p><p class="text-xs">{i.sku}</p></div>{price}</div></div>'
    )


def _hashed(i):
    price = i.cost(
        '<b class="m2c">{now}</b>', '<i>{off}% off</i><b class="m2c">{now}</b>', style="{}"
    )
    badge = '<span class="x0b">New</span>' * (i.number % 4 == 1)
    return (
        f'<div class="q9z">{badge}<a class="t4k" href="{i.url}">{i.title}</a>'
        f'<span class="r7d">{i.sku}</span>{price}</div>'
    )


def _table(i):
    return (
        f'<tr class="{"odd" if i.number % 2 else "even"}"><td>{i.sku}</td>'
        f'<td><a href="{i.url}">{i.title}</a></td><td>{i.maker}</td><td>{i.stock}</td>'
        f"<td>{i.cost('{now}', gone='&nbsp;')}</td></tr>"
    )


def _microdata(i):
    price = i.cost(f'<span itemprop="price" content="{i.price}">{{now}}</span>', style=euros)
    return (
        f'<article itemscope itemtype="https://schema.org/Product"><meta itemprop="sku" content="{i.sku}">'
        f'<a href="{i.url}"><span itemprop="name">{i.title}</span></a>'
        f'<div itemprop="offers" itemscope itemtype="https://schema.org/Offer">{price}</div></article>'
    )


def _german(i):
    price = i.cost(
        '<div class="preis">{now} *</div>',
        '<div class="streichpreis">statt {was}</div><div class="preis rot">{now} *</div>',
        '<div class="preis">ausverkauft</div>',
        euros,
    )
    return (
        f'<div class="artikel"><a href="{i.url}" class="titel">{i.title}</a>'
        f'<div class="nr">Art.-Nr. {i.sku}</div>{price}<div class="versand">zzgl. 4,90 € Versand</div></div>'
    )


def _labelled(i):
    facts = [("Item", i.sku), ("Brand", i.maker), ("Price", i.cost("{now}"))]
    facts[1:1] = [("Shipping", "£3.95")] * (i.number % 3 == 1)
    pairs = "".join(f"<dt>{label}</dt><dd>{value}</dd>" for label, value in facts if value)
    return f'<section><h2><a href="{i.url}">{i.title}</a></h2><dl>{pairs}</dl></section>'


def _two_lines(i):
    return (
        f'<tr class="thing" id="{i.sku}"><td>{i.number + 1}.</td><td class="title">'
        f'<a href="{i.url}">{i.title}</a></td></tr><tr><td></td><td class="subtext">'
        + i.cost('<span class="cost">{now}</span>')
        + f' by <a class="maker" href="/b">{i.maker}</a></td></tr><tr class="spacer"></tr>'
    )


def _shortened(i):
    shown = i.title if len(i.name) < 26 else i.name[:22] + "..."
    price = i.cost('<p class="price_color">{now}</p>')
    return (
        f'<li class="col-xs-6 col-md-3"><article class="pod"><a href="{i.url}"><img src="/i.jpg"></a>'
        f'<h3><a href="{i.url}" title="{i.title}">{shown}</a></h3><div class="pod_price">{price}'
        "<button>Add to basket</button></div></article></li>"
    )


def _modules(i):
    price = i.cost(
        '<span class="Price_current__9fK2x">{now}</span>',
        '<span class="Price_compare__Zt41q">{was}</span><span class="Price_current__9fK2x">{now}</span>',
    )
    advert = '<div class="Grid_cell__a81Xc"><div class="Promo_root__77hQe"><p>Gift cards from £10.00</p></div></div>'
    return (
        f'<div class="Grid_cell__a81Xc"><div class="Card_root__x7Yh2" data-id="{i.sku}">'
        f'<p class="Card_brand__0pLm3">{i.maker}</p><a class="Card_title__3kD9s" href="{i.url}">{i.title}</a>'
        f"{price}</div></div>" + advert * (i.number % 12 == 4)
    )


def _sentence(i):
    price = i.cost(" &ndash; {now}")
    return f'<li><a href="{i.url}">{i.title}</a> ({i.sku}){price}</li>'


def _record(i):
    prices = {"current": i.price, "list": i.was or i.price}
    return {
        "id": i.sku,
        "title": i.name,
        "vendor": {"name": i.brand},
        "prices": prices,
        "href": i.url,
    }


_SIDEBAR = '<aside><h4>Best sellers</h4><ul class="products">@others</ul></aside>'
_HEAD = "<tr><th>Code</th><th>Product</th><th>Brand</th><th>Stock</th><th>Price</th></tr>"
LISTS = [
    Layout("classic", _classic, '<main><ul class="products">@rows</ul>@next</main>', fields=ALL),
    Layout(
        "sidebar", _classic, _SIDEBAR + '<div id="list"><ul class="products">@rows</ul></div>@next'
    ),
    Layout(
        "woocommerce",
        _woo,
        '<ul class="products columns-4">@rows</ul><nav class="pagination">@next</nav>',
        '<a class="next page-numbers" href="@url">→</a>',
    ),
    Layout(
        "utility classes",
        _utility,
        '<div class="mx-auto"><div class="grid gap-6">@rows</div><div class="flex">@next</div></div>',
        '<a class="px-4" href="@url">Next page</a>',
        ALL,
    ),
    Layout(
        "hashed classes",
        _hashed,
        '<div class="w1e">@rows</div>@next',
        '<a class="n8u" href="@url">›</a>',
    ),
    Layout(
        "table",
        _table,
        f"<table><thead>{_HEAD}</thead><tbody>@rows</tbody></table>@next",
        fields=ALL,
    ),
    Layout("microdata", _microdata, "<main>@rows</main>@next", lang="fr"),
    Layout(
        "german",
        _german,
        '<div id="liste">@rows</div>@next',
        '<a href="@url">Weiter</a>',
        lang="de",
    ),
    Layout("labels", _labelled, "<main>@rows</main>@next", fields=ALL),
    Layout(
        "two lines a row",
        _two_lines,
        "<table>@rows<tr><td></td><td>@next</td></tr></table>",
        '<a class="morelink" href="@url">More</a>',
        ALL,
    ),
    Layout(
        "shortened titles",
        _shortened,
        '<ol class="row">@rows</ol><ul class="pager">@next</ul>',
        '<li class="next"><a href="@url">next</a></li>',
        ("name", "price"),
    ),
    Layout(
        "css modules",
        _modules,
        '<div class="Grid_root__k2J8d">@rows</div>@next',
        '<a aria-label="Next page" href="@url"><svg></svg></a>',
        ALL,
    ),
    Layout("sentences", _sentence, "<h1>Price list</h1><ul>@rows</ul><p>@next</p>"),
    Data("json api", _record, '{"count": 36, "next": @next, "results": @rows}', fields=ALL),
    Data(
        "embedded json",
        _record,
        '<html><body><div id="app">Our products</div>@link<script id="__NEXT_DATA__" '
        'type="application/json">{"props": {"page": {"items": @rows}}}</script></body></html>',
        '<a rel="next" href="@url">Next</a>',
        ALL,
    ),
]


def _plain_page(i):
    price = i.cost(
        '<p class="price">{now}</p>',
        '<p class="was">{was}</p><p class="price">{now}</p>',
        "<p>Sold out</p>",
    )
    return (
        f'<div class="product"><h1>{i.title}</h1>{price}<table><tr><th>SKU</th><td>{i.sku}</td></tr>'
        f"<tr><th>Brand</th><td>{i.maker}</td></tr></table></div>"
    )


def _hashed_page(i):
    price = i.cost('<b class="z3p">{now}</b>', '<s class="y1o">{was}</s><b class="z3p">{now}</b>')
    return (
        f'<div class="a8f"><div class="c2v">{i.maker}</div><h1 class="e5h">{i.title}</h1>'
        f'<div class="g7j">{price}</div><small>Ref: {i.sku}</small></div>'
    )


def _linked_data_page(i):
    offer = {"@type": "Offer", "price": str(i.price), "priceCurrency": "GBP"} if i.price else None
    data = {"@context": "https://schema.org", "@type": "Product", "name": i.name, "sku": i.sku}
    data |= {"brand": {"@type": "Brand", "name": i.brand}, "offers": offer}
    script = f'<script type="application/ld+json">{json.dumps(data)}</script>'
    return f"{script}<h1>{i.title}</h1><div>{i.cost('<span>{now}</span>')}</div>"


def _teaser(name):
    return lambda i: (
        f'<div><a href="{i.url}">{i.title}</a>'
        + i.cost(f'<b class="{name}">{{now}}</b>')
        + "</div>"
    )


PAGES = [
    Layout(
        "plain page",
        _plain_page,
        '@rows<div class="related">@others</div>',
        "",
        ALL,
        _teaser("price"),
    ),
    Layout(
        "hashed page", _hashed_page, '@rows<div class="k4m">@others</div>', "", ALL, _teaser("z3p")
    ),
    Layout("json-ld page", _linked_data_page, "@rows<div>@others</div>", "", ALL, _teaser("p")),
]
