"""The seeded runs. Each is named by its site, size, history and kind, and can be run alone."""

import math
from dataclasses import dataclass
from random import Random

from tests.benchmarks.drift import gates
from tests.benchmarks.drift.faults import CREEPING, FAULTS, lost_pagination
from tests.benchmarks.drift.site import Sheet
from tests.benchmarks.drift.sound import SOUND, Day, ordinary

SIZES = (1, 3, 8, 30, 150, 1000, 5000)
HISTORIES = (1, 4, 12)
PARTS = (0.1, 0.5)  # the range of the share of pages that a partial fault hits
CREEP, CREEP_DAYS = 0.02, 15
_TRIES = 5


@dataclass(frozen=True)
class Trial:
    site: str
    size: int
    history: int
    kind: str
    broken: bool
    reach: str
    rows_hit: int
    ours: bool
    plain: bool
    message: str
    only_check: str | None


@dataclass(frozen=True)
class Past:
    day: Day
    baseline: object
    earlier: object  # the baseline before that
    runs: int
    size: int


def pasts(site, size, seed):
    """One site's first days. A false alarm among them is approved, as its owner would."""
    chance = Random(f"{seed} {site.name} {size}")
    items = site.items(size + size // 2 + 5, chance)
    day = Day(site, tuple(items[:size]), tuple(items[size:]), pace=chance.choice((0.02, 0.1, 0.3)))
    baseline = None
    for runs in range(1, max(HISTORIES) + 1):
        earlier, baseline = baseline, gates.run(site.spec, day.sheets(), baseline).accepted()
        if runs in HISTORIES:
            yield Past(day, baseline, earlier, runs, size)
        day = ordinary(day, chance)


def trials(site, size, seed):
    """Every kind that fits the site. Large tables take turns, one history a kind."""
    for turn, past in enumerate(pasts(site, size, seed)):
        kinds = [*SOUND.items(), *SOUND.items(), *FAULTS.items()]
        for number, (name, kind) in enumerate(kinds):
            fits = size >= kind.least and (kind.needs is None or kind.needs in site.slots)
            if not fits or (size >= 1000 and (number + size) % len(HISTORIES) != turn):
                continue
            chance = Random(f"{seed} {site.name} {size} {past.runs} {number}")
            if name in SOUND:
                yield _sound(past, name, chance)
            elif name == "slow decay":
                yield _decay(past, chance)
            else:
                yield from filter(None, (_broken(past, name, w, chance) for w in (True, False)))


def _trial(past, kind, judged, reach="", rows_hit=0, plain=None):
    findings = judged.verdict.findings
    return Trial(
        past.day.site.name,
        past.size,
        past.runs,
        kind,
        kind in FAULTS,
        reach,
        rows_hit,
        bool(findings),
        judged.plain if plain is None else plain,
        " ".join(f"[{finding.check}] {finding.message}" for finding in findings),
        judged.only_check(),
    )


def _sound(past, name, chance):
    change, day, baseline, spec = SOUND[name], past.day, past.baseline, past.day.site.spec
    if change.after:
        day = change.after(day, chance)
        baseline = gates.run(spec, day.sheets(), past.earlier).accepted()
    day = ordinary(day, chance)
    sheets = (change.of_items(day, chance) if change.of_items else day).sheets()
    if change.of_pages:
        change.of_pages(sheets, chance)
    return _trial(past, name, gates.run(spec, sheets, None if name == "first run" else baseline))


def _broken(past, name, whole, chance):
    """An ordinary day plus the fault. None if the fault cannot alter this site's rows."""
    day, strike = ordinary(past.day, chance), FAULTS[name].strike
    site = day.site
    if len(day.sheets()) == 1 and (not whole or strike is lost_pagination):
        return None
    right = _data(gates.extract(site.spec, day.sheets()))
    for _ in range(_TRIES):
        sheets = day.sheets()
        some = math.ceil(len(sheets) * chance.uniform(*PARTS))
        if strike is lost_pagination:
            hit = sheets[1:] if whole else sheets[-some:]
        else:
            hit = sheets if whole else chance.sample(sheets, min(some, len(sheets) - 1))
        strike(site, hit, chance)
        judged = gates.run(site.spec, sheets, past.baseline)
        if wrong := len(right - _data(judged.rows)):
            return _trial(past, name, judged, "all pages" if whole else "10-50% of pages", wrong)
    return None


def _data(rows):
    return {(row.valid, *row.data.values()) for row in rows}


def _creeping(day, chance):
    """A fault and its seed. One that the extractor reads through breaks nothing, and is redrawn."""
    site = day.site
    right = _data(gates.extract(site.spec, day.sheets()[:3]))
    while True:
        strike = chance.choice(CREEPING if "price" in site.slots else CREEPING[:-2])
        seed, sheets = chance.random(), day.sheets()[:3]
        strike(site, sheets, Random(seed))
        if _data(gates.extract(site.spec, sheets)) != right:
            return strike, seed


def _decay(past, chance):
    """A fault reaches 2% more of the items each day. It must be caught by the time it has 30%."""
    day, baseline, site = past.day, past.baseline, past.day.site
    strike, seed = _creeping(day, chance)
    plain = False
    order = [item.facts["id"] for item in chance.sample(day.items, len(day.items))]
    for days in range(1, CREEP_DAYS + 1):
        day = ordinary(day, chance)
        sheets, sick = day.sheets(), set(order[: round(days * CREEP * len(order))])
        cards = [card for sheet in sheets for card in sheet.cards if card.item.facts["id"] in sick]
        for card in cards:
            strike(site, [Sheet("", [card])], Random(seed))
        judged = gates.run(site.spec, sheets, baseline)
        plain |= judged.plain
        if judged.verdict.findings:
            break
        baseline = judged.accepted()
    return _trial(past, "slow decay", judged, "2% more a day", len(cards), plain)
