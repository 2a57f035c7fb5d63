"""Shops that move to another layout while their data moves on, and changes that nothing mends."""

from dataclasses import replace
from decimal import Decimal

from tests.benchmarks.learn import shops, tuning
from tests.benchmarks.learn.lessons import rows_of
from tests.benchmarks.repair.pairs import Pair

_LIST = """\
fetch:
  start: "@/"
  next: {next}
extract:
  rows: {rows}
  fields:
{fields}
  key: {key}
"""
# The layouts that a site starts from: its next link, its rows and its fields.
WRITTEN = {
    "classic": (
        "a[rel=next]",
        "li.product",
        {
            "sku": '"::attr(data-sku)"',
            "name": "h3",
            "brand": ".brand",
            "price": "{css: [.price ins, .price], as: money}",
        },
    ),
    "table": (
        "a[rel=next]",
        "{table: table}",
        {
            "sku": "{column: Code}",
            "name": "{column: Product}",
            "brand": "{column: Brand}",
            "price": "{column: Price, as: money}",
        },
    ),
    "css modules": (
        "'a[aria-label]'",
        ".Card_root__x7Yh2",
        {
            "sku": '"::attr(data-id)"',
            "name": ".Card_title__3kD9s",
            "brand": ".Card_brand__0pLm3",
            "price": "{css: .Price_current__9fK2x, as: money}",
        },
    ),
    "json api": (
        "next",
        "results",
        {
            "sku": "id",
            "name": "title",
            "brand": "vendor.name",
            "price": "{json: prices.current, as: money}",
        },
    ),
}
_PAGES = """\
fetch:
  start: "@/"
  next: a[rel=next]
  follow: li.product h3 a
extract:
  fields:
    sku: {label: SKU}
    name: h1
    price: {css: .product .price, as: money}
    brand: {label: Brand}
  key: sku
"""
_KNOWN = {layout.name: layout for layout in tuning.LISTS + tuning.PAGES}
_CLASSIC = _KNOWN["classic"]
BEFORE = shops.items()


def later(seed=0):
    """Two products have left and two are new. Some prices rose, fell or went."""
    stock = [item for item in shops.items(38) if item.number not in (3 + seed % 2, 20)]
    for n, item in enumerate(stock):
        if item.price and (n + seed) % 9 == 1:
            stock[n] = replace(item, price=item.price + Decimal("1.50"), was=None)
        elif (n + seed) % 11 == 4:
            stock[n] = shops.reduced(item, 15)
        elif (n + seed) % 19 == 8:
            stock[n] = replace(item, price=None, was=None)
    return stock


def list_pair(name, old, new, stock, *, mendable=True):
    following, rows, fields = WRITTEN[old]
    lines = "\n".join(f"    {field}: {fields[field]}" for field in new.fields)
    spec = _LIST.format(next=following, rows=rows, fields=lines, key=new.fields[0])
    before, after = shops.listing(_KNOWN[old], BEFORE), shops.listing(new, stock)
    return Pair(name, spec, before, after, rows_of(stock, new.fields) if mendable else None)


def page_pair(name, new, stock, *, index=_CLASSIC, mendable=True):
    before = shops.listing(_CLASSIC, BEFORE) | shops.product_pages(_KNOWN["plain page"], BEFORE)
    after = shops.listing(index, stock) | shops.product_pages(new, stock)
    return Pair(name, _PAGES, before, after, rows_of(stock, new.fields) if mendable else None)


def redesigns(layouts):
    for seed, new in enumerate(layouts.LISTS):
        starts = [old for old in WRITTEN if old != new.name]
        old = starts[seed % len(starts)]
        yield list_pair(f"{old} to {new.name}", old, new, later(seed))
    for seed, new in enumerate(layouts.PAGES):
        if new is not _KNOWN["plain page"]:
            yield page_pair(f"plain page to {new.name}", new, later(seed))
            index = layouts.LISTS[2 + seed]
            yield page_pair(f"{new.name} behind {index.name}", new, later(seed), index=index)


def edit(layout, *swaps):
    """The layout with some of its rows' markup replaced."""

    def row(item):
        markup = layout.row(item)
        for old, new in swaps:
            markup = markup.replace(old, new(item) if callable(new) else new)
        return markup

    return replace(layout, row=row)


def restyles():
    """Changes to a part of the layout."""
    sale = [shops.reduced(replace(item, was=None), 15) for item in BEFORE]
    hashed, price = _KNOWN["hashed classes"], 'class="price"'
    badged = edit(_CLASSIC, ("<h3>", "<h3>Free delivery</h3><h4>"), ("</a></h3>", "</a></h4>"))
    swapped = edit(_CLASSIC, (price, 'class="now"'), ("</h3>", '</h3><b class="price">£3.95</b>'))
    yield list_pair(
        "one class renamed", "classic", edit(_CLASSIC, (price, 'class="cost"')), later()
    )
    yield list_pair("key moved", "classic", edit(_CLASSIC, ("data-sku", "data-ref")), later())
    yield list_pair("next link restyled", "classic", replace(_CLASSIC, next=hashed.next), later())
    yield list_pair("a badge takes the name's place", "classic", badged, later())
    yield list_pair("postage takes the price's class", "classic", swapped, later())
    yield list_pair("everything 15% off", "classic", hashed, sale)
    yield list_pair("everything struck out", "table", _KNOWN["woocommerce"], sale)
    table = _KNOWN["table"]
    renamed = replace(table, frame=table.frame.replace("Price", "Our offer").replace("Code", "No."))
    yield list_pair("columns renamed", "table", renamed, later())


def losses(layouts):
    """Every other layout, with data in which the known prices are not to be found."""
    priceless = [replace(item, price=None, was=None) for item in BEFORE]
    dearer = [replace(i, price=i.price and i.price + Decimal("7.07"), was=None) for i in BEFORE]
    others = [replace(i, sku=f"Z-{900 + i.number}", name=f"Garden tool {i.number}") for i in BEFORE]
    changes = {"prices gone": priceless, "all prices new": dearer, "other products": others}
    for number, new in enumerate(layouts.LISTS[2::2]):
        change, stock = list(changes.items())[number % len(changes)]
        yield list_pair(f"{change}, {new.name}", "classic", new, stock, mendable=False)
    for new in layouts.PAGES:
        bare = replace(new, row=lambda item, row=new.row: row(replace(item, price=None)))
        yield page_pair(f"only neighbours priced, {new.name}", bare, BEFORE, mendable=False)


def traps():
    """The known values are still on the pages, in places that are not to be trusted."""
    priceless = replace(_CLASSIC, row=lambda item: _CLASSIC.row(replace(item, price=None)))
    sidebar = replace(_CLASSIC, frame="<main>Back soon.</main><aside><ul>@others</ul></aside>")
    hashed = _KNOWN["hashed classes"]
    cases = {
        "only a sidebar is left": replace(sidebar, other=hashed.row),
        "a maintenance page": replace(_CLASSIC, frame="<h1>Back soon</h1>"),
        "only a former price is left": edit(
            priceless, ("</h3>", lambda i: f"</h3>{i.cost('<del>{now}</del>')} Sign in for prices")
        ),
        "only an instalment is left": edit(
            priceless, ("</h3>", lambda i: f"</h3><b>3 x £{(i.price or 0) / 3:.2f}</b>")
        ),
        "the brand has gone": edit(
            _CLASSIC, *((f">{b}<", "><") for b in {i.maker for i in BEFORE})
        ),
    }
    for name, layout in cases.items():
        yield list_pair(name, "classic", layout, BEFORE, mendable=False)
    doubled = [replace(item, price=item.price and item.price * 100, was=None) for item in BEFORE]
    yield list_pair("prices in pence", "classic", _CLASSIC, doubled, mendable=False)
