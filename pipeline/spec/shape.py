"""Checks a spec against the published JSON Schema, and words what that finds."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any

import jsonschema_rs

from pipeline.model.record import to_json
from pipeline.spec.catalog import schema_text
from pipeline.spec.hints import closest, quoted, suggest
from pipeline.spec.problems import MAX_PROBLEMS, Problems
from pipeline.spec.yaml_values import types_of

if TYPE_CHECKING:
    from jsonschema import ValidationError

Place = tuple[str | int, ...]

_REFUSALS = (
    (r"cookie|session", "Winnow sends no cookies: it reads only what is public"),
    (
        r"log_?in|sign_?in|auth(?!or$)|passw|credential|^user(_?name)?$|token|api_?key|bearer",
        "Winnow never logs in or sends credentials: it reads only what is public",
    ),
    (r"prox(y|ies)|rotat|^tor$", "Winnow uses no proxies or address rotation: it does not hide"),
    (r"user_?agent", "Winnow has one honest name, USER_AGENT in .env, and takes no other"),
    (r"refer+er", "Winnow never poses as another client"),
    (r"captcha|stealth|imperson|fingerprint", "Winnow does not evade a site's defences"),
    (r"robots", "Winnow always obeys robots.txt"),
)
_SYNONYMS = {
    "url": ("start", "to"),
    "start_urls": ("start",),
    "selector": ("css",),
    "type": ("as",),
    "regex": ("re",),
    "pattern": ("re", "match"),
    "path": ("to",),
    "file": ("to",),
    "output": ("deliver",),
    "pagination": ("paging",),
    "int": ("integer",),
    "float": ("number",),
    "decimal": ("number",),
    "price": ("money",),
    "str": ("text",),
    "string": ("text",),
    "bool": ("boolean",),
}
_KINDS = {
    "string": "text",
    "array": "a list",
    "object": "a mapping of keys",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
}
_BOUNDS = {
    "minimum": "write {} or more",
    "exclusiveMinimum": "write a number above {}",
    "maximum": "the limit is {:,}",
    "maxItems": "the limit is {:,} items",
    "maxProperties": "the limit is {:,} keys",
    "maxLength": "the limit is {:,} characters",
}


@cache
def spec_schema() -> dict[str, Any]:
    schema: dict[str, Any] = json.loads(schema_text())
    return schema


@cache
def _screen() -> Any:
    return jsonschema_rs.validator_for(spec_schema())


def check_shape(data: dict[str, Any], problems: Problems) -> None:
    """Report what breaks the schema, and take it out so that the rest can still be checked."""
    plain = json.loads(to_json(data))
    if _screen().is_valid(plain):
        return
    from jsonschema import Draft202012Validator

    errors = Draft202012Validator(spec_schema()).iter_errors(plain)
    found = list(islice((each for error in errors for each in _explain(error)), MAX_PROBLEMS + 1))
    for place, message in found:
        path = ".".join(map(str, place))
        if not problems.under(path):
            problems.add(path, message)
        _remove(data, place)
    if len(found) > MAX_PROBLEMS:
        raise problems.error()


def _explain(error: "ValidationError") -> Iterator[tuple[Place, str]]:
    place: Place = tuple(error.absolute_path)
    value: Any = error.instance
    schema: Any = error.schema
    if error.validator == "additionalProperties":
        for key in [key for key in value if key not in schema["properties"]]:
            yield (*place, key), _unknown_key(key, value[key], list(schema["properties"]))
    elif error.validator == "required":
        known = schema.get("properties") or spec_schema()["properties"]  # the top level's `else`
        strangers = value.keys() - known.keys()
        for key in schema["required"]:
            if key not in value and not closest(key, strangers):
                yield (*place, key), f"this is missing. {known[key]['description']}"
    elif error.validator == "enum" and isinstance(value, str):
        yield place, f"found {quoted(value)}; {_meant(value, schema['enum'])}"
    elif error.validator in _BOUNDS:
        advice = _BOUNDS[str(error.validator)].format(error.validator_value)
        yield place, f"found {_describe(value)}; {advice}"
    elif str(error.validator).startswith("min") or error.validator == "pattern":
        yield place, "this is empty; fill it in or remove it"
    else:
        kinds = [_KINDS[kind] for kind in types_of(schema) if kind != "null"]
        expected = ", ".join(map(str, schema.get("enum", []))) or " or ".join(kinds)
        yield place, f"found {_describe(value)}; write {expected}"


def _unknown_key(key: str, value: Any, known: list[str]) -> str:
    for pattern, reason in _REFUSALS:
        if " " not in key and re.search(pattern, key.lower().replace("-", "_")):
            return f"{quoted(key)} is refused. {reason}; remove it"
    near = closest(key, known)
    if homes := " or ".join(_homes(spec_schema(), key, "")):
        other = f", or {suggest(key, known)}" if near else ""
        return f"unknown key here; {quoted(key)} belongs under {homes}{other}"
    if value is None and not near:
        return "unknown key with no value; quote a value that has a comma inside { }"
    return f"unknown key {quoted(key)}; {_meant(key, known)}"


def _homes(schema: dict[str, Any], key: str, path: str) -> Iterator[str]:
    for name, child in schema.get("properties", {}).items():
        if name == key:
            yield path or "the top level"
        child = schema["$defs"]["sink"] if name == "deliver" else child
        yield from _homes(child, key, f"{path}.{name}".lstrip("."))


def _meant(word: str, known: Sequence[str]) -> str:
    return suggest(next((w for w in _SYNONYMS.get(word.lower(), ()) if w in known), word), known)


def _describe(value: Any) -> str:
    if isinstance(value, dict | list):
        return "a list" if isinstance(value, list) else "a mapping"
    if isinstance(value, str):
        return "a URL" if "://" in value else quoted(value)
    return "nothing" if value is None else json.dumps(value)


def _remove(data: Any, place: Place) -> None:
    """A bad item takes its list with it. A bad field or variable keeps its name."""
    keys = place[: next((i for i, key in enumerate(place) if isinstance(key, int)), len(place))]
    for key in keys[:-1]:
        data = data.get(key) or {}
    if keys[-2:-1] in (("fields",), ("vars",)) and keys[-1] in data:
        data[keys[-1]] = {}
    else:
        data.pop(keys[-1], None)
