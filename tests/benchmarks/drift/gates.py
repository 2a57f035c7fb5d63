"""From pages to a verdict, with the bookkeeping that the gate stage does in a workspace."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import partial
from unittest import mock

from pipeline.extract import extract_rows
from pipeline.model.crawl import Page
from pipeline.model.quality import Baseline, Candidate, Stats, Verdict
from pipeline.quality import judge, profile, verdict
from pipeline.quality.statistics import collides

TOLERANCE = 0.2
COVERAGE = 0.1
_CACHED_PAGES = 3000
_cache = {}


def extract(spec, sheets):
    """The real extractor, on each page that it has not seen lately."""
    bodies = {sheet.url: sheet.body() for sheet in sheets if sheet.url and sheet.read}
    unseen = {url: body for url, body in bodies.items() if (url, body) not in _cache}
    fresh = defaultdict(list)
    for row in _extract(spec, unseen) if unseen else ():
        if collides(row):
            return _extract(spec, bodies)
        fresh[row.url].append(row)
    rows = []
    for url, body in bodies.items():
        _cache[url, body] = _cache.pop((url, body), fresh[url])
        rows += _cache[url, body]
    for old in list(_cache)[:-_CACHED_PAGES]:
        del _cache[old]
    # Keys collide across pages, which only a pass over all of them shows.
    repeated = any(n > 1 for key, n in Counter(row.key for row in rows).items() if key)
    return _extract(spec, bodies) if repeated else rows


def _extract(spec, bodies):
    digests = {url: hashlib.sha256(body).hexdigest() for url, body in bodies.items()}
    stored = {digests[url]: body for url, body in bodies.items()}
    pages = [Page(url, 0, "ok", digests[url], "text/html; charset=utf-8") for url in bodies]
    return list(extract_rows(spec, pages, stored.__getitem__).rows)


@dataclass(frozen=True)
class Judged:
    rows: list
    stats: Stats
    verdict: Verdict
    plain: bool  # the count-and-coverage check would hold it
    before: Baseline | None
    judge_again: object

    def only_check(self):
        """The check without which this run would pass, if there is one."""
        names = {finding.check for finding in self.verdict.findings}
        if len(names) != 1:
            return None
        [name] = names
        fields = [check for check in verdict.FIELD_CHECKS if check.name != name]
        table = [[c for c in cause if c.__name__ != name] for cause in verdict.TABLE_CHECKS]
        with mock.patch.multiple(verdict, FIELD_CHECKS=fields, TABLE_CHECKS=table):
            others = {finding.check for finding in self.judge_again().findings} - names
        return None if others else name

    def accepted(self):
        """The baseline that this complete run leaves. An invalid row keeps its last values."""
        last = {row.key: row for row in self.before.rows()} if self.before else {}
        table = list(filter(None, (r if r.valid else last.get(r.key) for r in self.rows)))
        return Baseline(lambda: table, self.stats, self.verdict.memory, self.stats.rows)


def run(spec, sheets, baseline):
    rows, complete = extract(spec, sheets), all(sheet.read for sheet in sheets)
    stats = profile(spec, rows)
    read = frozenset(sheet.url for sheet in sheets if sheet.url and sheet.read)
    candidate = Candidate(lambda: rows, stats, complete, read=read)
    judging = partial(judge, spec, candidate, baseline, None)
    plain = _plain_check(spec, stats, baseline, complete)
    return Judged(rows, stats, judging(), plain, baseline, judging)


def _plain_check(spec, stats, baseline, complete):
    """The row count within 20%, and no field's coverage over ten points below the last run's."""
    if baseline is None or not stats.rows:
        return not stats.rows
    old = baseline.stats
    if complete and abs(stats.rows - old.rows) > TOLERANCE * old.rows:
        return True
    return any(
        old.fields[name].filled / old.rows - own.filled / stats.rows > COVERAGE
        for name, own in stats.fields.items()
        if name not in spec.drift.sparse
    )
