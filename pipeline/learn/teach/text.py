"""A draft as the text of a spec file."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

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
    extract, paging, rows = draft.extract, draft.paging, draft.extract.rows
    remark = "  # replace this with the address that the page was saved from" * guessed_start
    urls = [scalar(url.replace("{", "%7B").replace("}", "%7D")) for url in starts]
    start = f" {urls[0]}{remark}" if len(urls) == 1 else "\n    - ".join([remark, *urls])
    form = partial(source_form, on_json=draft.on_json)
    in_data = draft.on_json or bool(rows and (rows.json or rows.hydration))
    total = extract.total and replace(extract.total, type="text")  # it is always an integer
    detail = {field.name: field_form(field, on_json=False) for field in extract.detail}
    fetch = {
        "next": draft.next and form(draft.next),
        "follow": draft.follow and form(draft.follow),
        "paging": paging and _paging(paging),
    }
    section = {
        "auto": extract.auto,
        "rows": rows and form(rows),
        "total": total and field_form(total, on_json=draft.on_json),
        "fields": {field.name: field_form(field, on_json=in_data) for field in extract.fields},
        "detail": detail and {"fields": detail},
        "key": extract.key[0] if len(extract.key) == 1 else list(extract.key),
    }
    return f"{HEAD}fetch:\n  start:{start}\n{_block(fetch)}extract:\n{_block(section)}"


def _block(keys: Mapping[str, Any], margin: str = "  ", within: str = "") -> str:
    """Each key that has a value on its line. Fields get a line each too."""
    return "".join(
        f"{margin}{key}:\n{_block(value, margin + '  ', key)}"
        if key in ("fields", "detail") and within != "fields"
        else f"{margin}{scalar(key)}: {inline(value)}\n"
        for key, value in keys.items()
        if value
    )


def _paging(paging: Paging) -> Written:
    if paging.kind == "link":
        return "link"
    if paging.cursor:
        return {"param": paging.param or "", "cursor": source_form(paging.cursor, on_json=True)}
    assert paging.items
    step: dict[str, Written] = {"step": paging.step} if paging.step != 1 else {}
    items = source_form(paging.items, on_json=True)
    return {"param": paging.param or "", "from": paging.first, **step, "items": items}
