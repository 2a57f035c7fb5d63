"""Further lessons, from real pages whose answers were made for other benchmarks."""

import json
import re
from collections import defaultdict
from dataclasses import replace
from urllib.parse import urlsplit
from zlib import crc32

from pipeline.model.row import as_text
from pipeline.spec import parse_spec
from tests.benchmarks.learn.saved import SavedSite, sites
from tests.support.data import ROOT
from tests.support.pages import SITE

PLACES = (0.3, 0.6, 0.9)  # among a lesson's rows, of those that are made its example

_NAMES = re.compile(rb"""(\s(?:class|id)\s*=\s*)(["'])([^"'<>]*)\2""", re.I)


def other_rows(places=PLACES):
    for site in sites("lessons"):
        yield from (taught_by(site, place) for place in places)


def one_field():
    """The listings with their first field alone, as a first click in the picker gives it."""
    for site in _listings():
        case = site.case
        name = next(iter(case["example"]))
        rows = (row | {"values": {name: row["values"][name]}} for row in case["expected"])
        distinct = {(row["page"], *row["values"][name]): row for row in rows}
        kept = {key: {name: case[key][name]} for key in ("example", "types")}
        yield replace(site, case=case | kept | {"expected": list(distinct.values())})


def restyled():
    for site in _listings():
        yield replace(site, case=site.case | {"pages": with_hashed_names(site)})


def with_hashed_names(site):
    """Its pages with classes and ids that say nothing, as a style compiler writes them."""
    return [page | {"body": _NAMES.sub(_hashed, site.body(page))} for page in site.case["pages"]]


def _hashed(found):
    names = b" ".join(b"c%x" % crc32(name) for name in found[3].split())
    return found[1] + found[2] + names + found[2]


def _listings():
    return (site for site in sites("lessons") if site.case["kind"] != "detail")


def redesigns():
    """The pages after each redesign, and those before it with the old spec's rows as answers."""
    for site in sites("redesigns"):
        after = site.case | {"pages": site.case["after"]}
        yield taught_by(replace(site, case=after))
        before = SavedSite(f"{site.name} before", {"pages": site.case["before"]}, site.folder)
        yield taught_by(answered_by(site.case["spec"], before))


def histories():
    """The first snapshot of each, with the rows of its spec as answers."""
    for path in sorted((ROOT / "histories").glob("*/series.json")):
        series, first = json.loads(path.read_text("utf-8")), min(path.parent.glob("*.gz"))
        page = {"file": first.name, "url_path": "/", "type": series["content_type"]}
        site = SavedSite(path.parent.name, {"pages": [page]}, path.parent)
        yield taught_by(answered_by(series["extract"], site))


def products():
    """The price and SKU of each shop that has several pages."""
    index, shops = ROOT / "products" / "cases.jsonl", defaultdict(list)
    for case in map(json.loads, index.read_text("utf-8").splitlines() if index.exists() else ()):
        shops[urlsplit(case["url"]).netloc].append(case)
    for shop, cases in shops.items():
        types = dict.fromkeys(n for n in ("price", "sku") if n in cases[0]["expected"])
        pages = [{"file": c["file"], "url_path": f"/{c['id']}", "charset": "utf-8"} for c in cases]
        expected = [
            {"page": f"/{c['id']}", "values": {name: c["expected"][name] for name in types}}
            for c in cases
        ]
        case = {"pages": pages, "types": types, "expected": expected}
        if len(cases) > 1:
            yield taught_by(SavedSite(shop, case, index.parent), 0)


def answered_by(extract, site):
    spec = parse_spec("old", json.dumps({"fetch": {"start": SITE}, "extract": extract}))
    types = {field.name: field.type for field in spec.extract.fields if not field.source.page}
    rows = site.crawl(site.case["pages"]).extract(spec).rows
    distinct = {(r.url, *(as_text(r.data[name]) for name in types)): None for r in rows if r.valid}
    expected = [
        {
            "page": url.removeprefix(SITE),
            "values": {name: [text] * bool(text) for name, text in zip(types, texts, strict=True)},
        }
        for url, *texts in distinct
    ]
    return replace(site, case=site.case | {"types": types, "expected": expected})


def taught_by(site, place=PLACES[0]):
    """With one of its fullest rows as the example, and that row's page first."""
    rows = site.case["expected"]
    filled = [sum(map(bool, row["values"].values())) for row in rows]
    fullest = [row for row, number in zip(rows, filled, strict=True) if number == max(filled)]
    row = fullest[int(place * len(fullest))]
    example = {name: spellings[0] for name, spellings in row["values"].items() if spellings}
    pages = sorted(site.case["pages"], key=lambda page: page["url_path"] != row["page"])
    case = site.case | {"example": example, "pages": pages}
    return SavedSite(f"{site.name}, row {rows.index(row) + 1}", case, site.folder)
