"""`extract.auto: product` on real shops' pages: `python -m tests.benchmarks.auto`.

`--misses` lists the wrong and missing answers of the tuning sites, and never of the held-out ones.
"""

import gzip
import hashlib
import sys
import time
from collections import Counter
from decimal import Decimal
from urllib.parse import urlsplit

from pipeline.parse.document import read_document
from tests.extract.auto.layouts import hash_names, layouts, read, tally
from tests.support.data import ROOT, cases

FIELDS = ("price", "sku", "availability")
VIEWS = (
    "whole page",
    "no structured data",
    "no scripts either",
    "no structured data, names hashed",
)
ITEM_ATTRIBUTES = ("itemscope", "itemtype", "itemprop", "itemid", "typeof", "property", "content")


def load(folder, case, url):
    body = gzip.decompress((ROOT / folder / case["file"]).read_bytes())
    return read_document(body, "text/html; charset=utf-8", url)


def strip(document, view):
    """Takes out JSON-LD, microdata, RDFa and meta tags, then every script or every name."""
    if view == VIEWS[0]:
        return document
    for element in document.root.iter("*"):
        if element.tag == "script" and (view == VIEWS[2] or "ld+json" in element.get("type", "")):
            element.text = None
        for name in ITEM_ATTRIBUTES:
            element.attrib.pop(name, None)
    return hash_names(document) if view == VIEWS[3] else document


def shop(case):
    """A shop's name, which is the same under each of its country domains."""
    labels = urlsplit(case["url"]).hostname.split(".")[:-1]
    return labels[-2] if labels[-1] in ("co", "com") else labels[-1]


def tuning_shops(pages):
    """The shops of every second host, in the order of the hosts' hashes."""
    hosts = {urlsplit(case["url"]).hostname: shop(case) for case in pages}
    ordered = sorted(hosts, key=lambda host: hashlib.sha256(host.encode()).hexdigest())
    return {hosts[host] for host in ordered[::2]}


def f1(counts):
    return 2 * counts["tp"] / (2 * counts["tp"] + counts["fp"] + counts["fn"])


def score(view, misses=False):
    """Counts by half and field."""
    pages = cases("products")
    tuning = tuning_shops(pages)
    totals = {
        half: {field: Counter() for field in FIELDS} for half in ("tuning", "held out", "all")
    }
    for case in pages:
        row = read(strip(load("products", case, case["url"]), view))
        half = "tuning" if shop(case) in tuning else "held out"
        for field in FIELDS:
            expected = case["expected"].get(field, [])
            counts = tally(field, row.get(field), expected)
            totals[half][field] += counts
            totals["all"][field] += counts
            if misses and half == "tuning" and (counts["fp"] or counts["fn"]):
                print(f"  {case['file']} {shop(case)} {field}: {row.get(field)}, not {expected}")
    return totals


def score_layouts(hashed):
    totals = {"price": Counter(), "sku": Counter()}
    for case, document in layouts():
        row = read(hash_names(document) if hashed else document)
        for field, expected in case["expected"].items():
            totals[field] += tally(field, row.get(field), expected)
    return totals


def book_is_right(case):
    expected = case["expected"]
    row = read(load("books", case, expected["url"]))
    return [row.get(name) for name in ("name", "price", "currency", "availability", "url")] == [
        " ".join(expected["title"].split()),
        Decimal(expected["price"]),
        expected["currency"],
        "InStock" if expected["availability"] == "In stock" else "OutOfStock",
        expected["url"],
    ]


def main():
    for view in VIEWS:
        started = time.process_time()
        totals = score(view, "--misses" in sys.argv)
        print(f"{view}: {(time.process_time() - started) / len(cases('products')):.3f} s a page")
        for half, counts in totals.items():
            print(f"  {half:9}", *(f"{field} {f1(counts[field]):.3f}" for field in FIELDS))
    for hashed in (False, True):
        scores = (f"{field} {f1(counts):.3f}" for field, counts in score_layouts(hashed).items())
        print("model-written pages, names hashed:" if hashed else "model-written pages:", *scores)
    books = cases("books")
    print(f"books: {sum(map(book_is_right, books))} of {len(books)}")


if __name__ == "__main__":
    main()
