"""What a proposal gives on all the stored pages, through the real extractor."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from pipeline.learn.repair.evidence import MIN_SHARE, Agreement, weigh
from pipeline.learn.repair.proposal import Proposal, RepairCase, SpecEdit
from pipeline.model.record import Record
from pipeline.model.row import Data, Row, Value, as_text, key_of
from pipeline.model.spec import Field, Spec
from pipeline.model.wording import count

MAX_INVALID = 0.2


class Proof(Record, frozen=True):
    evidence: list[str]
    refusals: list[str]


def prove(case: RepairCase, proposal: Proposal, rows: Iterable[Row]) -> Proof:
    """`rows` are those of the mended spec."""
    names = [change.new.name for change in proposal.changes if isinstance(change.new, Field)]
    key = _identifying(case.spec, case.accepted)
    known = {_key(row, key): row.data for row in case.accepted}
    pairs: dict[str, list[tuple[Value, Value]]] = {name: [] for name in names}
    details = {field.name for field in case.spec.extract.detail}
    total = invalid = found = 0
    for row in rows:
        total += 1
        invalid += not row.valid and not row.pending
        old: Data | None = known.pop(_key(row, key), None)
        found += old is not None
        for name in names if old else ():
            if old and not (row.pending and name in details):
                pairs[name].append((old.get(name), row.data.get(name)))
    evidence, refusals = [], []
    for change in proposal.changes:
        said, weakness = _account(change, pairs, found, total)
        evidence.append(said)
        refusals += [f"{said} on all the stored pages, which is too few"] if weakness else []
    if invalid > MAX_INVALID * total and not proposal.links_first:
        refusals.append(f"with the new selectors, {invalid:,} of {count(total, 'row')} are invalid")
    return Proof([*evidence, *_summary(case, total, invalid), *proposal.notes], refusals)


def _account(
    change: SpecEdit, pairs: dict[str, list[tuple[Value, Value]]], found: int, total: int
) -> tuple[str, bool]:
    if change.path == ("extract", "rows"):
        return f"rows: {count(total, 'row')}, of which {found:,} are known", not found
    if not isinstance(change.new, Field) or not isinstance(sample := change.evidence, Agreement):
        name = next(key for key in reversed(change.path) if isinstance(key, str))
        return f"{name}: {change.evidence}", False
    whole = weigh((old, new, False) for old, new in pairs[change.new.name])
    # Only a page shows that a price was reduced, so that figure is the sample's.
    whole = replace(whole, reduced=min(sample.reduced, whole.known - whole.reproduced))
    share = whole.reproduced / max(whole.known, 1) + sample.reduced / sample.known
    return f"{change.new.name}: {whole}", share < MIN_SHARE


def _summary(case: RepairCase, total: int, invalid: int) -> Iterator[str]:
    pages = sum(page.outcome == "ok" and page.kind == "page" for page in case.pages)
    yield f"Tried on {count(pages, 'stored page')}: {count(total, 'row')}, {invalid:,} invalid."


def _identifying(spec: Spec, accepted: Sequence[Row]) -> tuple[str, ...]:
    """Without a key a row is named by all its values, so the most varied text stands in."""
    extract = spec.extract
    listed = {field.name for field in extract.fields}
    if extract.rows is None or (extract.key and listed.issuperset(extract.key)):
        return extract.key

    def variety(field: Field) -> tuple[int, bool]:
        return len({as_text(row.data.get(field.name)) for row in accepted}), field.type == "text"

    return (max(extract.fields, key=variety).name,) if extract.fields else extract.key


def _key(row: Row, fields: tuple[str, ...]) -> str | None:
    return (key_of(row.data, fields) if fields else row.key) or f"none {id(row)}"
