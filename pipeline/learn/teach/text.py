"""A draft as the text of a spec file."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from pipeline.learn.teach.draft import Draft
from pipeline.learn.writing import Written, field_form, inline, scalar, source_form
from pipeline.model.spec import Paging

HEAD = """\
# yaml-language-server: $schema=spec.schema.json
# Read the site's terms, then fill in `permission`. Until you do, only loopback hosts are fetched.
# permission: {checked: YYYY-MM-DD, note: Why this site may be crawled.}
schedule: daily
drift: {settle: 2}  # a new row count that three crawls agree on needs no approval
"""


def spec_text(draft: Draft, starts: Sequence[str], *, guessed_start: bool = False) -> str:
    remark = "  # replace this with the address that the page was saved from" * guessed_start
    lines = ["fetch:", *_fetch(draft, starts, remark), "extract:", *_extract(draft)]
    return HEAD + "\n".join(lines) + "\n"


def _fetch(draft: Draft, starts: Sequence[str], remark: str) -> Iterator[str]:
    addresses = [scalar(url.replace("{", "%7B").replace("}", "%7D")) for url in starts]
    if len(addresses) == 1:
        yield f"  start: {addresses[0]}{remark}"
    else:
        yield f"  start:{remark}"
        yield from (f"    - {address}" for address in addresses)
    if draft.next:
        yield f"  next: {inline(source_form(draft.next, on_json=draft.on_json))}"
    if draft.follow:
        yield f"  follow: {inline(source_form(draft.follow, on_json=draft.on_json))}"
    if draft.paging:
        yield f"  paging: {inline(_paging(draft.paging))}"


def _paging(paging: Paging) -> Written:
    written: dict[str, Written] = {"param": paging.param or ""}
    if paging.cursor:
        written["cursor"] = source_form(paging.cursor, on_json=True)
    if paging.items:
        written["from"] = paging.first
        written |= {"step": paging.step} if paging.step != 1 else {}
        written["items"] = source_form(paging.items, on_json=True)
    return written


def _extract(draft: Draft) -> Iterator[str]:
    extract = draft.extract
    if extract.auto:
        yield f"  auto: {extract.auto}"
    if extract.rows:
        yield f"  rows: {inline(source_form(extract.rows, on_json=draft.on_json))}"
    if extract.total:
        total = replace(extract.total, type="text")  # a total is always read as an integer
        yield f"  total: {inline(field_form(total, on_json=draft.on_json))}"
    if extract.fields:
        yield "  fields:"
    on_json = draft.on_json or bool(extract.rows and (extract.rows.json or extract.rows.hydration))
    for field in extract.fields:
        yield f"    {scalar(field.name)}: {inline(field_form(field, on_json=on_json))}"
    if extract.detail:
        yield from ("  detail:", "    fields:")
    for field in extract.detail:
        yield f"      {scalar(field.name)}: {inline(field_form(field, on_json=False))}"
    if extract.key:
        yield f"  key: {inline(list(extract.key) if len(extract.key) > 1 else extract.key[0])}"
