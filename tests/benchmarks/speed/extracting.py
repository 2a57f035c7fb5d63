"""Large generated shops: extracting again, and the whole way at two sizes."""

import json
import re
from contextlib import contextmanager
from itertools import count, zip_longest

from pipeline.store.files.disk import sha256_of
from tests.benchmarks.speed import shop
from tests.benchmarks.speed.measure import require, run, side_by_side, target
from tests.benchmarks.speed.workspaces import PEERS, doit, fresh
from tests.support import nginx

LISTINGS, LISTING_ROWS = 10_000, 50
LARGE_PAGES, LARGE_ROWS = 100_000, 10
FILE_ROWS = 200_000
ROWS = "artifacts/shop/rows.jsonl"
COMPUTED = """\
    net: {expr: price / 1.2, as: money}
    worth: {expr: price * stock, as: money}
  where: price > 0
  key:"""


def after_an_edit(folder, runs, size):
    """Extracting listing pages of 50 rows again, after an edit of the spec"""
    with _crawled(folder, size) as (project, pages, site):
        edits = count()

        def edited():
            spec = shop.SPEC.format(site=site)
            project.spec("shop", f"{spec}      name: {{maxLength: {500 + next(edits)}}}\n")
            return doit(project, "run", "extract:shop")

        loop = (PEERS / "loop.py", folder / "site", pages, site, "loop.jsonl")
        sides = {
            "Winnow": edited,
            "parsel and jsonschema": lambda: run("python", *loop, cwd=folder),
        }
        ours, theirs = side_by_side(runs, sides)
    pairs = zip_longest(_rows(project.root / ROWS), _rows(folder / "loop.jsonl"))
    require(sum(one == other for one, other in pairs) == pages * LISTING_ROWS, "the rows differ")
    print(f"  {pages:,} pages, {pages * LISTING_ROWS:,} equal rows")
    target("times as fast", theirs.seconds / ours.seconds, at_least=4)


def after_a_small_change(folder, runs, size):
    """Extracting a crawl in which 1% of those pages changed"""
    with _crawled(folder, size) as (project, pages, _):
        doit(project, "run", "extract:shop")
        markups, digests = count(1), []

        def extract():
            usage = doit(project, "run", "extract:shop")
            digests.append(sha256_of(project.root / ROWS))
            return usage

        def changed():
            shop.write(folder / "site", pages, LISTING_ROWS, every=100, markup=next(markups))
            doit(project, "run", "fetch:shop", "refresh=1")
            return extract()

        def forgotten():
            doit(project, "forget", "extract:shop")
            return extract()

        some, full = side_by_side(runs, {"1% changed": changed, "every page": forgotten})
    require(digests[::2] == digests[1::2] and len(set(digests)) == runs, "the rows differ")
    print(f"  {pages:,} pages, and the same rows.jsonl to the byte")
    target("time, of a full extraction's", some.seconds / full.seconds, at_most=0.2)


def at_scale(folder, runs, size):
    """Pages of 10 rows, with computed columns, from a crawl to a CSV file; and a tenth as many"""
    large = round(LARGE_PAGES * size)
    with nginx.serving(folder, folder) as host:

        def side(pages):
            shop.write(folder / str(pages), pages, LARGE_ROWS)
            return lambda: whole_way(pages)

        def whole_way(pages):
            spec = shop.SPEC.format(site=f"http://{host}/{pages}").replace("  key:", COMPUTED)
            project = fresh(folder / f"winnow-{pages}", shop=spec)
            usage = doit(project)
            with (project.root / "out/shop.csv").open("rb") as lines:
                require(sum(1 for _ in lines) == 1 + pages * LARGE_ROWS, "rows are missing")
            return usage

        sides = {f"{pages:,} pages": side(pages) for pages in (large // 10, large)}
        tenth, whole = side_by_side(runs, sides)
    target("time, of the tenth's", whole.seconds / tenth.seconds, at_most=11)
    target("memory in MB", whole.megabytes, at_most=300)


PRICE_LIST = """
fetch: {{start: "http://{host}/prices.csv"}}
extract:
  rows: {{table: true}}
  locale: hr_HR
  fields:
    name: {{column: naziv}}
    code: {{column: šifra}}
    brand: {{column: marka}}
    amount: {{column: količina, as: number}}
    unit: {{column: jedinica}}
    price: {{column: MPC, as: money}}
    unit_price: {{column: po jedinici, as: money}}
    sale_price: {{column: akcija, as: money}}
    lowest: {{column: najniža, as: money}}
    anchor: {{column: sidrena, as: money}}
    barcode: {{column: barkod}}
    category: {{column: kategorija}}
  key: code
drift: {{sparse: [sale_price, lowest]}}
"""


def a_price_list(folder, runs, size):
    """A CSV file of 12 columns to a CSV sink, and again after 1% of its prices changed"""
    rows = round(FILE_ROWS * size)

    def publish(markup):
        with (folder / "prices.csv").open("w", encoding="cp1250") as file:
            file.write(";".join(re.findall(r"column: ([^,}]+)", PRICE_LIST)) + "\n")
            for n in range(rows):
                price = f"{n % 97 + 1 + markup * (n % 100 == 0)},{n % 89 + 10}"
                file.write(
                    f"ČOKOLADA S LJEŠNJACIMA {n * 7919 % 10**6} {n % 900} g;{n:08};Marka {n % 800};"
                    f"0,{n % 900 + 100}0;kg;{price};{price};;;{price};{385 * 10**10 + n};"
                    f"Kategorija {n % 6}\n"
                )

    def day(markup):
        publish(markup)
        if not markup:
            fresh(folder / "winnow", shop=PRICE_LIST.format(host=host))
        usage = run("doit", "run", "spec:shop", "refresh=1", cwd=folder / "winnow")
        with (folder / "winnow/out/shop.csv").open("rb") as lines:
            require(sum(1 for _ in lines) == 1 + rows, "rows are missing")
        return usage

    with nginx.serving(folder, folder) as host:
        days = side_by_side(runs, {"first day": lambda: day(0), "next day": lambda: day(1)})
    target("memory in MB", max(usage.megabytes for usage in days), at_most=300)


@contextmanager
def _crawled(folder, size):
    pages = round(LISTINGS * size)
    with nginx.serving(shop.write(folder / "site", pages, LISTING_ROWS), folder) as host:
        site = f"http://{host}"
        project = fresh(folder / "winnow", shop=shop.SPEC.format(site=site))
        doit(project, "run", "fetch:shop")
        yield project, pages, site


def _rows(path):
    with path.open("rb") as lines:
        for row in map(json.loads, lines):
            yield row["data"], row["valid"]
