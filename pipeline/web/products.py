"""The pages of a comparison: products by shop, one product, and the queue of suggestions."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from importlib.resources import files
from itertools import islice
from typing import Any

from flask import Blueprint, Response, abort, redirect, request
from flask.typing import ResponseReturnValue

from pipeline.commands import matches
from pipeline.model.clock import from_stamp
from pipeline.model.comparison import ref_text
from pipeline.model.errors import NotFoundError, WinnowError
from pipeline.model.row import Data, as_text
from pipeline.report import paths
from pipeline.report.charts import DataPoint
from pipeline.report.formats import moment
from pipeline.report.live_views import Paged, page_count
from pipeline.report.product_views import PricesView, ProductsView, ProductView, QueueView, marked
from pipeline.report.render import content_policy
from pipeline.store.crawl import crawls
from pipeline.store.rows import products
from pipeline.web import rows_page
from pipeline.web.context import page, page_number, workspace

PRODUCTS_A_PAGE = 100
PAIRS_SHOWN = 6  # the one to decide, and those that come next
_ORDERS: dict[str, Callable[[ProductView], Any]] = {
    "saving": lambda product: -(product.saving if product.saving is not None else -1),
    "share": lambda product: -(product.share if product.share is not None else -1),
    "name": lambda product: as_text(product.rows[0]["product"]).casefold(),
}

blueprint = Blueprint("products", __name__)


@blueprint.get("/specs/<name>/products")
def by_shop(name: str) -> str:
    db, compare = workspace().db, matches.comparison(workspace(), name)
    query, order = request.args.get("q", "").strip(), request.args.get("sort", "")
    order, every = order if order in _ORDERS else "saving", bool(request.args.get("all"))
    words = rows_page.words_of(query)
    grouped = defaultdict(list)
    for row in products.undated_rows(db, name, lone=every):
        grouped[row["product_id"]].append(row)
    chosen = (rows for rows in grouped.values() if _has(rows, words))
    found = sorted(map(ProductView.of, chosen), key=_ORDERS[order])
    number = min(page_number(), page_count(len(found), PRODUCTS_A_PAGE))
    listed = tuple(found[(number - 1) * PRODUCTS_A_PAGE : number * PRODUCTS_A_PAGE])
    crawl, waiting = crawls.latest(db, name), 0
    with suppress(NotFoundError):
        waiting = len(matches.waiting(workspace(), name))
    view = ProductsView(
        name,
        [shop.name for shop in compare.shops],
        compare.currency or _currency([rows[0] for rows in grouped.values()]),
        crawl.result.warnings if crawl and crawl.result else (),
        waiting,
        Paged(listed, len(found), number, PRODUCTS_A_PAGE),
    )
    limit = rows_page.MAX_QUERY_CHARACTERS
    return page("products.html", view=view, query=query, order=order, every=every, limit=limit)


@blueprint.get("/specs/<name>/products/<product_id>")
def one_product(name: str, product_id: str) -> ResponseReturnValue:
    compare = matches.comparison(workspace(), name)
    rows = matches.product(workspace(), name, product_id)
    if all(row["product_id"] != product_id for row in rows):
        return redirect(paths.product(name, rows[0]["product_id"]))
    shops = [row["shop"] for row in rows]
    prices = {
        row["shop"] + f" {row['shop_key']}" * (shops.count(row["shop"]) > 1): points
        for row in rows
        if (points := _prices(name, row))
    }
    specs = {shop.name: shop.spec for shop in compare.shops}
    currency = compare.currency or _currency(rows)
    view = PricesView(name, specs, currency, ProductView.of(rows), prices)
    return page("product.html", view=view)


@blueprint.get("/specs/<name>/matches")
def queue(name: str) -> Response:
    opened = workspace()
    links = matches.waiting(opened, name)
    skipped = min(max(request.args.get("skip", 0, type=int), 0), len(links))
    described = (
        (link, one, other)
        for link in links[skipped:]
        if (one := matches.row_of(opened, name, link.a))
        and (other := matches.row_of(opened, name, link.b))
    )
    view = QueueView(name, len(links), skipped, list(islice(described, PAIRS_SHOWN)))
    body = page("matches.html", view=view, last=request.args, ref_text=ref_text, marked=marked)
    policy = f"{content_policy()}; script-src 'self'; frame-ancestors 'none'"
    return Response(body, headers={"Content-Security-Policy": policy})


@blueprint.post("/specs/<name>/matches")
def decide(name: str) -> ResponseReturnValue:
    form = request.form
    action, one, other = form["decision"], form["offer"], form["other"]
    if action not in ("merge", "split"):
        abort(HTTPStatus.BAD_REQUEST, "A decision is merge or split.")
    try:
        record = matches.merge if action == "merge" else matches.split
        record(workspace(), name, one, other, form.get("reason") or "decided in the queue")
    except WinnowError as error:
        refused = page("error.html", title="Nothing was recorded", message=str(error), run=None)
        return refused, HTTPStatus.CONFLICT
    following = paths.matches(name, skip=form.get("skip"), did=action, offer=one, other=other)
    return redirect(following, HTTPStatus.SEE_OTHER)


@blueprint.get("/keys.js")
def script() -> Response:
    text = files("pipeline.web").joinpath("keys.js").read_text("utf-8")
    return Response(text, mimetype="text/javascript")


def _has(rows: list[Data], words: list[str]) -> bool:
    columns = ("shop_name", "brand", "size", "shop_key", "product_id")
    text = " ".join(as_text(row[c]) for row in rows for c in columns) if words else ""
    text = rows_page.folded(text)
    return all(word in text for word in words)


def _currency(rows: list[Data]) -> str:
    return next((row["currency"] for row in rows if row["currency"]), "")


def _prices(name: str, row: Data) -> list[DataPoint]:
    """The first and the last sighting of each price."""
    key = products.row_key((row["shop"], row["shop_key"]))
    rows = products.sightings(workspace().db, name, key)
    seen = {one["seen_at"]: one["converted"] for one in rows if one["converted"]}
    prices = [None, *seen.values(), None]
    return [
        DataPoint(from_stamp(at), float(price), f"{row['shop']}: {price} on {moment(at)}")
        for place, (at, price) in enumerate(seen.items())
        if not prices[place] == price == prices[place + 2]
    ]
