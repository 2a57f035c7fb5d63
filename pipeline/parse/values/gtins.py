"""The type `gtin`: EAN, UPC and ISBN-13 numbers."""

import re

from pipeline.parse.values.text import normalise, refusal

_LENGTHS = (8, 12, 13, 14)
_LABELLED = re.compile(
    r"(?:(?:GTIN|EAN|UPC|ISBN|JAN)(?:-?(?:8|1[234]|A)\b)?|[^\W\d]+(?: [^\W\d]+)*)?"
    r"[ :#.]*(\d[\d -]*)",
    re.I,
)


def read_gtin(text: str) -> str:
    """The digits as written, leading zeros included, once their check digit is seen to agree."""
    match = _LABELLED.fullmatch(normalise(text))
    digits = re.sub(r"\D", "", match[1]) if match else ""
    if len(digits) not in _LENGTHS or not int(digits):
        raise refusal(text, "is not a GTIN, which has 8, 12, 13 or 14 digits")
    expected = _check_digit(digits[:-1])
    if digits[-1] != expected:
        raise refusal(text, f"is not a GTIN: its check digit should be {expected}")
    return digits


def _check_digit(body: str) -> str:
    return str(-(3 * sum(map(int, body[::-2])) + sum(map(int, body[-2::-2]))) % 10)
