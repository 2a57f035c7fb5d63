"""A repair from end to end: proposed, written into the spec's text, read back and proved."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from difflib import unified_diff

from msgspec.structs import replace

from pipeline.learn.repair.editing import edited
from pipeline.learn.repair.evidence import MIN_SHARE, Agreement, weigh
from pipeline.learn.repair.known import is_selected
from pipeline.learn.repair.proposal import Proposal, Proposer, RepairCase, SpecEdit
from pipeline.learn.search.occurrences import loose
from pipeline.model.errors import SpecError
from pipeline.model.record import Record
from pipeline.model.row import Row, as_text
from pipeline.model.spec import Field, Source, Spec
from pipeline.model.wording import count, printable

NOTHING_BROKEN = (
    "every selector still finds its values. If the site's data has really changed, approve the run"
)

MAX_MISREAD = 0.02  # of the rows may lack their key, or have a text that fails its type
MAX_INVALID = 0.2  # and so many may be invalid for any cause, such as the spec's own schema
MAX_NAMED = 3

Pair = tuple[Row | None, Row]  # as it was accepted, and as it is now


class Repair(Record, frozen=True):
    """With any refusal there is no `spec` to apply, and `diff` is the part that could be mended."""

    evidence: list[str]
    refusals: list[str]
    changes: tuple[SpecEdit, ...] = ()
    spec: Spec | None = None
    diff: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()  # what an example could mend: fields, or `rows`


def mend(
    case: RepairCase, parse: Callable[[str], Spec], extract: Callable[[Spec], Iterable[Row]]
) -> Repair:
    """`parse` loads a spec's text with every check, and `extract` reads all the stored pages."""
    names = [field.name for field in case.spec.extract.fields + case.spec.extract.detail]
    if unknown := next((name for name, _ in case.examples if name not in names), None):
        known = ", ".join(names)
        raise SpecError(f"{case.spec.name} has no field {printable(unknown)}; it has {known}")
    proposal = Proposer(case).propose()
    refusals = [f"{name}: {reason}" for name, reason in proposal.refusals.items()]
    missing = tuple(name for name in proposal.refusals if name in ("rows", *names))
    if not proposal.changes or "rows" in missing:
        return Repair([], refusals or proposal.notes or [NOTHING_BROKEN], missing=missing)
    old = case.spec
    try:
        spec = parse(edited(old.text, proposal.changes))
    except SpecError as error:
        return Repair([], ["the edited spec would not load:", *str(error).splitlines()])
    if touched := _side_effects(old, spec, proposal.changes):
        return Repair([], [f"through a YAML anchor, the edit would go wrong for {touched}"])
    proof = _prove(case, proposal, list(extract(spec)))
    refusals += proof.refusals
    texts, changes = (old.text.splitlines(), spec.text.splitlines()), tuple(proposal.changes)
    diff = tuple(unified_diff(*texts, old.file, old.file, lineterm=""))
    return Repair(proof.evidence, refusals, changes, None if refusals else spec, diff, missing)


def _side_effects(old: Spec, new: Spec, changes: Iterable[SpecEdit]) -> str:
    """The fields that the edited text does not give as they were meant to be."""
    meant = {field.name: field for field in old.extract.fields + old.extract.detail}
    meant |= {change.new.name: change.new for change in changes if isinstance(change.new, Field)}
    got = new.extract.fields + new.extract.detail
    return ", ".join(field.name for field in got if _plain(field) != _plain(meant[field.name]))


def _plain(field: Field) -> Field:
    source = field.source
    is_bare = source in (Source(css=source.css), Source(json=source.json))
    return replace(field, source=Source(plain=source.css or source.json)) if is_bare else field


def _prove(case: RepairCase, proposal: Proposal, rows: Sequence[Row]) -> Repair:
    """Of every field and row, edited or not. `rows` are those of the mended spec."""
    extract, key = case.spec.extract, _identifying(case, proposal, rows)
    accepted = defaultdict(list)
    for row in reversed(case.accepted):
        accepted[_key(row, key)].append(row)
    pairs = [(same.pop() if (same := accepted[_key(row, key)]) else None, row) for row in rows]
    edits = {edit.path: edit for edit in proposal.changes}
    found, evidence, refusals = sum(old is not None for old, _ in pairs), [], []
    if ("extract", "rows") in edits:
        evidence.append(f"rows: {count(len(pairs), 'row')}, of which {found:,} are known")
        refusals += [f"{evidence[0]}, which is too few"] * (not found and not case.examples)
    for section, fields in ((("fields",), extract.fields), (("detail", "fields"), extract.detail)):
        read = [pair for pair in pairs if not (pair[1].pending and "detail" in section)]
        for field in filter(is_selected, () if proposal.links_first else fields):
            edit = edits.get(("extract", *section, field.name))
            if field.name not in proposal.refusals:
                said, weak = _account(field.name, edit.evidence if edit else None, read, key)
                evidence.append(said)
                refusals += [f"{said}, which on all the stored pages is too few"] * weak
    evidence += (f"{e.name}: {e.evidence}" for e in proposal.changes if e.path[0] == "fetch")
    invalid = [row for _, row in pairs if not row.valid and not row.pending]
    misread = sum(
        any(e.raw is not None or e.field in extract.key for e in row.errors) for row in invalid
    )
    too_many = misread > MAX_MISREAD * len(pairs) or len(invalid) > MAX_INVALID * len(pairs)
    if too_many and not (proposal.links_first or proposal.refusals):
        error = invalid[0].errors[0]
        why = printable(f"{error.field or 'the row'}: {error.message}", 200)
        refusals.append(f"with the new selectors, {len(invalid):,} of the rows are invalid: {why}")
    pages = count(sum(p.outcome == "ok" and p.kind == "page" for p in case.pages), "stored page")
    evidence.append(f"Tried on {pages}: {count(len(pairs), 'row')}, {len(invalid):,} invalid.")
    return Repair([*evidence, *proposal.notes], refusals)


def _account(
    name: str, sample: Agreement | str | None, pairs: Sequence[Pair], key: Sequence[str]
) -> tuple[str, bool]:
    """What to say of a field, and whether that is too little. An unedited one has no `sample`."""
    whole = weigh((old.data.get(name), new.data.get(name), False) for old, new in pairs if old)
    if isinstance(sample, Agreement):  # only a page shows that a price was reduced
        reduced = round(sample.reduced / sample.known * whole.known)
        whole = replace(whole, reduced=min(reduced, whole.known - whole.reproduced))
    always = all(old.data.get(name) is not None for old, _ in pairs if old)
    expected = (new for old, new in pairs if (old.data.get(name) is not None if old else always))
    emptied = (row for row in expected if row.data.get(name) is None)
    lost = [" ".join(as_text(row.data.get(k)) for k in key).strip() or row.url for row in emptied]
    blank = sum(new.data.get(name) is None for _, new in pairs) - len(lost)
    how = " (not edited)" if sample is None else f" ({sample})" * isinstance(sample, str)
    said = f"{name}{how}: {whole}"
    if lost:
        names = printable(", ".join(dict.fromkeys(lost[:MAX_NAMED])), 200)
        names += ", ..." * (len(lost) > MAX_NAMED)
        said += f"; now empty in {count(len(lost), 'row')}: {names}"
    said += f"; empty in {count(blank, 'row')}, as some were before" * bool(blank)
    is_filled = len(pairs) - len(lost) >= MIN_SHARE * len(pairs)
    return said, isinstance(sample, Agreement) and not (whole.is_enough and is_filled)


def _identifying(case: RepairCase, proposal: Proposal, rows: Sequence[Row]) -> tuple[str, ...]:
    """For a key that is missing, not mended or all new: the page, or a row's most varied text."""
    extract, accepted = case.spec.extract, case.accepted

    def is_all_new(name: str) -> bool:
        known = {_key(row, (name,)) for row in accepted}
        return known.isdisjoint(_key(row, (name,)) for row in rows)

    unproved = {*proposal.refusals, *filter(is_all_new, dict(case.examples))}
    sound = {field.name: field for field in extract.fields if field.name not in unproved}

    def variety(name: str) -> tuple[int, bool]:
        return len({as_text(row.data.get(name)) for row in accepted}), sound[name].type == "text"

    if extract.key and sound.keys() >= set(extract.key):
        return extract.key
    return (max(sound, key=variety),) if extract.rows and sound else ()


def _key(row: Row, fields: tuple[str, ...]) -> object:
    texts = tuple(loose(as_text(row.data.get(name))) for name in fields) if fields else (row.url,)
    return texts if any(texts) else id(row)
