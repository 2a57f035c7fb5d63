"""XPath, compiled once and kept inside the row that it is applied to."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import partial
from math import isfinite
from typing import Any

from lxml import etree
from parsel.xpathfuncs import has_class

from pipeline.model.errors import PageError, SpecError
from pipeline.parse.markup.text import Element, text_of
from pipeline.parse.values.fields import PATTERN_SECONDS

_NAME = r"[^\W\d][\w.-]*"
_TOKEN = re.compile(rf""""[^"]*"|'[^']*'|//|::|\.\.|{_NAME}(?::(?:{_NAME}|\*))?|\s+|.""", re.S)
_OPERATORS = frozenset(["", "(", ",", "|", "=", "<", ">", "+", "-", "and", "or"])
_EXSLT = {"re": "http://exslt.org/regular-expressions", "set": "http://exslt.org/sets"}

_FUNCTIONS = frozenset(
    """and or div mod text node comment processing-instruction last position count id local-name
    namespace-uri name string concat starts-with contains substring-before substring-after
    substring string-length normalize-space translate boolean not true false lang number sum floor
    ceiling round has-class re:test set:difference set:intersection""".split()  # noqa: SIM905
)


def _test(_: object, subject: Any, pattern: str, flags: str = "") -> bool:
    """EXSLT's `re:test`, with the time limit that lxml's own lacks."""
    import regex

    first = (subject[0] if subject else "") if isinstance(subject, list) else subject
    text = text_of(first) if isinstance(first, Element) else str(first)
    try:
        case = regex.IGNORECASE if "i" in flags else 0
        return bool(regex.search(str(pattern), text, case, timeout=PATTERN_SECONDS))
    except (regex.error, TimeoutError) as error:
        raise ValueError(f"re:test: {error}") from None


_EXTENSIONS: Any = {(_EXSLT["re"], "test"): _test, (None, "has-class"): has_class}
_EXTENDED = re.compile(r"\b(?:re|set):(?!:)|has-class")


def _compiled(text: str, traced: bool) -> Callable[[Element], Any]:
    """With extensions it is compiled for each use, as lxml logs and keeps an error at each."""
    new = partial(etree.XPath, text, regexp=False, smart_strings=traced)
    if _EXTENDED.search(text):
        return lambda element: new(namespaces=_EXSLT, extensions=_EXTENSIONS)(element)
    return new()


class Query:
    """Expressions that mean the same to their author. The first that matches answers."""

    def __init__(self, written: str, expressions: Iterable[str], traced: bool = False) -> None:
        self._written = written
        try:
            self._compiled = [_compiled(text, traced) for text in dict.fromkeys(expressions)]
            for xpath in self._compiled:  # some faults show only when it runs
                xpath(etree.Element("html"))
        except (etree.XPathError, ValueError, TypeError) as error:
            raise SpecError(f"{written!r} is not a valid selector ({error})") from None

    def __call__(self, element: Element) -> list[Any]:
        for xpath in self._compiled:
            try:
                found = xpath(element)
            except (etree.XPathError, ValueError, TypeError) as error:
                raise PageError(f"the selector {self._written!r} failed on it: {error}") from None
            if type(found) is not list:
                found = _scalar(found)
            if found:
                return found
        return []


def _scalar(result: object) -> list[Any]:
    if not isinstance(result, float):
        return [] if result == "" else [result]
    if not isfinite(result):
        return []
    return [int(result) if result.is_integer() else Decimal(repr(result))]


def xpath_variants(expression: str, *, in_row: bool) -> list[str]:
    """The expression as its author means it, then those to try if it matches nothing."""
    tokens = _match_prefixes(_TOKEN.findall(expression))
    for token, after in _with_next(tokens):
        if after == "(" and re.match(_NAME, token) and token not in _FUNCTIONS:
            raise SpecError(f"{expression!r} calls {token}(), which XPath 1.0 does not have")
    variants = [tokens, _through_tbody(tokens)]
    if in_row:
        variants = [_rooted(v, start) for start in (".//", "self::") for v in variants]
    return ["".join(variant) for variant in variants]


def _with_next(tokens: list[str]) -> list[tuple[str, str]]:
    pairs, after = [], ""
    for token in reversed(tokens):
        pairs.append((token, after))
        after = after if token.isspace() else token
    return pairs[::-1]


def _match_prefixes(tokens: list[str]) -> list[str]:
    """`g:price` matches by the prefix that the page itself writes, so none need be declared."""

    def rewrite(token: str, after: str) -> str:
        if after == "(" or not re.fullmatch(rf"{_NAME}:.+", token):
            return token
        if token.endswith("*"):
            return f"*[starts-with(name(), '{token[:-1]}')]"
        return f"*[name() = '{token}']"

    return [rewrite(token, after) for token, after in _with_next(tokens)]


def _through_tbody(tokens: list[str]) -> list[str]:
    """`table/tr`, written from the page's source, reaches through the implied `tbody`."""
    before = ["", *tokens]
    return [
        "tbody/tr" if token == "tr" and before[index] in ("", "/", "[") else token
        for index, token in enumerate(tokens)
    ]


def _rooted(tokens: list[str], start: str) -> list[str]:
    """Each path that begins with `//` begins with `start` instead. Predicates stay as they are."""
    result, depth, before = [], 0, ""
    for token, after in _with_next(tokens):
        depth += (token == "[") - (token == "]")
        if token == "//" and depth == 0 and before in _OPERATORS:
            names_element = re.match(r"[\w*]", after) and "::" not in tokens
            result.append(start if names_element else ".//")
        else:
            result.append(token)
        before = before if token.isspace() else token
    return result
