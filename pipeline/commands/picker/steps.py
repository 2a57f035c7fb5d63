"""What a person does in the picker. Each step is an edit of the spec's text."""

from collections.abc import Callable
from typing import Literal

from msgspec.structs import replace

from pipeline.commands.further_pages import Fetch, settled
from pipeline.commands.picker import editing
from pipeline.commands.picker.picking import (
    Picked,
    detail_source,
    learnt,
    name_for,
    next_source,
    picked,
)
from pipeline.commands.picker.rows import (
    OutsideRowsError,
    clicked_values,
    is_outside,
    nearest_row,
    on_proposed_rows,
    redrafted,
)
from pipeline.commands.picker.state import Click, Sample
from pipeline.learn.repair.editing import find_node
from pipeline.learn.search.field_candidates import read
from pipeline.learn.search.links import continues
from pipeline.learn.search.scopes import RowScope
from pipeline.learn.search.tables import DraftTable
from pipeline.learn.teach.draft import Draft, choose_key, draft
from pipeline.learn.teach.fields import blank_field
from pipeline.learn.teach.text import spec_text
from pipeline.learn.writing import source_form
from pipeline.model.errors import NotFoundError, WinnowError
from pipeline.model.record import Record
from pipeline.model.row import as_text
from pipeline.model.spec import Extract, Field, Source
from pipeline.model.wording import printable
from pipeline.parse.markup.text import text_of

Action = Literal[
    "show",
    "pick",
    "one_row",
    "rename",
    "retype",
    "selector",
    "move",
    "remove",
    "clear",
    "next",
    "follow",
]


_FOLLOW = ("fetch", "follow")


class Step(Record, frozen=True):
    action: Action = "show"
    column: str = ""
    value: str = ""
    click: Click | None = None


def blank_text(url: str, *, render: bool) -> str:
    text = editing.drop(spec_text(Draft(Extract()), [url]), ("extract",))
    return editing.put(text, ("fetch", "render"), True) if render else text


def proposed(sample: Sample, fetch: Fetch | None) -> Sample:
    """What `learn` makes of the page with no example. Without that, a click makes the rows."""
    try:
        found = settled([sample.page(sample.state.first)], (), fetch)
    except WinnowError:
        return sample
    text = spec_text(found, [sample.state.first])
    text = editing.put(text, ("fetch", "render"), True) if sample.spec.fetch.render else text
    proposal = sample.with_(text=text, proposal=text)
    return proposal if proposal.extraction.rows else sample


def take(sample: Sample, step: Step) -> Sample:
    return _ACTIONS[step.action](sample, step)


def _show(sample: Sample, step: Step) -> Sample:
    """The proposal's next page arrives later, and may prove to be no more of the list."""
    if sample.state.text != sample.state.proposal or len(sample.lists) == 1:
        return sample
    first, second = sample.lists
    if continues(first.document, second.document) and any(r.page is second for r in sample.rows):
        return sample
    text = _next(sample, Step()).state.text
    return sample.with_(text=text, proposal=text)


def _pick(sample: Sample, step: Step) -> Sample:
    """A new column or, with `column`, a correction of that one."""
    if step.click is None:
        raise WinnowError("Click a value on the page")
    one, detail = picked(sample, step.click), step.click.page in sample.detail_urls
    if not one.text() and not one.absent:
        raise WinnowError("There is no text, link or image there")
    if one.row is None and not step.column and sample.state.text == sample.state.proposal:
        sample = _clear(sample, step)  # another list was meant
    failure = WinnowError("No selector gives that. Click another row's value, or type a selector")
    if one.row is None and not step.column and is_outside(sample, one):
        # Only a heading above the rows can be read from there.
        one, failure = Picked(one.target, one.page, nearest_row(sample, one)), OutsideRowsError()
    name = step.column or name_for(one, [column.name for column in sample.extract.columns])
    old = sample.field(name)
    if old and old not in (sample.extract.detail if detail else sample.extract.fields):
        raise WinnowError(f"{name} is not read from this page")
    earlier = sample.state.examples.get(name, ())
    clicks = [c for c in earlier if _row_of(sample, c) not in (None, one.row)] + [step.click]
    if one.row is None or not (detail or sample.extract.columns):
        examples = sample.state.examples | {name: (step.click,)}
        found = None if sample.extract.columns else on_proposed_rows(sample, name, step.click)
        new_rows = redrafted(sample, name, one, found).with_(examples=examples)
        if step.column or not new_rows.field(name):
            return new_rows
        others = [column.name for column in new_rows.extract.columns if column.name != name]
        by_header = name_for(picked(new_rows, step.click), others)  # if the rows are a table's
        return _rename(new_rows, Step(column=name, value=by_header))
    rows = sample.scopes(detail=detail)
    new = learnt(old or blank_field(name), [*(picked(sample, c) for c in clicks[:-1]), one], rows)
    if new is None and len(clicks) > 1:  # the latest click overrules those that it contradicts
        clicks, new = [step.click], learnt(old or blank_field(name), [one], rows)
    if new is None:
        raise failure
    if not step.column and (missed := _missed_by(sample, new, one, detail)):
        return _pick(sample, replace(step, column=missed.name))
    examples = sample.state.examples | {name: tuple(clicks)}
    changed = _with_field(sample, new, detail=detail).with_(examples=examples)
    return changed if detail or sample.state.name else _rekeyed(changed, one.row)


def _one_row(sample: Sample, step: Step) -> Sample:
    """The page is about one thing, whose values are all those that were clicked."""
    if step.click is None:
        raise WinnowError("Click a value on the page")
    one, known = picked(sample, step.click), clicked_values(sample)
    name = name_for(one, [name for name, _ in known])
    found = draft([one.page], [*known, (name, one.text())], one_row=True)
    return redrafted(_next(_clear(sample, step), Step()), name, one, found)


def _rekeyed(sample: Sample, model: RowScope) -> Sample:
    """A key that was chosen among fewer columns may no longer tell the rows apart."""
    fields = sample.extract.fields
    own = (read(field, sample.rows) for field in fields if field.name in sample.extract.key)
    keys = [tuple(as_text(cell.value) for cell in cells) for cells in zip(*own, strict=True)]
    if len(set(keys)) == len(keys):
        return sample
    key, extra = choose_key(DraftTable(fields, sample.rows, [model]))
    return (
        sample.with_(text=editing.put_key(sample.state.text, key)) if key and not extra else sample
    )


def _row_of(sample: Sample, click: Click) -> object:
    return picked(sample, click).row if click.page in sample.state.pages else None


def _missed_by(sample: Sample, new: Field, one: Picked, detail: bool) -> Field | None:
    """The column whose gaps the new one only fills, as a reduced price does those of the price.

    So is one that has the same values from where nobody sees them, such as an image's `alt`.
    """
    rows = sample.scopes(detail=detail)
    for old in sample.extract.detail if detail else sample.extract.fields:
        pairs = list(zip(read(old, rows), read(new, rows), strict=True))
        own = next(a for a, _ in pairs if a.row is one.row)
        unseen = old.type == "text" and own.element is not None and not text_of(own.element)
        fills = not own.filled or (unseen and all(a.value == b.value for a, b in pairs))
        agrees = all(b.value in (None, a.value) if a.filled else b.filled for a, b in pairs)
        if old.type == new.type and fills and agrees and any(a.filled for a, _ in pairs):
            return old
    return None


def _with_field(sample: Sample, new: Field, *, detail: bool = False) -> Sample:
    text, old = sample.state.text, sample.field(new.name)
    detail = detail or old in sample.extract.detail
    if detail and not sample.extract.detail and sample.follow:
        text = _with_follow(sample, text, [*sample.spec.fetch.follow, sample.follow])
    path = sample.path(new.name, detail=detail)
    return sample.with_(text=editing.put_field(text, path, old, new, sample.on_json(detail=detail)))


def _with_follow(sample: Sample, text: str, links: list[Source]) -> str:
    on_json = sample.lists[0].document.kind == "json"
    forms = [editing.plainest(link, on_json) for link in links]
    if not forms:
        return editing.drop(text, _FOLLOW)
    return editing.put(text, _FOLLOW, forms[0] if len(forms) == 1 else forms)


def _column(sample: Sample, step: Step) -> Field:
    if field := sample.field(step.column):
        return field
    raise NotFoundError(f"{printable(step.column)} is not one of the spec's own fields")


def _rename(sample: Sample, step: Step) -> Sample:
    old, new = _column(sample, step).name, step.value.strip()
    if not new or (new != old and new in (column.name for column in sample.extract.columns)):
        raise WinnowError("A column needs a name that no other one has")
    examples = {new if n == old else n: clicks for n, clicks in sample.state.examples.items()}
    text = editing.rename(sample.state.text, sample.path(old), new)
    return sample.with_(text=text, examples=examples)


def _retype(sample: Sample, step: Step) -> Sample:
    field, text = _column(sample, step), sample.state.text
    path = sample.path(field.name)
    if field.source.plain:
        key = "json" if sample.on_json(detail=field in sample.extract.detail) else "css"
        if find_node(text, path)[1].pairs is None:
            text = editing.put(text, path, {key: editing.plainest(field.source, False)})
    for own_to_a_type in ("unit", "current"):
        text = editing.drop(text, (*path, own_to_a_type))
    as_path = (*path, "as")
    plain_text = step.value == "text"
    return sample.with_(
        text=editing.drop(text, as_path) if plain_text else editing.put(text, as_path, step.value)
    )


def _selector(sample: Sample, step: Step) -> Sample:
    field, typed = _column(sample, step), step.value.strip()
    if not typed:
        raise WinnowError("A selector cannot be empty")
    kept = ("json", "column", "label", "hydration")
    key = next((key for key in kept if getattr(field.source, key)), "css")
    if sample.on_json(detail=field in sample.extract.detail):
        key = "json"
    elif typed.startswith(("/", "./", "../", "(")):
        key = "xpath"
    source = replace(Source(item=field.source.item if key == "json" else None), **{key: (typed,)})
    examples = sample.state.examples | {field.name: ()}
    return _with_field(sample, replace(field, source=source)).with_(examples=examples)


def _move(sample: Sample, step: Step) -> Sample:
    path = sample.path(_column(sample, step).name)
    return sample.with_(
        text=editing.move(sample.state.text, path, -1 if step.value == "left" else 1)
    )


def _remove(sample: Sample, step: Step) -> Sample:
    field, extract = _column(sample, step), sample.extract
    if len(extract.columns) == 1:
        return _clear(sample, step)
    text, follow = sample.state.text, sample.follow
    if field.name in extract.key:
        text = editing.put_key(text, tuple(name for name in extract.key if name != field.name))
    text = editing.drop(text, sample.path(field.name))
    if extract.detail == (field,):
        text = _with_follow(sample, text, list(sample.spec.fetch.follow[:-1]))
    return sample.with_(text=text, follow=follow, examples=sample.state.examples | {field.name: ()})


def _clear(sample: Sample, step: Step) -> Sample:
    text = sample.state.text
    if sample.extract.detail:
        text = _with_follow(sample, text, list(sample.spec.fetch.follow[:-1]))
    return sample.with_(text=editing.drop(text, ("extract",)), examples={}, follow=None)


def _next(sample: Sample, step: Step) -> Sample:
    """Without a click, there is to be no next page."""
    text, path = editing.drop(sample.state.text, ("fetch", "paging")), ("fetch", "next")
    if step.click is None:
        return sample.with_(text=editing.drop(editing.drop(text, path), ("extract", "total")))
    one = picked(sample, step.click)
    written = source_form(next_source(one), on_json=one.page.document.kind == "json")
    return sample.with_(text=editing.put(text, path, written))


def _follow(sample: Sample, step: Step) -> Sample:
    """Without a click, no detail page is to be read, and its columns go."""
    if step.click is None:
        for field in sample.extract.detail:
            sample = _remove(sample, Step(column=field.name))
        return sample.with_(follow=None)
    link, address = detail_source(picked(sample, step.click), sample)
    sample = sample.with_(detail=address)
    if not sample.extract.detail:
        return sample.with_(follow=link)
    links = [*sample.spec.fetch.follow[:-1], link]
    return sample.with_(text=_with_follow(sample, sample.state.text, links))


_ACTIONS: dict[Action, Callable[[Sample, Step], Sample]] = {
    "show": _show,
    "pick": _pick,
    "one_row": _one_row,
    "rename": _rename,
    "retype": _retype,
    "selector": _selector,
    "move": _move,
    "remove": _remove,
    "clear": _clear,
    "next": _next,
    "follow": _follow,
}
