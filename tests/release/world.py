"""The site, the specs and the days that the fixtures were made from, and readers for the sinks."""

import errno
import json
import tarfile
import threading
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import openpyxl

from tests.support.project import Project
from tests.support.site import Reply, Site, _Handler, _Server

FIXTURES = Path(__file__).parent / "fixtures"

# The address is part of the stored data. The port is below those that the kernel hands out.
ADDRESS = ("127.83.41.7", 28417)
HOST = "{}:{}".format(*ADDRESS)
LAST_DAY = 4

SINKS = {
    "prices": "{to: out/prices.csv}",
    "archive": "{to: out/archive.jsonl, mode: append}",
    "moves": "{to: out/moves.csv, mode: changes}",
    "stock": "{to: out/shop.db}",
    "events": "{to: out/shop.db, mode: changes}",
    "sheet": "{to: out/sheet.xlsx}",
    "hook": f"{{to: 'http://{HOST}/hook', secret: '${{HOOK_KEY}}'}}",
    "outlet": "{to: out/outlet.csv}",
}
HELD = "outlet"
REASON = "Prices are in pence now"

# The tables and views of docs/runs.md.
TABLES = {
    "sites": "host, robots_fetched_at, robots_body_sha256, robots_status, rate_per_second, "
    "user_agent",
    "specs": "id, name, version, url_pattern, selectors_json, schema_json, created_at, text",
    "runs": "id, spec_id, spec, started_at, finished_at, observed_at, state, cause, reason, "
    "pages_fetched, pages_from_cache, rows_extracted, quarantined, truncated, complete",
    "fetches": "id, run_id, url, requested_at, status, etag, last_modified, bytes, "
    "snapshot_sha256, from_cache, robots_decision",
    "rows": "id, run_id, row_key, data_json, snapshot_sha256, valid, errors_json, url",
    "deliveries": "run_id, sink, row_key, delivered_at",
}

_COLOURS = ("Blue", "Sage", "Ochre", "Slate", "Ivory", "Rust", "Crème")
_WARES = ("mug", "bowl", "jug", "teapot", "plate", "tray")
_PER_PAGE = 15


def spec_text(name):
    return f"""\
schedule: daily
fetch:
  start: http://{HOST}/{"outlet" if name == HELD else "shop"}/1
  next: a[rel=next]
extract:
  rows: li.product
  fields:
    sku: "::attr(data-sku)"
    name: h3
    price: {{css: .price, as: money}}
  key: sku
deliver: {SINKS[name]}
"""


def shop(day):
    """Each product's name and price by key. The day after the last differs in one price."""
    products = _catalogue(40)
    if day >= 2:
        products["K-101"]["price"] = "£19.50"
        products["K-140"] = {"name": "Copper ladle", "price": "£12.00"}
    if day >= 3:
        del products["K-102"]
    if day >= 4:
        products["K-101"]["price"] = "£18.25"
        products["K-103"]["price"] = "Call us"
    if day > LAST_DAY:
        products["K-120"]["price"] = "£31.75"
    return products


def outlet(day):
    """Its prices turn to pence on day 2, and a banner takes the names from day 4."""
    products = _catalogue(12)
    for product in products.values():
        if day >= 2:
            product["price"] = product["price"].replace(".", "")
        if day >= 4:
            product["name"] = "We use cookies to improve your experience."
    return products


def _catalogue(size):
    return {
        f"K-{100 + n}": {
            "name": f"{_COLOURS[n % 7]} {_WARES[n % 6]}",
            "price": f"£{10 + n * 7 % 23}.{n * 35 % 100:02}",
        }
        for n in range(size)
    }


class FixedSite(Site):
    """The site at its stored address. Only one process can listen there, so the others wait."""

    def __init__(self):
        self.routes = {"/robots.txt": Reply("User-agent: *\nDisallow: /cart\n", type="text/plain")}
        self.routes["/hook"] = Reply("ok", etag=False)
        self.hits = []
        self.host = HOST
        self._server = _listen()
        self._server.site = self
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def show(self, day):
        for section, products in (("shop", shop(day)), ("outlet", outlet(day))):
            cards = [
                f'<li class="product" data-sku="{sku}"><h3>{product["name"]}</h3>'
                f'<span class="price">{product["price"]}</span></li>'
                for sku, product in products.items()
            ]
            for number, first in enumerate(range(0, len(cards), _PER_PAGE), start=1):
                end = first + _PER_PAGE
                link = f'<a rel="next" href="{number + 1}">Next</a>' if end < len(cards) else ""
                items = "\n".join(cards[first:end])
                self[f"/{section}/{number}"] = f"<!doctype html><ul>{items}</ul>{link}"

    @property
    def events(self):
        posts = (json.loads(hit.body) for hit in self.hits if hit.path == "/hook")
        return [event for post in posts for event in post["events"]]


def _listen():
    deadline = time.monotonic() + 150
    while True:
        try:
            return _Server(ADDRESS, _Handler)
        except OSError as error:
            if error.errno != errno.EADDRINUSE or time.monotonic() > deadline:
                raise
        time.sleep(0.05)


def set_clock(project, day, hour):
    moment = datetime(2025, 3, 3, tzinfo=UTC) + timedelta(days=day - 1, hours=hour)
    project.env["TZ"] = "UTC"
    project.shift = moment.timestamp() - time.time()


def unpack(name, folder, *only):
    with tarfile.open(FIXTURES / name) as archive:
        members = [each for each in archive if not only or each.name.split("/")[0] in only]
        archive.extractall(folder, members, filter="data")


def unpacked(root):
    """The release's workspace, with its own `dodo.py` and `.env`, later on its last day."""
    project = Project(root)
    unpack("workspace.tar.xz", root)
    set_clock(project, LAST_DAY, 12)
    return project


def sinks(project):
    """What each file and table holds, by spec."""
    with closing(openpyxl.load_workbook(project.root / "out/sheet.xlsx")) as workbook:
        header, *lines = workbook["sheet"].values
    return {
        "prices": project.csv("out/prices.csv"),
        "archive": project.jsonl("out/archive.jsonl"),
        "moves": project.csv("out/moves.csv"),
        "stock": project.sql("SELECT * FROM stock ORDER BY sku", database="out/shop.db"),
        "events": project.sql("SELECT * FROM events ORDER BY rowid", database="out/shop.db"),
        "sheet": [dict(zip(header, line, strict=True)) for line in lines],
        "outlet": project.csv("out/outlet.csv"),
    }


def tables(project):
    """The documented columns of each documented table, in an order that storage does not set."""
    return {
        table: sorted(project.sql(f'SELECT {columns} FROM "{table}"'), key=repr)
        for table, columns in TABLES.items()
    }


def answer(project, *argv):
    return json.loads(project.winnow(*argv, "--json").out)
