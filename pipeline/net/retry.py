"""When a server asks us to come back."""

import re
from datetime import UTC

_SECONDS = re.compile(r"[0-9]{1,30}(\.[0-9]+)?")


def retry_after(value: str | None, now: float) -> float | None:
    """The seconds that a Retry-After header asks for, or None if it is absent or unreadable."""
    if not value:
        return None
    if _SECONDS.fullmatch(value.strip()):
        return float(value)
    moment = http_date(value)
    return None if moment is None else max(moment - now, 0.0)


def http_date(value: str) -> float | None:
    from email.utils import parsedate_to_datetime

    try:
        moment = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
