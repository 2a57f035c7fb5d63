"""JSON, whole or embedded in a script. A number with a fraction is a Decimal, never a float."""

import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any, TypeAlias

from pipeline.model.errors import PageError

Json: TypeAlias = Any

MAX_JSON_DEPTH = 200
_TOO_DEEP = f"its JSON is nested more than {MAX_JSON_DEPTH} deep"

_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None, strict=False)
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPE = re.compile(r"\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)", re.I | re.S)
_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_WRAPPER = re.compile(r"\A(?:\s|<!--|(?://|/\*)?\s*<!\[CDATA\[(?:\s*\*/)?)+")
# In code, a stray quote (in a regular expression, say) hides no more than the rest of its line.
_SKIPPED = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_START = re.compile(rf"JSON\.parse\(\s*(?P<quoted>{_STRING})|{_SKIPPED}|{_COMMENT}|[{{\[]", re.S)
_TOKEN = re.compile(
    rf"\s+|{_COMMENT}|(?P<string>{_STRING})|(?P<key>[\w$]+)(?=\s*:)"
    r"|(?P<mark>[{}\[\],:]|-?\d[\d.eE+-]*|(?:true|false|null)\b)|(?P<word>undefined\b|![01])",
    re.S,
)
# A value that only running the script would give: a variable, or a call that holds no literal.
_COMPUTED = re.compile(
    r"\s*:\s*(?!true\b|false\b|JSON\b)(?:void 0|(?:new )?[A-Za-z_$][\w$.]*+)"
    r"(?:\([^(){}\[\]]{0,200}\))?(?=\s*[,}])"
)
# Plain JSON is tried only this far in: each failure costs a count of all the lines before it.
_PREAMBLE_CHARS = 2000
_WORDS = {"undefined": "null", "!0": "true", "!1": "false"}
_SCRIPT_ESCAPE = re.compile(r'\\x([0-9a-fA-F]{2})|\\(["\\/bfnrt]|u[0-9a-fA-F]{4})|\\(.)|"', re.S)


def parse_json(text: str) -> Json:
    """A whole document."""
    try:
        value, end = _decode(text := _mend_surrogates(text.strip()), 0)
    except ValueError as error:
        raise PageError(f"it is not valid JSON: {error}") from None
    if end < len(text):
        raise PageError(f"it is not valid JSON: more follows its end, at character {end:,}")
    return value


def embedded_json(text: str) -> list[Json]:
    """Each object or array that a script or an attribute holds, whatever code surrounds it.

    One that is cut off is a PageError, since its inner parts would pass for the whole.
    """
    text = _WRAPPER.sub("", _mend_surrogates(text))
    if re.match(r"[\[{\s]+&quot;", text):
        text = html.unescape(text)
    return list(_literals(text))


def _literals(text: str) -> Iterator[Json]:
    position = 0
    while found := _START.search(text, position):
        position = found.end()
        if found["quoted"]:
            yield from embedded_json(_DECODER.decode(_requote(found["quoted"])))
        elif found[0] in "{[" and not _is_index(text, found.start()):
            value, position = _literal(text, found.start())
            if value is not None:
                yield value


def _is_index(text: str, start: int) -> bool:
    """Whether this is the bracket of `window["state"]`."""
    return (
        text[start] == "[" and start > 0 and (text[start - 1].isalnum() or text[start - 1] in "_]")
    )


def _literal(text: str, start: int) -> tuple[Json, int]:
    """The value that starts here, or None if it is code, and where to look next."""
    if start < _PREAMBLE_CHARS:
        with suppress(ValueError):
            return _decode(text, start)
    tokens, end = _tokens(text, start)
    try:
        return _decode("".join(tokens), 0)[0], end
    except ValueError as error:
        is_data = ":" in tokens or (len(tokens) > 1 and tokens[1].startswith('"'))
        if is_data and (start == 0 or end >= len(text)):
            raise PageError(f"the JSON in it is broken: {str(error).partition(':')[0]}") from None
        return None, end


def _tokens(text: str, position: int) -> tuple[list[str], int]:
    """A script's literal as JSON tokens: keys quoted, comments and trailing commas gone."""
    tokens: list[str] = []
    depth = 0
    while found := _TOKEN.match(text, position):
        position, token = found.end(), found[0]
        if found.lastgroup == "key" and (computed := _COMPUTED.match(text, position)):
            tokens += (f'"{token}"', ":", "null")
            position = computed.end()
            continue
        if found.lastgroup == "string":
            token = _requote(token)
        elif found.lastgroup == "key":
            token = f'"{token}"'
        elif found.lastgroup is None:
            continue
        if token in ("}", "]") and tokens[-1] == ",":
            tokens.pop()
        tokens.append(_WORDS.get(token, token))
        depth += (token in ("{", "[")) - (token in ("}", "]"))
        if depth == 0:
            return tokens, position
    unclosed_string = text[position : position + 1] in ("'", '"')
    return tokens, len(text) if unclosed_string else position


def _requote(string: str) -> str:
    def respell(found: re.Match[str]) -> str:
        if found[1]:
            return f"\\u00{found[1]}"
        return found[0] if found[2] else found[3] or '\\"'

    return f'"{_SCRIPT_ESCAPE.sub(respell, string[1:-1])}"'


def _mend_surrogates(text: str) -> str:
    """Half an emoji, left by a site that cuts its strings short, cannot be written as UTF-8."""
    if not _SURROGATE.search(text):
        return text
    return _ESCAPE.sub(lambda found: "\\ufffd" if found[1] else found[0], text)


def _decode(text: str, start: int) -> tuple[Json, int]:
    try:
        value, end = _DECODER.raw_decode(text, start)
    except RecursionError:
        raise PageError(_TOO_DEEP) from None
    except ArithmeticError:
        raise ValueError("a number is out of range") from None
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        nested = [node for node in level if isinstance(node, dict | list)]
        if not nested:
            return value, end
        level = [v for node in nested for v in (node.values() if type(node) is dict else node)]
    raise PageError(_TOO_DEEP)
