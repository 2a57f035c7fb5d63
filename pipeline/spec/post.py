"""`fetch.post`: the body of a search."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from pipeline.model.addresses import JSON_MARKS, Post
from pipeline.model.record import to_json
from pipeline.model.row import as_text
from pipeline.spec.dates import escaped
from pipeline.spec.hints import quoted
from pipeline.spec.problems import Problems
from pipeline.spec.sources import listed

PATH = "fetch.post"

_PASSWORD = re.compile(r"pass_?(?:word|wd|wort|phrase|code)|pwd|^(?:pass|pw)$", re.I)
_MUTATION = re.compile(r"(?:^|\})\s*mutation\b[^{}]*\{")


class Body:
    """A form or a JSON value whose texts may hold `{name}`."""

    def __init__(self, kind: str, value: Any) -> None:
        self.kind = kind
        self._value = value

    @property
    def texts(self) -> list[str]:
        return [text for _, text in _leaves(self._value) if isinstance(text, str)]

    def filled(self, fill: Callable[[str], str]) -> Post:
        value = _filled(self._value, fill)
        if self.kind == "json":
            return Post("json", escaped(to_json(value).decode(), JSON_MARKS))
        pairs = ((name, one) for name in value for one in listed(value[name]) or [""])
        text = "&".join(f"{escaped(name, '')}={escaped(as_text(one), '')}" for name, one in pairs)
        return Post("form", text)


def read_body(data: dict[str, Any], problems: Problems) -> Body | None:
    """`data` is the `fetch` section."""
    if (written := data.get("post")) is None:
        return None
    if len(written) != 1:
        problems.lacks(PATH, "write one of form and json, as in {form: {q: gin}}")
        return None
    ((kind, value),) = written.items()
    if "start" not in data or data.get("urls"):
        problems.add(PATH, "only the URLs of fetch.start are posted to; list the values in vars")
    if data.get("render"):
        problems.add(PATH, "a browser cannot start from a POST; see fetch.render.post")
    for name, text in _leaves(value):
        if _PASSWORD.search(name):
            problems.add(PATH, f"{quoted(name)} is refused: Winnow never logs in")
        elif name == "query" and _MUTATION.search(str(text)):
            problems.add(PATH, "a GraphQL mutation is refused: it would change the site")
        elif "${" in str(text):
            problems.add(PATH, "a body is stored, so it takes no ${NAME}; see fetch.headers")
    return Body(kind, value)


def _leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _leaves(member, key)
    elif isinstance(value, list):
        for member in value:
            yield from _leaves(member, name)
    else:
        yield name, value


def _filled(value: Any, fill: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {name: _filled(member, fill) for name, member in value.items()}
    if isinstance(value, list):
        return [_filled(member, fill) for member in value]
    return fill(value) if isinstance(value, str) else value
