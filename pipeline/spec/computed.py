"""Fields with `expr`, and `extract.where`: checked, typed, and put in the order of their need."""

from typing import Any

from msgspec.structs import replace

from pipeline.expr.syntax import Expression, Namespace, parse
from pipeline.model.spec import Column, Extract, Field
from pipeline.spec.problems import Problems

MAX_CHAIN = 20  # computed fields that each need the next
_PLAIN = {"null": "text", "list": "text", "media": "text"}


def with_computed(extract: Extract, data: dict[str, Any], problems: Problems) -> Extract:
    """Move the fields that have `expr` from `fields` and `detail` to `computed`."""
    sections = {"extract.fields": data, "extract.detail.fields": data.get("detail", {})}
    written = {
        name: (f"{path}.{name}", options)
        for path, section in sections.items()
        for name, options in section.get("fields", {}).items()
    }
    resolver = _Resolver(extract, written, problems)
    for name in resolver.scope.names:
        resolver.column(name)
    where = data.get("where")
    problems.read("extract.where", where, lambda text: parse(text, resolver.scope))
    if not resolver.done:
        return replace(extract, where=where)
    return replace(
        extract,
        fields=tuple(field for field in extract.fields if not field.expr),
        detail=tuple(field for field in extract.detail if not field.expr),
        computed=tuple(resolver.done),
        order=tuple(resolver.scope.names),
        where=where,
    )


class _Resolver:
    def __init__(
        self, extract: Extract, written: dict[str, tuple[str, Any]], problems: Problems
    ) -> None:
        self._columns = {column.name: column for column in extract.columns}
        self._waiting = {f.name: f for f in extract.fields + extract.detail if f.expr}
        self._written = written
        self._problems = problems
        self._chain: list[str] = []
        self.scope = Namespace(list(self._columns), self.column)
        self.done: list[Field] = []

    def column(self, name: str) -> Column:
        if name in self._chain:
            circle = [*self._chain[self._chain.index(name) :], name]
            raise ValueError(f"it is computed from itself: {' needs '.join(circle)}")
        if name in self._waiting and len(self._chain) == MAX_CHAIN:
            raise ValueError(f"over {MAX_CHAIN} computed fields each need the next")
        if field := self._waiting.pop(name, None):
            path, options = self._written[name]
            self._chain.append(name)
            expression = self._problems.read(f"{path}.expr", field.expr, self._parse)
            self._chain.pop()
            if expression and "as" not in options:
                kind: Any = _PLAIN.get(expression.type, expression.type)
                field = replace(field, type=kind, all=field.all or expression.type == "list")
            self.done.append(field)
            # One that is wrong passes for anything, so that its fault is told once.
            anything: Any = "null"
            self._columns[name] = field.column if expression else Column(name, anything)
        return self._columns[name]

    def _parse(self, text: str) -> Expression:
        return parse(text, self.scope)
