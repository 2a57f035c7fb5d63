"""How a text that is not a value is reported, and how long one may be."""

from pipeline.model.errors import BadValueError
from pipeline.model.wording import printable

MAX_VALUE_CHARS = 2000
SET_LOCALE = "set `extract.locale` (such as en_US or de_DE) or the field's `locale`"
USE_RE = "narrow the selector, or take the right part with `re`"


def refusal(text: str, reason: str) -> BadValueError:
    return BadValueError(f'"{printable(text, 60)}" {reason}')


def check_length(text: str) -> None:
    if len(text) > MAX_VALUE_CHARS:
        raise refusal(text, f"is over {MAX_VALUE_CHARS:,} characters, too long to read: {USE_RE}")
