"""What every type's reader starts from: a text in its normal form, its context, and its refusal."""

import re
import unicodedata
from collections.abc import Callable

from pipeline.model.errors import BadValueError
from pipeline.model.record import Record
from pipeline.model.wording import printable

MAX_VALUE_CHARS = 2000
SET_LOCALE = "set `extract.locale` (such as en_US or de_DE) or the field's `locale`"
USE_RE = "narrow the selector, or take the right part with `re`"

_MARKS = str.maketrans(
    dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\u061c\u2060\ufeff\xad", "")
    | dict.fromkeys("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069", "")
    | dict.fromkeys("’‘ʼ´`＇٬", "'")
    | dict.fromkeys("−﹣－‐‑", "-")
    | dict.fromkeys("‒—―", "–")
    | dict(zip("，،．％٪（）＋／：＄￡￥￦", ",,.%%()+/:$£¥₩", strict=True))
)
_OTHER_DIGIT = re.compile(r"[^\D0-9]")


class Context(Record, frozen=True):
    """What a value's meaning depends on besides its own text."""

    base_url: str = ""
    locale: str | None = None
    seen_at: str | None = None  # when the page's bytes were first seen: "now" for relative dates
    media: Callable[[str], str | None] | None = None  # from a file's URL to its stored path
    machine: bool = False  # text written for programs: `.` is the decimal mark in any locale
    unit: str = "g"  # that a quantity is given in


def normalise(text: str) -> str:
    """The text with ASCII digits and marks, and single plain spaces."""
    if len(text) > MAX_VALUE_CHARS:
        raise refusal(text, f"is over {MAX_VALUE_CHARS:,} characters, too long to read: {USE_RE}")
    if not text.isascii():
        text = _OTHER_DIGIT.sub(lambda m: str(unicodedata.decimal(m[0])), text.translate(_MARKS))
    return " ".join(text.split())


def refusal(text: str, reason: str) -> BadValueError:
    return BadValueError(f'"{printable(text, 60)}" {reason}')
