"""Layouts that were written with the tuning ones, and first run once those passed."""

# ruff: noqa: E501 - markup reads best unbroken

from tests.benchmarks.learn.shops import Data, Layout, euros
from tests.benchmarks.learn.tuning import ALL


def _dawn(i):
    block = (
        '<div class="price %s"><div class="price__regular"><span class="visually-hidden">Regular price</span>'
        '<span class="price-item price-item--regular">{now}</span></div><div class="price__sale">'
        '<s class="price-item price-item--regular">%s</s><span class="visually-hidden">Sale price</span>'
        '<span class="price-item price-item--sale">{now}</span></div></div>'
    )
    price = i.cost(
        block % ("", ""), block % ("price--on-sale", "{was}"), '<span class="badge">Sold out</span>'
    )
    return (
        f'<li class="grid__item"><div class="card-wrapper"><h3 class="card__heading">'
        f'<a id="CardLink-{i.number}" href="{i.url}">{i.title}</a></h3>'
        f'<div class="caption-with-letter-spacing">{i.maker}</div>{price}</div></li>'
    )


def _magento(i):
    box = '<span class="price-wrapper" data-price-type="%s"><span class="price">{%s}</span></span>'
    final, old = box % ("finalPrice", "now"), box % ("oldPrice", "was")
    price = i.cost(
        final, f'<span class="old-price">{old}</span><span class="special-price">{final}</span>'
    )
    return (
        f'<li class="item product product-item"><strong class="product name product-item-name">'
        f'<a class="product-item-link" href="{i.url}"> {i.title} </a></strong><div class="price-box">{price}</div>'
        f'<form data-role="tocart-form" data-product-sku="{i.sku}"><button>Add to Cart</button></form></li>'
    )


def _marketplace(i):
    def split(amount):
        whole, _, cents = f"{amount:,}".partition(".")
        return (
            f'<span class="a-offscreen">${amount:,}</span><span aria-hidden="true"><span>$</span>'
            f'<span class="a-whole">{whole}</span><span class="a-fraction">{cents}</span></span>'
        )

    now = '<span class="a-price">{now}</span>'
    price = i.cost(
        now,
        now + 'List: <span class="a-price a-text-price" data-a-strike="true">{was}</span>',
        style=split,
    )
    return (
        f'<div data-asin="{i.sku}" data-component-type="s-search-result" class="s-result-item">'
        f'<h2><a href="{i.url}"><span>{i.title}</span></a></h2><div class="a-row"><span>4.{i.number % 9} out of 5</span>'
        f'</div><div class="a-row">{price}</div><div class="a-row"><span>$5.99 delivery</span></div></div>'
    )


def _bootstrap(i):
    price = i.cost(
        "{now}", '<span class="text-muted text-decoration-line-through">{was}</span> {now}'
    )
    return (
        '<div class="col mb-5"><div class="card h-100">'
        + '<div class="badge bg-dark">Sale</div>' * bool(i.was)
        + f'<div class="card-body p-4"><div class="text-center"><h5 class="fw-bolder">{i.title}</h5>{price}</div></div>'
        f'<div class="card-footer"><a class="btn" href="{i.url}">View {i.sku}</a></div></div></div>'
    )


def _grid_table(i):
    cells = (f'<a href="{i.url}">{i.title}</a>', i.cost("{now}", gone="n/a"), i.maker, i.sku)
    return (
        '<div role="row">' + "".join(f'<div role="cell">{cell}</div>' for cell in cells) + "</div>"
    )


def _old_table(i):
    price = i.cost("<b>{now}</b>", "<strike>{was}</strike><br><font color=red><b>{now}</b></font>")
    return (
        f'<tr bgcolor="#eeeeee"><td><font size=2><a href="{i.url}">{i.title}</a><br>Part no: {i.sku}</font></td>'
        f"<td align=right>{price}</td></tr>"
    )


def _test_ids(i):
    price = i.cost(
        '<span data-testid="price" class="css-1x9fz2">{now}</span>',
        '<span data-testid="was-price" class="css-8hd2k1">{was}</span><span data-testid="sale-price" class="css-0pw7e3">{now}</span>',
    )
    return (
        f'<a data-testid="tile-{i.sku}" class="css-77ab1c" href="{i.url}"><div class="css-k29dj1">'
        f'<span class="css-ab12c9">{i.maker}</span><span class="css-zz81m0">{i.title}</span></div>{price}</a>'
    )


def _definitions(i):
    return (
        f'<dt><a href="{i.url}">{i.title}</a></dt><dd><code>{i.sku}</code> <em>{i.maker}</em> '
        f"{i.cost('<strong>{now}</strong>')}</dd>"
    )


def _french(i):
    price = i.cost(
        '<span class="prix">{now}</span>',
        '<span class="prix-barre">{was}</span><span class="remise">-{off}%</span><span class="prix">{now}</span>',
        "<span>Épuisé</span>",
        lambda amount: euros(amount).replace(".", "\u202f"),
    )
    return (
        f'<article class="miniature" data-id-product="{i.number}"><p class="marque">{i.maker}</p>'
        f'<h2><a href="{i.url}">{i.title}</a></h2><p>Réf. : {i.sku}</p><div>{price}</div></article>'
    )


def _elements(i):
    price = i.cost(
        '<shop-money slot="price">{now}</shop-money><small>or 3 payments of £9.99</small>'
    )
    return (
        f'<shop-card sku="{i.sku}"><a slot="title" href="{i.url}">{i.title}</a>{price}</shop-card>'
    )


def _node(i):
    money = i.price and {"amount": str(i.price), "currencyCode": "GBP"}
    node = {"handle": i.url, "name": i.name, "code": i.sku, "brand": i.brand, "price": money}
    return {"cursor": f"c{i.number}", "node": node}


def _attributes(i):
    facts = [{"name": "Brand", "value": i.brand}, {"name": "Reference", "value": i.sku}]
    facts[:0] = [{"name": "Award", "value": "Best buy"}] * (i.number % 3 == 2)
    return {
        "label": i.name,
        "link": i.url,
        "attributes": facts,
        "regular": i.was or i.price,
        "final": i.price,
    }


_GRID_HEAD = "".join(
    f'<div role="columnheader">{h}</div>' for h in ("Name", "Price", "Brand", "SKU")
)
LISTS = [
    Layout(
        "shopify",
        _dawn,
        '<ul id="product-grid" class="grid">@rows</ul><nav class="pagination">@next</nav>',
        '<a href="@url" class="pagination__item pagination__item--prev" aria-label="Next page"></a>',
        ("name", "price", "brand"),
    ),
    Layout(
        "magento",
        _magento,
        '<div class="column main"><ol class="products list">@rows</ol>@next</div>'
        '<div class="block widget"><strong>Hot sellers</strong><ol class="widget-grid">@others</ol></div>',
        '<a class="action next" href="@url"><span>Page</span> <span>Next</span></a>',
    ),
    Layout(
        "marketplace",
        _marketplace,
        '<div class="s-main-slot">@rows<div class="s-result-item">@next</div></div>',
    ),
    Layout(
        "bootstrap",
        _bootstrap,
        '<div class="row">@rows</div><ul class="pagination">@next</ul>',
        '<li class="page-item"><a class="page-link" href="@url">&raquo;</a></li>',
    ),
    Layout(
        "aria grid",
        _grid_table,
        f'<div role="table"><div role="row">{_GRID_HEAD}</div>@rows</div>@next',
        fields=ALL,
    ),
    Layout(
        "nested tables",
        _old_table,
        "<table><tr><td><a href=/a>Pots</a><br><a href=/b>Pans</a></td><td><table>"
        "<tr><td><b>Item</b></td><td><b>Price</b></td></tr>@rows</table>@next</td></tr></table>",
        '<a href="@url">Next &gt;&gt;</a>',
    ),
    Layout(
        "test ids",
        _test_ids,
        '<div class="css-5t6y7u">@rows</div>@next',
        '<a href="@url">Load more</a>',
        ALL,
    ),
    Layout("definitions", _definitions, "<dl>@rows</dl>@next", fields=ALL),
    Layout(
        "french",
        _french,
        "<section>@rows</section>@next",
        '<a href="@url">Suivant</a>',
        ALL,
        lang="fr",
    ),
    Layout("custom elements", _elements, "<shop-grid>@rows</shop-grid>@next"),
    Data(
        "graphql",
        _node,
        '{"data": {"products": {"edges": @rows}}, "links": {"next": @next}}',
        fields=ALL,
    ),
    Data(
        "json attributes", _attributes, '{"hits": @rows, "paging": {"nextUrl": @next}}', fields=ALL
    ),
]


def _sheet_page(i):
    facts = [("Colour", "Mixed")] * (i.number % 2) + [("Maker", i.maker), ("Article", i.sku)]
    rows = "".join(f"<li><span>{label}:</span> <span>{value}</span></li>" for label, value in facts)
    price = i.cost(
        '<span class="amount">{now}</span>',
        '<del><span class="amount">{was}</span></del><ins><span class="amount">{now}</span></ins>',
    )
    return (
        f'<nav><a href="/">Home</a> / <span>{i.title}</span></nav><div class="summary"><h2>{i.title}</h2>'
        f'<p class="cost">{price}</p><ul>{rows}</ul></div>'
    )


def _buy_box_page(i):
    price = i.cost(
        '<div class="pdp-now">{now}</div>',
        '<div class="pdp-rrp">RRP {was}</div><div class="pdp-deal">{now}</div><div>Save {off}%</div>',
        '<div class="pdp-oos">Out of stock</div>',
    )
    return (
        f'<main data-item="{i.sku}"><h1><small>{i.maker}</small> <span>{i.title}</span></h1>'
        f'<div class="buy">{price}<div class="ship">Delivery £3.95</div></div></main>'
    )


def _tile(i):
    price = i.cost('<span class="amount pdp-now">{now}</span>')
    return f'<li><a href="{i.url}"><h2>{i.title}</h2></a>{price}</li>'


PAGES = [
    Layout(
        "fact sheet",
        _sheet_page,
        "@rows<section><h3>Goes well with</h3><ul>@others</ul></section>",
        "",
        ALL,
        _tile,
    ),
    Layout("buy box", _buy_box_page, '<ul class="strip">@others</ul>@rows', "", ALL, _tile),
]
