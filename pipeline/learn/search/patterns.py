"""Regular expressions that take a value out of the text around it."""

import re
from collections.abc import Iterator

_SPECIAL = re.compile(r"[\\.^$*+?{}\[\]|()]")


def patterns_for(text: str, start: int, end: int, numeric: bool) -> list[str]:
    """From those that rely on the neighbouring words to those that rely on punctuation alone."""
    value = text[start:end]
    if numeric:
        bodies = [r"(\d+)" if value.isdecimal() and "," not in text else r"(\d(?:[\d.,]*\d)?)"]
    else:
        bodies = ["(.+?)"] + ([r"(\S+)"] if " " not in value else [])
        bodies += [r"([^/]+?)"] if "/" in text and "/" not in value else []
    found = [
        before + body + after
        for before in _openings(text[:start], numeric)
        for after in _closings(text[end:], numeric)
        for body in bodies
    ]
    taking = (p for p in dict.fromkeys(found) if (m := re.search(p, text)) and m[1] == value)
    return [pattern.replace("(.+?)$", "(.+)") for pattern in taking][:6]


def _openings(before: str, optional: bool) -> Iterator[str]:
    if not before:
        yield "^"
        return
    word = re.search(r"(?:[^\W\d]|(?<=\w)[-.]+(?=\w))+(\W*)$", before)
    is_label = word is not None and not word[1].strip(" .:#")
    if word and is_label:
        yield _escaped(word[0])
    if marks := re.search(r"[^\w\s]\s*$|\s$", before):
        yield _escaped(marks[0])
        yield ".*" + _escaped(marks[0])
    if word and not is_label:
        yield _escaped(word[0])
    if optional:
        yield ""


def _closings(after: str, optional: bool) -> Iterator[str]:
    if not after:
        yield "$"
    if mark := re.match(r"\s*[^\w\s]", after):
        yield _escaped(mark[0])
    if word := re.match(r"\W*[^\W\d]+", after):
        yield _escaped(word[0].removesuffix("s") if optional else word[0])
    yield "" if optional else "(?: |$)"


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)
