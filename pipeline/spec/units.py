"""Numbers, durations, sizes and shares as people write them. A ValueError says what to write."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import TypeVar

N = TypeVar("N", int, float)

_NUMBER = r"(?:[0-9]{1,18}(?:\.[0-9]{0,18})?|\.[0-9]{1,18})"
_SECONDS = {
    name: length
    for names, length in (
        ("ms", 0.001),
        ("s sec secs second seconds", 1),
        ("m min mins minute minutes", 60),
        ("h hr hrs hour hours", 3600),
        ("d day days", 86400),
        ("w week weeks", 604800),
    )
    for name in names.split()
}
_BYTES = {"": 1, "b": 1, "bytes": 1} | {
    prefix + suffix: base**power
    for power, prefix in enumerate("kmgt", start=1)
    for suffix, base in (("", 1000), ("b", 1000), ("ib", 1024))
}
MAX_SECONDS = 100 * 365 * 86400
MAX_WHOLE = 10**18
MAX_RATIO = 10  # for a change that can exceed 100%; beyond it, 20 was meant as 20%


def number(text: str) -> float:
    """A finite number that is not negative."""
    if not re.fullmatch(_NUMBER + r"(?:e[+-]?[0-9]{1,2})?", _bare(text)):
        raise ValueError("write a positive number such as 2 or 0.5, with a point and no commas")
    return float(_bare(text))


def whole(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", _bare(text)):
        raise ValueError("write a positive whole number such as 2000, with no separators")
    return int(_bare(text))


def seconds(text: str, unit: float = 1) -> float:
    """`90s`, `1h30m`, `2 days`; a bare number counts in `unit` seconds."""
    text = _bare(text)
    parts = re.findall(rf"({_NUMBER}) ?([a-z]+)", text[:100])
    if re.fullmatch(_NUMBER, text):
        total = float(text) * unit
    elif re.fullmatch(rf"(?:{_NUMBER} ?[a-z]+ ?)+", text) and all(u in _SECONDS for _, u in parts):
        total = sum(float(amount) * _SECONDS[name] for amount, name in parts)
    else:
        raise ValueError("write a duration such as 90s, 15m, 1h30m or 2d")
    if total > MAX_SECONDS:
        raise ValueError("write a duration of at most 100 years")
    return total


def byte_count(text: str) -> int:
    """`500MB`, `1.5 GiB`, or a bare number of bytes."""
    match = re.fullmatch(rf"({_NUMBER}) ?([a-z]*)", _bare(text))
    if not match or match[2] not in _BYTES or (_BYTES[match[2]] == 1 and "." in match[1]):
        raise ValueError("write a size such as 200kB, 500MB or 5GB")
    return min(int(Decimal(match[1]) * _BYTES[match[2]]), MAX_WHOLE)


def share(text: str, most: float = 1) -> float:
    """`0.2` or `20%`."""
    match = re.fullmatch(rf"({_NUMBER}) ?(%?)", _bare(text))
    if match and (value := float(Decimal(match[1]) / (100 if match[2] else 1))) <= most:
        return value
    raise ValueError(f"write a share from 0 to {most:g}, such as 0.2 or 20%")


def ratio(text: str) -> float:
    """A share that may exceed 100%."""
    return share(text, MAX_RATIO)


def positive(read: Callable[[str], N]) -> Callable[[str], N]:
    """The same reader, refusing zero."""

    def read_positive(text: str) -> N:
        if not (value := read(text)):
            raise ValueError("write a value above zero")
        return value

    return read_positive


def _bare(text: str) -> str:
    return " ".join(text.lower().replace("_", "").split())
