"""`extract.schema`: finds it, and catches the mistakes that a validator would pass in silence."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pipeline.model.errors import SpecError
from pipeline.model.wording import printable
from pipeline.spec.catalog import MAX_SPEC_BYTES
from pipeline.spec.hints import closest, quoted, suggest
from pipeline.spec.problems import Problems, below
from pipeline.spec.sources import entries
from pipeline.spec.text import read_text
from pipeline.spec.yaml_values import read_yaml

_PATH = "extract.schema"
_SAME_VALUE = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else")
_PARTS = (
    "items prefixItems additionalItems unevaluatedItems contains additionalProperties "
    "unevaluatedProperties propertyNames contentSchema"
)
_NAMED = "properties patternProperties dependentSchemas dependencies $defs definitions"
_OTHERS = (
    "$schema $id $ref $anchor $dynamicRef $dynamicAnchor $vocabulary $comment type enum const "
    "multipleOf maximum exclusiveMaximum minimum exclusiveMinimum maxLength minLength pattern "
    "maxItems minItems uniqueItems maxContains minContains maxProperties minProperties required "
    "dependentRequired format contentEncoding contentMediaType title description default "
    "deprecated readOnly writeOnly examples"
)
_KEYWORDS = (*_SAME_VALUE, *f"{_PARTS} {_NAMED} {_OTHERS}".split())
_TYPES = ("string", "number", "integer", "boolean", "array", "object", "null")


def load_row_schema(
    value: Any, root: Path | None, columns: list[str], problems: Problems
) -> tuple[dict[str, Any] | None, tuple[str, ...]]:
    """The schema, and the file that it came from if it is not inline."""
    if not isinstance(value, str):
        _check(value, _PATH, columns, problems)
        return value, ()
    try:
        file = _find(value, root)
        return _load(read_text((root or Path()) / file, MAX_SPEC_BYTES, file), file, columns), (
            file,
        )
    except SpecError as error:
        for line in str(error).splitlines():
            problems.add(_PATH, line)
        return None, ()


def _find(name: str, root: Path | None) -> str:
    if "://" in name:
        raise SpecError("a schema is never downloaded; save it in the workspace and name that file")
    if root and name.isprintable() and len(name.encode()) < 250:
        for file in (name, f"specs/{name}"):
            if (root / file).exists():
                return Path(file).as_posix()
    raise SpecError(f"there is no file {quoted(name)} in the workspace or in specs/")


def _load(text: str, file: str, columns: list[str]) -> dict[str, Any]:
    """JSON is read as the YAML that it is, which gives its problems line numbers too."""
    if file.lower().endswith(".json"):
        pairs = r"(?i)(?<!\\)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}"  # which YAML lacks
        text = re.sub(pairs, lambda pair: json.loads(f'"{pair[0].lower()}"'), text).expandtabs(2)
        text = re.sub(r"(?m)^ *//.*", "", text)  # editors allow comment lines in JSON
    problems = Problems(printable(file))
    schema = read_yaml(text, {}, problems)
    if not isinstance(schema, dict):
        problems.stop("this is not a JSON Schema; write a mapping such as {required: [name]}")
    _check(schema, "", columns, problems)
    problems.check()
    return schema


def _check(schema: Any, path: str, columns: list[str], problems: Problems) -> None:
    """`columns` is empty wherever the schema describes something other than the row."""
    if not isinstance(schema, dict):
        return
    if "type" in schema:  # a bare null in YAML names the type
        kind = schema["type"]
        schema["type"] = [k or "null" for k in kind] if isinstance(kind, list) else kind or "null"
    for keyword, value in schema.items():
        here = below(path, keyword)
        for place, message in _mistakes(keyword, value, here, columns):
            problems.add(place, message)
        if keyword in _NAMED.split() and isinstance(value, dict):
            for name, child in value.items():
                _check(child, below(here, name), [], problems)
        elif keyword in _SAME_VALUE or keyword in _PARTS.split():
            for place, child in entries(value, here):
                _check(child, place, columns if keyword in _SAME_VALUE else [], problems)


def _mistakes(keyword: str, value: Any, path: str, columns: list[str]) -> Iterator[tuple[str, str]]:
    if keyword not in _KEYWORDS and not keyword.startswith("x-"):
        near = closest(keyword, _KEYWORDS)
        advice = f"did you mean '{near}'?" if near else "it would check nothing, so remove it"
        advice = "put this field under properties" if keyword in columns else advice
        yield path, f"{quoted(keyword)} is not a JSON Schema keyword; {advice}"
    elif keyword in ("$ref", "$dynamicRef") and not str(value).startswith("#"):
        yield path, "a remote $ref is never followed; copy it into $defs and write '#/$defs/NAME'"
    elif keyword == "type":
        for place, kind in entries(value, path):
            if kind not in _TYPES:
                yield (
                    place,
                    f"{quoted(kind)} is not a JSON Schema type; {suggest(str(kind), _TYPES)}",
                )
    elif keyword == "required" and not isinstance(value, list):
        yield path, "this takes a list of fields, beside properties: required: [name]"
    elif keyword in ("properties", "required", "dependentRequired") and columns:
        names = (
            [(below(path, k), k) for k in value]
            if isinstance(value, dict)
            else entries(value, path)
        )
        for place, name in names:
            if name not in columns:
                yield place, f"{quoted(name)} is not a field; {suggest(str(name), columns)}"
