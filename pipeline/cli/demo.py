"""`winnow shop` serves the bundled shop, and `winnow demo` runs the real task graph on it."""

import csv
import hashlib
import os
import shlex
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

import click
from msgspec.structs import replace

from pipeline import compare
from pipeline.cli import shop
from pipeline.cli.context import echo_table
from pipeline.commands import setup
from pipeline.model.errors import WinnowError
from pipeline.model.settings import Settings

SPEC = """\
# yaml-language-server: $schema=spec.schema.json
permission: {{checked: 2026-12-25, note: The shop that comes with Winnow.}}
fetch:
  start: {url}
  next: a[rel=next]
  follow: li.product h3 a
  rate: 50  # requests a second; a real site gets 1 by default
extract:
  rows: li.product
  fields:
    sku: "::attr(data-sku)"
    name: h3
    price: {{css: .price, as: money}}
    stock: {{css: .stock, re: '\\d+', as: integer}}
  detail:
    fields:
      description: {description}
  key: sku
  schema:
    required: [sku, name, price]
deliver:
  - {{to: out/shop.csv}}
  - {{to: out/history.db, mode: append}}
  # For mail or chat, write an Apprise URL in place of the file.
  - {{to: out/price-drops.csv, when: price < old.price * 0.9}}
"""
RIVAL_SPEC = """\
# yaml-language-server: $schema=spec.schema.json
fetch: {{start: "{url}", rate: 50}}
extract:
  rows: {{table: true}}
  fields:
    number: {{column: No.}}
    article: {{column: Article}}
    price: {{column: Price, as: money}}
  key: number
"""
COMPARISON_SPEC = """\
# yaml-language-server: $schema=spec.schema.json
compare:
  shops:
    shop: {availability: stock, currency: {const: GBP}}
    rival: {name: article, currency: {const: EUR}}
  currency: GBP
  rates: {fixed: {EUR: 0.85}}  # or {spec: ecb}, for the day's rate
deliver: out/kitchen.csv
"""
_LOOSE = "main p  # the shop's own words"
_DOIT = ("doit", "run", "spec:shop")


class _Shop(ThreadingHTTPServer):
    def __init__(self, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.products = shop.catalogue(24)
        self.pages = shop.pages(self.products)
        self.answers: Counter[int] = Counter()

    def cut_price(self, product: shop.DemoProduct) -> None:
        cheaper = replace(product, price=round(product.price * 3 / 4, 2))
        self.products = [cheaper if each == product else each for each in self.products]

    def add_banner(self) -> None:
        first, *others = self.products
        self.pages = shop.pages([replace(first, price=first.price + 2), *others], banner=True)


class _Handler(BaseHTTPRequestHandler):
    server: _Shop

    def do_GET(self) -> None:
        is_rules = self.path == "/robots.txt"
        text = shop.ROBOTS if is_rules else self.server.pages.get(self.path)
        body = (text or "Not found").replace("</head>", f"{shop.STYLE}</head>").encode()
        etag = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
        status = 404 if text is None else 304 if self.headers["If-None-Match"] == etag else 200
        self.server.answers[status] += 1
        self.send_response(status)
        self.send_header("ETag", etag)
        self.send_header("Content-Type", f"text/{'plain' if is_rules else 'html'}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(b"" if status == 304 else body)

    def log_message(self, format: str, *args: object) -> None:
        """The tour tells what the shop saw."""


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8700, show_default=True, help="On 127.0.0.1."
)
@click.option("--banner", is_flag=True, help="Add a cookie banner, and raise one price.")
def serve_shop(port: int, banner: bool) -> None:
    """Serve the bundled shop to this machine, to practise on."""
    with _Shop(port) as server, suppress(KeyboardInterrupt):
        if banner:
            server.add_banner()
        click.echo(f"The shop is open at http://127.0.0.1:{server.server_port}/ until Ctrl-C.")
        server.serve_forever()


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
def demo(folder: Path | None) -> None:
    """Run a short tour on a bundled shop, and leave its workspace in DIR to explore."""
    names = (Path("winnow-demo" + (f"-{n}" if n > 1 else "")) for n in count(1))
    folder = folder or next(name for name in names if not name.exists())
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise WinnowError(f"{folder} is not empty: name a new folder")
    setup.init(folder)
    with _serving() as server:
        url = f"http://127.0.0.1:{server.server_port}/"
        spec = SPEC.format(url=url, description=_LOOSE)
        (folder / "specs" / "shop.yaml").write_text(spec, "utf-8")
        click.echo(f"A shop of {len(server.products)} products is open at {url}")
        click.echo(f"Its spec is {folder / 'specs' / 'shop.yaml'}")
        _tour(folder, server)
    click.secho("\nThe shop has closed, and the workspace is yours to explore.", bold=True)
    click.echo(f"  The table:  {folder / 'out' / 'shop.csv'}")
    click.echo(f"  Its history:  {folder / 'out' / 'history.db'}")
    click.echo(f"  The pages:  winnow -C {shlex.quote(str(folder))} serve")
    report = folder.resolve() / "artifacts" / "shop" / "runs" / "3" / "report.html"
    click.echo(f"  The report of the quarantine:  {report.as_uri()}")


def _tour(folder: Path, server: _Shop) -> None:
    def step(title: str, *commands: tuple[str, ...], status: int = 0) -> None:
        click.secho(f"\n{title}", bold=True)
        server.answers.clear()
        for command in commands:
            _run(folder, command, status)
        seen = ", ".join(f"{n} with {code}" for code, n in sorted(server.answers.items()))
        click.secho(f"The shop answered {seen or 'no request'}.", fg="cyan")

    step("1. The first crawl delivers a table, and starts a history.", _DOIT)
    step("2. A repeat costs only 304s, and delivers nothing twice.", (*_DOIT, "refresh=1"))
    server.cut_price(server.products[1])
    server.add_banner()
    step(
        "3. The shop changes two prices, and adds a cookie banner that a selector picks up.",
        (*_DOIT, "refresh=1"),
        status=1,
    )
    step(
        "4. A repair finds the selector from the known values, and the stored pages deliver.",
        ("winnow", "repair", "shop", "--apply"),
        _DOIT,
    )
    click.secho("\n5. One price fell by over 10%, so the accepted run raised an alert.", bold=True)
    click.echo("$ cat out/price-drops.csv")
    click.echo((folder / "out" / "price-drops.csv").read_text("utf-8"), nl=False)
    if not compare.is_installed():
        click.secho(f"\n6. To see two shops compared as well: {compare.INSTALL}", bold=True)
        return
    server.pages["/rival"] = shop.rival_page(server.products)
    rival = RIVAL_SPEC.format(url=f"http://127.0.0.1:{server.server_port}/rival")
    (folder / "specs" / "rival.yaml").write_text(rival, "utf-8")
    (folder / "specs" / "kitchen.yaml").write_text(COMPARISON_SPEC, "utf-8")
    step(
        "6. A rival has its own names and currency. A comparison finds the same products in both.",
        ("doit", "run", "spec:kitchen"),
    )
    _show_cheapest(folder / "out" / "kitchen.csv")


def _show_cheapest(table: Path) -> None:
    with table.open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["matched_by"]]
    lines = [
        (ours["product"], theirs["shop_name"], ours["converted"], theirs["converted"], best)
        for ours, theirs in zip(rows[::2], rows[1::2], strict=True)
        for best in ["shop" if ours["cheapest"] == "true" else "rival"]
    ]
    echo_table(("product", "at the rival", "shop, GBP", "rival, GBP", "cheapest"), lines)


def _run(folder: Path, command: tuple[str, ...], expected: int) -> None:
    click.echo(f"$ {' '.join(command)}")
    module = "doit" if command[0] == "doit" else "pipeline.cli"
    # The user's own settings must neither steer the tour nor receive its alerts.
    settings = {name.upper() for name in Settings.__struct_fields__}
    environment = {name: value for name, value in os.environ.items() if name not in settings}
    sys.stdout.flush()
    status = subprocess.call(
        [sys.executable, "-m", module, *command[1:]],
        cwd=folder,
        env=environment,
        stderr=subprocess.STDOUT,
    )
    if status != expected:
        raise WinnowError(f"`{' '.join(command)}` ended with status {status}, not {expected}")


@contextmanager
def _serving() -> Iterator[_Shop]:
    with _Shop() as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
