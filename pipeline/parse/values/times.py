"""Finding a time of day, and its zone, in a text."""

import re
from datetime import time, timedelta, timezone

from pipeline.parse.values.text import USE_RE, refusal

_TIME = re.compile(
    r"(?<![\d:+])(?P<hour>\d\d?)"
    r"(?:(?:[:h時时시]| h |\.(?=\d\d ?(?:[ap]\.?m|uhr))) ?(?P<minute>\d\d?)[分분]?"
    r"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?|(?= ?(?:[ap]\.?m|uhr|h)\b))"
    r"(?: ?(?P<half>[ap])\.? ?m\b\.?| ?(?:uhr|h)\b)?",
    re.I,
)
_OFFSET = re.compile(r" ?\(?(?:UTC|GMT)? ?([-+])(\d\d?):?(\d\d)?(?![\d:])")
_ZONE = re.compile(
    r",? ?\(?(Z|UTC?|MSK|ME[S]?Z|[A-Z]{1,4}T|[A-Z][a-z]+/\w+|(?:[A-Z][a-z]+ ){1,3}Time"
    r"|Eastern|Central|Mountain|Pacific)\b"
)
_NOON = re.compile(r"(?:\b12(?::00)? ?)?\b(?:noon|midday)\b", re.I)
# "10:00-12:00" is a span, while "10:00:00-05:00" and "10:00 -0500" have an offset.
_SPAN = re.compile(
    r"(?:\d|[ap]\.?m\.?)(?: - | ?– ?| (?:to|until|bis) )\d"
    r"|(?:\d|[ap]\.?m\.?)-\d\d?(?::\d\d)? ?[ap]\.?m"
    r"|(?<![\d:])\d\d?:\d\d-[12]\d:\d\d",
    re.I,
)
# Only abbreviations that name one offset: CST, IST and the like name several.
_ZONES = (
    "PST -8, PDT -7, MST -7, MDT -6, CDT -5, EST -5, EDT -4, Z 0, UT 0, UTC 0, GMT 0, WET 0, "
    "WEST 1, BST 1, CET 1, MEZ 1, CEST 2, MESZ 2, EET 2, EEST 3, MSK 3, HKT 8, SGT 8, JST 9, "
    "KST 9, AEST 10, AEDT 11, NZST 12, NZDT 13"
)
_HOURS = {name: int(hours) for name, hours in map(str.split, _ZONES.split(","))}
_HALVES = dict.fromkeys(("午前", "上午", "오전"), "a") | dict.fromkeys(
    ("午後", "下午", "晚上", "오후"), "p"
)


def find_time(rest: str, text: str) -> time:
    """The time in what is left of `text` without its date. Midnight where there is none."""
    rest = _NOON.sub("12:00 pm", rest)
    if _SPAN.search(rest):
        raise refusal(text, f"holds more than one time of day: {USE_RE}")
    match = _TIME.search(rest)
    if not match:
        if re.search(r"\d", rest):
            raise refusal(text, f"has digits that are not a time of day: {USE_RE}")
        return time()
    hour = int(match["hour"])
    half = match["half"] or next((half for word, half in _HALVES.items() if word in rest), None)
    if half and hour <= 12:
        hour = hour % 12 + (12 if half.lower() == "p" else 0)
    microsecond = int((match["fraction"] or "")[:6].ljust(6, "0"))
    try:
        zone = _zone(rest[match.end() :], text)
        return time(hour, int(match["minute"] or 0), int(match["second"] or 0), microsecond, zone)
    except ValueError:
        raise refusal(text, "is not a time of day") from None


def _zone(after: str, text: str) -> timezone | None:
    if match := _OFFSET.match(after):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        return timezone(-offset if match[1] == "-" else offset)
    if match := _ZONE.match(after):
        if match[1] not in _HOURS:
            raise refusal(text, f"is in the zone {match[1]}, which has no one offset: {USE_RE}")
        return timezone(timedelta(hours=_HOURS[match[1]]))
    return None
