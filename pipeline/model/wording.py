"""Counts, sizes and ages as messages spell them."""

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


def printable(text: str, limit: int | None = None) -> str:
    """A site's text on one terminal line: control characters are spelt out, never obeyed."""
    if limit is not None and len(text) > limit:
        text = text[: limit - 1] + "…"
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
