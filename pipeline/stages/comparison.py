"""The compare stage: shops' accepted tables and people's decisions to rows and suggestions.

Each reading of the tables is recorded as a crawl of no pages, so that the gate, the history and
the sinks treat its rows as any others.
"""

import hashlib
from collections.abc import Iterator
from datetime import date

from msgspec.structs import replace

from pipeline.compare import RULES_VERSION
from pipeline.compare.grouping import Grouping, group
from pipeline.compare.ids import assign_ids
from pipeline.compare.listings import Listing, ShopReader
from pipeline.compare.money import Rates
from pipeline.compare.table import rows_of
from pipeline.compare.traits import Catalogue
from pipeline.model.clock import to_stamp
from pipeline.model.comparison import Link, Offer, Ref, decisions_file, ref_text
from pipeline.model.crawl import CrawlResult, Failure
from pipeline.model.errors import WinnowError
from pipeline.model.record import digest_of, to_json
from pipeline.model.spec import Compare, Spec
from pipeline.model.wording import count, printable
from pipeline.stages.run import decisions, lifecycle, shops
from pipeline.store.crawl import crawls
from pipeline.store.db import runs, specs
from pipeline.store.rows import accepted, products, row_sets
from pipeline.store.workspace import Workspace

MAX_OFFERS = 200_000  # a run takes about 10 MB of memory for each thousand


def compare(workspace: Workspace, spec: Spec, *, reuse: bool = True) -> None:
    """With `reuse`, names are not matched again unless a description has changed."""
    assert spec.compare
    db, artifacts = workspace.db, workspace.artifacts(spec.name)
    decided = decisions.read(workspace, spec.name)
    with db.read():
        reading = _Reading(workspace, spec.compare)
    catalogue = Catalogue(reading.offers(), spec.compare.aliases)
    known = products.ids(db, spec.name)
    grouping = group(catalogue, _links(workspace, spec, catalogue, reuse), decided, known)
    ids = assign_ids(grouping.products, known)
    rows = rows_of(catalogue, reading.listings, grouping, ids, reading.rates, reading.tell_stock)
    body = b"".join(to_json(row) + b"\n" for row in rows)
    unknown = [ref for one in decided for ref in (one.a, one.b) if ref and ref not in ids]
    warnings = (*reading.warnings(), *_conflicts(spec, grouping, unknown))
    result = CrawlResult(
        notes=(_counts(spec, grouping),), shops=tuple(reading.shops), warnings=warnings
    )
    with db.write():
        products.save_ids(db, spec.name, {r: new for r, new in ids.items() if known.get(r) != new})
        _record(workspace, spec, result, body)
    artifacts.write("suggestions.jsonl", _lines(grouping.suggestions))
    artifacts.write("rows.jsonl", body)


class _Reading:
    """The shops' tables and the rates, as they stand at one moment."""

    def __init__(self, workspace: Workspace, compare: Compare) -> None:
        self._workspace, self._compare = workspace, compare
        self._tables, db = shops.tables(workspace, compare), workspace.db
        readers = [
            ShopReader(shop, specs.get(db, baseline.spec_id).extract)
            for shop in compare.shops
            if (baseline := self._tables[shop.spec].baseline)
        ]
        self.shops = [reader.shop.name for reader in readers]
        if not readers:
            raise WinnowError("none of its shops has an accepted table yet: run their specs first")
        if (offers := sum(accepted.size(db, one.shop.spec) for one in readers)) > MAX_OFFERS:
            raise WinnowError(f"its shops have {offers:,} offers, and the limit is {MAX_OFFERS:,}")
        self.tell_stock = {reader.shop.name for reader in readers if reader.gives("availability")}
        found = [listing for reader in readers for listing in self._listings(reader)]
        used = {listing.currency for listing in found if listing.currency}
        if compare.currency is None and len(used) > 1:
            named = " and ".join(sorted(used))
            raise WinnowError(f"its shops use {named}: set compare.currency and compare.rates")
        currency = compare.currency or next(iter(used), None)
        silent = {reader.shop.name for reader in readers if not reader.gives("currency")}
        self.listings: dict[Ref, Listing] = {
            one.offer.ref: replace(one, currency=currency) if one.offer.shop in silent else one
            for one in found
        }
        quotes = (row.data for row in accepted.rows(db, compare.rates)) if compare.rates else ()
        today = date.fromisoformat(workspace.clock.stamp()[:10])
        self.rates = Rates(compare, currency, quotes, today)

    def offers(self) -> Iterator[Offer]:
        for listing in self.listings.values():
            rate = self.rates.of(listing.currency)
            price = listing.price * rate.value if listing.price and rate else None
            yield replace(listing.offer, price=price)

    def warnings(self) -> Iterator[str]:
        for shop in self._compare.shops:
            name, table = shop.name, self._tables[shop.spec]
            if table.baseline is None:
                yield f"{name} has no accepted table yet, so it is left out"
            elif table.trouble:
                day = table.baseline.observed_at[:10]
                yield f"{name} stays at its prices of {day}, as its {table.trouble}"
        for currency, reason in sorted(self.rates.lacking.items()):
            yield f"prices in {currency} are not converted: {reason}"
        unpriced = [ref for ref, one in self.listings.items() if one.price and one.currency is None]
        if unpriced and not self.rates.of(None):
            yield f"{count(len(unpriced), 'price')} with no currency, such as {_shown(unpriced[0])}"

    def _listings(self, reader: ShopReader) -> Iterator[Listing]:
        db, name = self._workspace.db, reader.shop.spec
        table, seen = self._tables[name], dict(accepted.seen_at(db, name))
        sound = {row.key for row in accepted.rows(db, name, missing=False)}
        sound -= {stale.key for stale in accepted.stale(db, name)}
        oldest = to_stamp(self._workspace.clock.now() - table.fresh_seconds)
        for row in accepted.rows(db, name):
            at = seen[row.key or ""]
            yield reader.read(row, at, table.behind or row.key not in sound or at < oldest)


def _links(workspace: Workspace, spec: Spec, catalogue: Catalogue, reuse: bool) -> list[Link]:
    assert spec.compare
    artifacts = workspace.artifacts(spec.name)
    described = [catalogue.offers[ref].description for ref in sorted(catalogue.offers)]
    inputs = digest_of(described, spec.compare.aliases, RULES_VERSION)
    earlier = list(artifacts.lines("links.jsonl", Link)) if artifacts.built("links.jsonl") else []
    if reuse and artifacts.built("links.jsonl", inputs):
        return earlier
    from pipeline.compare.matching import find_links

    links = find_links(catalogue, earlier)
    artifacts.write("links.jsonl", _lines(links), inputs)
    return links


def _record(workspace: Workspace, spec: Spec, result: CrawlResult, rows: bytes) -> None:
    """A new run, unless the last was judged on these very rows."""
    db, crawl = workspace.db, crawls.latest(workspace.db, spec.name)
    run = runs.last_of_crawl(db, spec.name, crawl.id) if crawl else None
    if run is None or row_sets.sha256_of(db, run) != hashlib.sha256(rows).hexdigest():
        for run_id, _ in runs.running(db, spec.name):
            lifecycle.fail(workspace, run_id, Failure("interrupted", "newer tables came first"))
        run = runs.update(db, lifecycle.open_run(workspace, spec, "compare").id, step=None)
        crawls.begin(db, run, digest_of(sorted(result.shops)))
    crawls.end(db, runs.get(db, run.crawl_id), (), result)


def _counts(spec: Spec, grouping: Grouping) -> str:
    shared = sum(len({shop for shop, _ in refs}) > 1 for refs in grouping.products)
    line = f"{count(len(grouping.products), 'product')}, {shared:,} of them in several shops"
    if waiting := len(grouping.suggestions):
        line += f"; {count(waiting, 'suggestion')} for `winnow matches {spec.name}`"
    return line


def _conflicts(spec: Spec, grouping: Grouping, unknown: list[Ref]) -> Iterator[str]:
    file = decisions_file(spec.name)
    if found := grouping.conflicts:
        pair = f"{_shown(found[0].a)} and {_shown(found[0].b)}"
        yield f"{count(len(found), 'conflict')} to decide, such as {pair}: {found[0].why}"
    for merge in grouping.overruled[:1]:
        pair = " and ".join(_shown(ref) for ref in (merge.a, merge.b) if ref)
        yield f"{file} merges {pair}, but also splits two offers that this would join"
    if unknown:
        offers = count(len(set(unknown)), "offer")
        yield f"{file} names {offers} that no shop has had, such as {_shown(unknown[0])}"


def _shown(ref: Ref) -> str:
    return printable(ref_text(ref), 100)


def _lines(links: list[Link]) -> bytes:
    return b"".join(to_json(link) + b"\n" for link in links)
