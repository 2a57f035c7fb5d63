"""The data that Next.js or Nuxt put in a page, for its scripts to take over from."""

import re
from collections.abc import Iterator

from pipeline.parse.document import Document
from pipeline.parse.structured import nextjs, nuxt
from pipeline.parse.structured.jmes import JsonPath, listed
from pipeline.parse.structured.json import Json, parse_json

_NUXT = re.compile(r"window\.__NUXT__\s*=")


def hydration_data(document: Document) -> list[Json]:
    """As plain JSON. Empty on a page that has none. Raises PageError."""
    return document.once(_read, document)


def search_hydration(data: list[Json], path: JsonPath) -> list[Json]:
    """The matches: each answer, or the members of one that is a list."""
    return [match for answer in hydration_answers(data, path) for match in listed(answer)]


def hydration_answers(data: list[Json], path: JsonPath) -> list[Json]:
    """What the path gives on each object, in order. One that answers hides those inside it."""
    answers = (path.value(node) for node in objects_in(data, until=path))
    return [answer for answer in answers if answer is not None]


def objects_in(value: Json, until: JsonPath | None = None) -> Iterator[dict[str, Json]]:
    """Each object once, in order, and none inside one where `until` has a value."""
    seen: set[int] = set()
    waiting = [value]
    while waiting:
        node = waiting.pop()
        if not isinstance(node, dict | list) or id(node) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, list):
            waiting += reversed(node)
        else:
            yield node
            waiting += () if until and until.value(node) is not None else reversed(node.values())


def _read(document: Document) -> list[Json]:
    if document.kind == "json":  # what their scripts fetch for the next page
        root = document.root
        first = root[0] if isinstance(root, list) and root else None
        is_table = isinstance(first, dict) and all(type(v) is int for v in first.values())
        return [nuxt.table_data(list(root)) if is_table else root]
    scripts = [(script, script.text or "") for script in document.root.iter("script")]
    found = nextjs.flight_data(text for _, text in scripts)
    for script, text in scripts:
        if script.get("id") == "__NEXT_DATA__":
            found.append(parse_json(text))
        elif script.get("id") == "__NUXT_DATA__" or script.get("data-nuxt-data") is not None:
            found += [nuxt.table_data(parse_json(text))] if text.strip() else []
        elif assignment := _NUXT.search(text):
            found.append(nuxt.script_data(text[assignment.end() :]))
    return list(filter(None, found))
