"""What the app router of Next.js streams into a page: rows of React's Flight format.

A row is `id:value`. A string that starts with `$` stands for another row, for a part of one, or
for a value that JSON lacks.
"""

import re
from base64 import b64decode
from collections.abc import Iterable, Iterator

from pipeline.model.errors import PageError
from pipeline.parse.structured.json import Json, embedded_json, parse_json
from pipeline.parse.structured.references import resolved

_TEXT, _BASE64 = 1, 3  # what a push carries
_ROW = re.compile(rb"\s*([0-9a-f]*):(?:([TAOoUSsLlGgMmV])([0-9a-f]{1,8}),)?")
_REFERENCE = re.compile(r"\$([@LQW]?)([0-9a-f]+)((?::[^:]*)*)")
_ELEMENT = {"type": 1, "key": 2, "props": 3}  # an element is written ["$", type, key, props]
_MAX_HOPS = 20  # from reference to reference, where only a circle goes on


def pushes(script: str, name: str) -> list[list[Json]]:
    """The list in each `self.NAME.push([...])` of a script."""
    calls = script.split(f"{name}.push(")[1:] or script.split(f"{name}||[]).push(")[1:]
    found = (next(iter(embedded_json(call)), None) for call in calls)
    return [push for push in found if isinstance(push, list) and len(push) > 1]


def flight_data(scripts: Iterable[str]) -> list[Json]:
    """The rows that no other row includes. Raises PageError."""
    parts = (push for script in scripts for push in pushes(script, "__next_f"))
    stream = b"".join(_bytes_of(*push[:2]) for push in parts)
    rows = _Rows(dict(_split(stream)))
    values = resolved(list(rows.by_id.values()), rows.follow)
    return [v for name, v in zip(rows.by_id, values, strict=True) if name not in rows.included]


def _bytes_of(kind: Json, content: Json) -> bytes:
    if not isinstance(content, str) or kind not in (_TEXT, _BASE64):
        return b""
    try:
        return content.encode() if kind == _TEXT else b64decode(content)
    except ValueError:
        raise _broken("a part of it is not Base64") from None


def _split(stream: bytes) -> Iterator[tuple[str, Json]]:
    """Rows of JSON and of text. Modules, hints and binary rows hold nothing to read."""
    position = 0
    while row := _ROW.match(stream, position):
        name, start = row[1].decode(), row.end()
        if row[2]:  # a length in bytes, and no end of line
            position = start + int(row[3], 16)
            if position > len(stream):
                raise _broken(f"row {name} is cut off")
            if row[2] == b"T":  # only in JSON does a leading `$` mean something
                yield name, re.sub(r"^\$", "$$", stream[start:position].decode(errors="replace"))
            continue
        position = stream.find(b"\n", start) + 1 or len(stream)
        if not stream[start : start + 1].isalpha():
            try:
                yield name, parse_json(stream[start:position].decode(errors="replace"))
            except PageError as error:
                raise _broken(f"row {name}: {error}") from None
    if stream[position:].strip():
        raise _broken(f"no row starts at byte {position:,}")


def _broken(reason: str) -> PageError:
    return PageError(f"its Next.js data cannot be read: {reason}")


class _Rows:
    def __init__(self, by_id: dict[str, Json]) -> None:
        self.by_id = by_id
        self.included: set[str] = set()

    def follow(self, value: Json, hops: int = 0) -> Json:
        if not isinstance(value, str) or value[:1] != "$" or value == "$":
            return value
        if value[1] in "$D":  # a text such as "$12.50", or a date
            return value[1:] if value[1] == "$" else value[2:]
        if re.fullmatch(r"\$n?-?\d{1,40}", value) and value[1] in "n-":
            return int(value[1:].removeprefix("n"))
        reference = _REFERENCE.fullmatch(value)
        # "$L" is a part of the layout that came later, and stays a row of its own.
        if not reference or reference[1] == "L" or hops > _MAX_HOPS:
            return None
        kind, name, path = reference.groups()
        if not path:
            self.included.add(name)
        found = self.follow(self.by_id.get(name), hops + 1)
        for step in path.split(":")[1:]:
            found = self.follow(_member(found, step), hops + 1)
        if kind == "Q" and isinstance(found, list):  # a Map
            return {str(pair[0]): pair[1] for pair in found if type(pair) is list and pair[1:]}
        return found


def _member(holder: Json, name: str) -> Json:
    if isinstance(holder, list):
        index = int(name) if name.isdecimal() and len(name) < 10 else _ELEMENT.get(name)
        return holder[index] if index is not None and index < len(holder) else None
    return holder.get(name) if isinstance(holder, dict) else None
