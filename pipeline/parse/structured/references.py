"""Plain JSON from data whose parts refer to each other, as web frameworks write it."""

from collections.abc import Callable

from pipeline.model.errors import PageError
from pipeline.parse.structured.json import MAX_JSON_DEPTH, Json

MAX_SPELT_OUT = 100_000_000  # characters, once each reference is replaced by what it stands for


def resolved(start: Json, follow: Callable[[Json], Json]) -> Json:
    """`follow` gives what a value stands for: a plain one, or a container of further such values.

    What two places refer to is one object. A reference that closes a circle is null.
    """
    done: dict[int, tuple[Json, int]] = {}
    kept: list[Json] = []  # or another container could get the same id

    def build(written: Json, depth: int) -> tuple[Json, int]:
        node = follow(written)
        if not isinstance(node, dict | list):
            return node, 1 + (len(node) if isinstance(node, str) else 0)
        if id(node) not in done:
            if depth > MAX_JSON_DEPTH:
                raise PageError(f"its framework's data is nested more than {MAX_JSON_DEPTH} deep")
            kept.append(node)
            done[id(node)] = (None, 1)
            members = node.values() if isinstance(node, dict) else node
            built = [build(member, depth + 1) for member in members]
            values, size = [value for value, _ in built], 1 + sum(size for _, size in built)
            if size > MAX_SPELT_OUT:
                raise PageError(f"its framework's data holds over {MAX_SPELT_OUT:,} characters")
            whole = dict(zip(node, values, strict=True)) if isinstance(node, dict) else values
            done[id(node)] = (whole, size)
        return done[id(node)]

    return build(start, 0)[0]
