"""Parts of a spec as a person would write them in YAML, each on one line."""

import json
import re
from typing import TypeAlias

from pipeline.learn.search.scopes import ANY_TABLE
from pipeline.model.spec import Field, Source

Written: TypeAlias = "str | int | list[Written] | dict[str, Written]"

SOURCE_KEYS = ("item", "css", "xpath", "json", "table", "label", "column", "page", "hydration")

_BARE = re.compile(r"(?:[^\W\d]|\.[^\W\d])[\w .>+*/=()\[\]&?%~-]*(?::[\w/(][\w .>+*/=():&?%~-]*)?")
_NOT_TEXT = re.compile(r"y|n|yes|no|on|off|true|false|null|\.inf|\.nan", re.I)


def source_keys(source: Source) -> dict[str, Written]:
    if source == ANY_TABLE:
        return {"table": True}
    found = ((key, getattr(source, key)) for key in SOURCE_KEYS)
    return {key: _one_or_list(value) for key, value in found if value}


def source_form(source: Source, *, on_json: bool) -> Written:
    """A bare selector where that means the same."""
    keys = source_keys(source)
    bare = keys.get("json" if on_json else "css")
    return bare if len(keys) == 1 and isinstance(bare, str) else keys


def field_form(field: Field, *, on_json: bool) -> Written:
    modifiers = {
        "re": field.pattern,
        "as": None if field.type == "text" else field.type,
        "unit": field.unit,
        "locale": field.locale,
        "current": field.current,
        "null_if": list(field.null_if),
    }
    given: dict[str, Written] = {key: _as_written(v) for key, v in modifiers.items() if v}
    return (
        source_keys(field.source) | given if given else source_form(field.source, on_json=on_json)
    )


def inline(value: Written, *, in_flow: bool = False) -> str:
    if isinstance(value, dict):
        pairs = (f"{scalar(k, in_flow=True)}: {inline(v, in_flow=True)}" for k, v in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{', '.join(inline(member, in_flow=True) for member in value)}]"
    return scalar(value, in_flow=in_flow) if isinstance(value, str) else str(value).lower()


def scalar(text: str, *, in_flow: bool = False) -> str:
    """Quoted unless every YAML reader would take it for this very text."""
    special = _NOT_TEXT.fullmatch(text) or text.endswith((" ", ":")) or ": " in text
    if _BARE.fullmatch(text) and not special and not (in_flow and re.search(r"[][?:]", text)):
        return text
    if text.isprintable():
        if "\\" in text or '"' in text:
            return "'" + text.replace("'", "''") + "'"
        return f'"{text}"'
    escaped = (c if c.isprintable() else _escape(c) for c in json.dumps(text, ensure_ascii=False))
    return "".join(escaped)


def _escape(character: str) -> str:
    code = ord(character)
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def _one_or_list(value: str | tuple[str, ...]) -> Written:
    if isinstance(value, str):
        return value
    return value[0] if len(value) == 1 else list(value)


def _as_written(value: object) -> Written:
    return value if isinstance(value, list | int) else str(value)
