"""Where a value or a link is found: the forms that `fetch` and `extract` share."""

from typing import Any

from pipeline.model.spec import Source
from pipeline.spec.problems import Problems

_KEYS = (
    "css",
    "xpath",
    "json",
    "hydration",
    "item",
    "table",
    "label",
    "column",
    "const",
    "page",
    "expr",
)
# One key reads what the other finds.
_PAIRS = (
    {"css", "json"},
    {"xpath", "json"},
    {"item", "json"},
    {"xpath", "css"},
    {"hydration", "css"},
)


def listed(value: Any) -> tuple[Any, ...]:
    """One value or a list of them, as a tuple."""
    if value is None:
        return ()
    return tuple(value) if isinstance(value, list) else (value,)


def entries(value: Any, path: str) -> list[tuple[str, Any]]:
    """One value or a list of them, each with its path."""
    if isinstance(value, list):
        return [(f"{path}.{index}", item) for index, item in enumerate(value)]
    return [(path, item) for item in listed(value)]


def build_source(value: Any, path: str, problems: Problems) -> Source:
    if not isinstance(value, dict):
        return Source(plain=listed(value))
    given = [key for key in _KEYS if value.get(key) is not None]
    if not given:
        problems.lacks(path, "nothing says where to look; add css, xpath or json")
    elif len(given) > 1 and set(given) not in _PAIRS:
        problems.add(path, f"{' and '.join(given)} cannot be combined; keep one")
    table = value.get("table")
    if table is False:
        problems.add(f"{path}.table", "found false; write a selector, or true for the first table")
    return Source(
        css=listed(value.get("css")),
        xpath=listed(value.get("xpath")),
        json=listed(value.get("json")),
        hydration=listed(value.get("hydration")),
        item=value.get("item"),
        table="table" if table is True else table,
        label=listed(value.get("label")),
        column=listed(value.get("column")),
        const=value.get("const"),
        page=value.get("page"),
    )


def optional_source(value: Any, path: str, problems: Problems) -> Source | None:
    return None if value is None else build_source(value, path, problems)
