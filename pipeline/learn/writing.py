"""Parts of a spec as a person would write them in YAML, each on one line."""

import re
from math import inf
from typing import TypeAlias

import yaml
from msgspec.structs import replace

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
    return {k: v[0] if len(v) == 1 else v if isinstance(v, str) else list(v) for k, v in found if v}


def source_form(source: Source, *, on_json: bool) -> Written:
    """A bare selector where that means the same."""
    keys = source_keys(source)
    bare = keys.get("json" if on_json else "css")
    return bare if len(keys) == 1 and isinstance(bare, str) else keys


def field_form(field: Field, *, on_json: bool) -> Written:
    modifiers: dict[str, Written | None] = {
        "re": field.pattern,
        "as": None if field.type == "text" else field.type,
        "unit": field.unit,
        "locale": field.locale,
        "current": field.current,
        "null_if": list(field.null_if),
    }
    if given := {key: value for key, value in modifiers.items() if value}:
        bare = field.source.plain
        source = replace(field.source, **{"json" if on_json else "css": bare} if bare else {})
        return source_keys(source) | given
    return source_form(field.source, on_json=on_json)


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
    style = "'" if text.isprintable() and re.search(r'[\\"]', text) else '"'
    return yaml.safe_dump(text, default_style=style, allow_unicode=True, width=inf).rstrip("\n")
