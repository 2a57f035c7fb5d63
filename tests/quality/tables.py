"""Tables made of plain dicts, and a gate that keeps its own baseline."""

from collections import Counter
from decimal import Decimal
from random import Random

from msgspec.structs import replace

from pipeline.model.quality import Baseline, Candidate, Stats, Verdict
from pipeline.model.record import digest_of, from_json, to_json
from pipeline.model.row import KEY_CONFLICT, FieldError, Row, key_of
from pipeline.model.spec import Deliver, Drift, Extract, Fetch, Field, Source, Spec
from pipeline.quality import judge, profile

BANNER = "We use cookies to improve your experience."
PENDING = object()
_TYPES = {bool: "boolean", int: "integer", Decimal: "number"}
_WORDS = (
    "Amber Birch Cobalt Dusk Ember Fjord Garnet Heather",
    "café-au-lait earthenware hand-thrown speckled glazed ribbed",
    "mug teapot saucer pitcher tureen platter colander",
)


class Bad(str):
    """A text that its field's type refuses."""


def shop(size, seed=0):
    chance = Random(seed)
    return [
        {
            "sku": f"K-{100 + n}",
            "name": " ".join(chance.choice(words.split()) for words in _WORDS) + f" no. {n}",
            "brand": ("Alder & Co", "Borgo", "Cumbria Works", "Delft Blue", "Eskil")[n % 5],
            "price": Decimal(chance.randrange(1501, 9000, 2)).scaleb(-2),
            "weight": Decimal(chance.randrange(200, 2000)).scaleb(-3),
            "stock": chance.randrange(40),
            "availability": "Out of stock" if n % 5 == 4 else "In stock",
            "currency": "GBP",
        }
        for n in range(size)
    ]


def serial(size):
    """The kind of table that people make up to try a sink."""
    return [{"sku": f"M-{n}", "name": f"Item {n}", "price": Decimal(10 + n)} for n in range(size)]


def edited(table, where=slice(None), **fields):
    """A copy in which each field takes a value, or a function of its row, in those rows."""
    chosen = set(range(len(table))[where])
    return [
        row | {name: new(row) if callable(new) else new for name, new in fields.items()}
        if n in chosen
        else row
        for n, row in enumerate(table)
    ]


def times(factor, field="price"):
    return lambda row: round(row[field] * Decimal(str(factor)), 2)


def rotated(table, field):
    return [row | {field: table[n - 1][field]} for n, row in enumerate(table)]


def spec_for(table, key=("sku",), types=None, **drift):
    def kind(name):
        if name in ("price", "was"):
            return "money"
        return (types or {}).get(name) or _TYPES.get(type(table[0][name]), "text")

    fields = tuple(Field(name, Source(), kind(name)) for name in table[0])
    extract = Extract(rows=Source(), fields=fields, key=key)
    return Spec(
        "shop", "shop.yaml", "", Fetch(), extract, Deliver("out.csv", "shop"), Drift(**drift)
    )


def rows_of(spec, table, per_page=1000):
    key = spec.extract.key
    keys = [key_of(data, key) if key else digest_of(repr(data)) for data in table]
    shared = Counter(keys)
    rows = []
    for n, (data, own) in enumerate(zip(table, keys, strict=True)):
        errors = [FieldError(f, "not an amount", v) for f, v in data.items() if isinstance(v, Bad)]
        if shared[own] > 1 and key:
            errors.append(FieldError(key[0], KEY_CONFLICT, own))
        pending = PENDING in data.values()
        values = {f: None if isinstance(v, Bad) or v is PENDING else v for f, v in data.items()}
        url = f"http://127.0.0.1/page/{data.get('page') or n // per_page + 1}"
        values.pop("page", None)
        rows.append(
            Row(own, values, not errors and not pending, tuple(errors), url, "", None, pending)
        )
    return rows


class Gate:
    """Starts with the table as its one accepted run. Every record goes through JSON."""

    def __init__(self, table, tolerance=None, **spec):
        self.spec, self.tolerance, self.baseline = spec_for(table, **spec), tolerance, None
        self.first = self.accept(table)

    def judge(self, table, complete=True, withheld=0, gone=(), read=(), **about_baseline):
        rows = rows_of(self.spec, table)
        self._last = rows, from_json(to_json(profile(self.spec, rows)), Stats), complete
        candidate = Candidate(lambda: iter(rows), self._last[1], complete, withheld, gone, read)
        baseline = self.baseline and replace(self.baseline, **about_baseline)
        return from_json(to_json(judge(self.spec, candidate, baseline, self.tolerance)), Verdict)

    def accept(self, table, **options):
        """Judges the table, and makes it the baseline whatever the verdict."""
        verdict = self.judge(table, **options)
        (rows, stats, complete), was = self._last, self.baseline
        old = {row.key: row for row in was.rows()} if was else {}
        kept = {row.key: row if row.valid else old.get(row.key) for row in rows}
        accepted = [row for row in (kept if complete else old | kept).values() if row]
        present = stats.rows if complete else was and was.complete_rows
        self.baseline = Baseline(lambda: iter(accepted), stats, verdict.memory, present)
        return verdict

    def fires(self, table, **options):
        return fired(self.judge(table, **options))


def fired(verdict):
    return {(finding.field, finding.check) for finding in verdict.findings}
