"""Counts, sizes and ages as messages spell them."""

from pipeline.model.record import to_json

_SHOWN = 200
_CONTEXT = 40
_SPANS = (("day", 86400), ("hour", 3600), ("minute", 60))
_SIZES = (("GB", 10**9), ("MB", 10**6), ("kB", 10**3))


def count(number: int, noun: str, plural: str | None = None) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def span(seconds: float) -> str:
    """`3 days`, `40 seconds`: the largest whole unit."""
    for unit, length in _SPANS:
        if seconds >= length:
            return count(int(seconds // length), unit)
    return count(max(int(seconds), 0), "second")


def size(number: int) -> str:
    """`1.5 MB`, `200 bytes`."""
    for unit, length in _SIZES:
        if number >= length:
            return f"{number / length:.1f}".removesuffix(".0") + f" {unit}"
    return count(number, "byte")


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def printable(text: str, limit: int | None = None) -> str:
    """A site's text on one terminal line: control characters are spelt out, never obeyed."""
    text = text if limit is None else clip(text, limit)
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def shown(value: object) -> str:
    """A value on one line, in which null, a number and a text cannot be taken for each other."""
    return printable(to_json(value).decode(), _SHOWN)


def contrasted(old: object, new: object) -> tuple[str, str]:
    """Both values as `shown`, from just before they differ if that would be cut off."""
    before, after = to_json(old).decode(), to_json(new).decode()
    differing = (n for n, (a, b) in enumerate(zip(before, after, strict=False)) if a != b)
    start = next(differing, 0) - _CONTEXT
    if start > _SHOWN - 2 * _CONTEXT:
        before, after = f"…{before[start:]}", f"…{after[start:]}"
    return printable(before, _SHOWN), printable(after, _SHOWN)
