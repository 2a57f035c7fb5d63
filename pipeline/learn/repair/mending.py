"""A repair from end to end: proposed, written into the spec's text, read back and proved."""

from collections.abc import Callable, Iterable
from difflib import unified_diff

from msgspec.structs import replace

from pipeline.learn.repair.editing import edited
from pipeline.learn.repair.proof import prove
from pipeline.learn.repair.proposal import RepairCase, SpecEdit, propose
from pipeline.model.errors import SpecError
from pipeline.model.record import Record
from pipeline.model.row import Row
from pipeline.model.spec import Field, Source, Spec
from pipeline.model.wording import printable

NOTHING_BROKEN = (
    "every selector still finds its values. If the site's data has really changed, approve the run"
)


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
        raise SpecError(
            f"{case.spec.name} has no field {printable(unknown)}; it has {', '.join(names)}"
        )
    proposal = propose(case)
    refusals = [f"{name}: {reason}" for name, reason in proposal.refusals.items()]
    missing = tuple(name for name in proposal.refusals if name in ("rows", *names))
    if not proposal.changes or "rows" in missing:
        return Repair([], refusals or [NOTHING_BROKEN], missing=missing)
    old = case.spec
    try:
        spec = parse(edited(old.text, proposal.changes))
    except SpecError as error:
        return Repair([], ["the edited spec would not load:", *str(error).splitlines()])
    if touched := _side_effects(old, spec, proposal.changes):
        return Repair([], [f"through a YAML anchor, the edit would go wrong for {touched}"])
    proof = prove(case, proposal, extract(spec))
    refusals += proof.refusals
    lines = unified_diff(
        old.text.splitlines(), spec.text.splitlines(), old.file, old.file, lineterm=""
    )
    return Repair(
        proof.evidence,
        refusals,
        tuple(proposal.changes),
        None if refusals else spec,
        tuple(lines),
        missing,
    )


def _side_effects(old: Spec, new: Spec, changes: Iterable[SpecEdit]) -> str:
    """The fields that the edited text does not give as they were meant to be."""
    meant = {field.name: field for field in old.extract.fields + old.extract.detail}
    meant |= {change.new.name: change.new for change in changes if isinstance(change.new, Field)}
    got = new.extract.fields + new.extract.detail
    return ", ".join(field.name for field in got if _plain(field) != _plain(meant[field.name]))


def _plain(field: Field) -> Field:
    source = field.source
    bare = Source(plain=source.css or source.json)
    return (
        replace(field, source=bare)
        if source in (Source(css=source.css), Source(json=source.json)) and bare.plain
        else field
    )
