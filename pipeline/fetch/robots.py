"""robots.txt by RFC 9309, with answers that name the rule that decided."""

import re
import string
from collections.abc import Iterator

from pipeline.fetch.answers import without_bom
from pipeline.model.record import Record
from pipeline.model.wording import printable

MAX_ROBOTS_BYTES = 1 << 20
MAX_CRAWL_DELAY = 86400

_LINE = re.compile(rb"\s*([A-Za-z]+(?:[-_ ](?:agent|delay))?)\s*[:\s]\s*([^#]*)", re.IGNORECASE)
_TOKEN = re.compile(rb"[^/\s(;,]*")
_NUMBER = re.compile(rb"[0-9]*\.?[0-9]+")
_UNRESERVED = frozenset((string.ascii_letters + string.digits + "-._~").encode())
_SPELLING = re.compile(rb"%([0-9A-Fa-f]{2})|[^A-Za-z0-9\-._~/?:@!&()+,;=]")


class Decision(Record, frozen=True):
    allowed: bool
    rule: str  # the line that decided, or why none did

    def __str__(self) -> str:
        return f"{'allow' if self.allowed else 'disallow'} {self.rule}"


class _Rule(Record, frozen=True):
    parts: list[bytes]  # the pattern, split at its wildcards
    anchored: bool
    in_query: bool
    length: int
    decision: Decision

    def matches(self, target: bytes) -> bool:
        """Each part as early as it fits, which needs no backtracking."""
        first, *rest = self.parts
        if not target.startswith(first):
            return False
        position = len(first)
        for part in rest[:-1] if self.anchored else rest:
            position = target.find(part, position)
            if position < 0:
                return False
            position += len(part)
        if not self.anchored:
            return True
        return target.endswith(rest[-1], position) if rest else position == len(target)


class Robots:
    """What one file says to one crawler."""

    def __init__(self, body: bytes, agent: str) -> None:
        self.sitemaps: list[str] = []
        ours = agent.lower().encode()
        groups: dict[bytes, list[_Rule]] = {}
        delays: dict[bytes, float] = {}
        agents: set[bytes] = set()
        in_rules = False
        for number, key, value in _records(body):
            if key == b"useragent":
                if in_rules:
                    agents, in_rules = set(), False
                for token in {ours, b"*"} & set(_TOKEN.findall(value.lower())[:1]):
                    agents.add(token)
                    groups.setdefault(token, [])
            elif key in (b"allow", b"disallow"):
                in_rules = True
                for token in agents if value else ():
                    groups[token].append(_rule(key == b"allow", value, number))
            elif key == b"crawldelay" and (seconds := _NUMBER.match(value)):
                delays |= {token: max(delays.get(token, 0), float(seconds[0])) for token in agents}
            elif key == b"sitemap" and value:
                self.sitemaps.append(value.decode(errors="replace"))
        chosen = ours if ours in groups else b"*"
        self.crawl_delay = min(delays.get(chosen, 0), MAX_CRAWL_DELAY)
        self._rules = sorted(
            groups.get(chosen, []), key=lambda rule: (-rule.length, not rule.decision.allowed)
        )

    def decide(self, target: str) -> Decision:
        """`target` is the path and query, as they will be sent."""
        if target == "/robots.txt":
            return Decision(True, "robots.txt itself is always allowed")
        strict = _canonical(target.encode())
        loose = _loosened(strict)
        for rule in self._rules:
            if rule.matches(loose if rule.in_query else strict):
                return rule.decision
        return Decision(True, "no rule matches")


def _records(body: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    # Some files start with a byte-order mark that is cut short.
    lines = without_bom(body[:MAX_ROBOTS_BYTES]).lstrip(b"\xef\xbb").splitlines()
    if len(body) >= MAX_ROBOTS_BYTES:
        del lines[-1:]  # half an Allow would allow more than the whole
    for number, line in enumerate(lines, 1):
        if found := _LINE.match(line):
            yield number, found[1].lower().translate(None, b"-_ "), found[2].strip()


def _rule(allowed: bool, written: bytes, line: int) -> _Rule:
    anchored = written.endswith(b"$")
    pattern = b"*".join(map(_canonical, written.removesuffix(b"$").split(b"*")))
    shown = printable(written.decode(errors="replace"), 200)
    decision = Decision(allowed, f"{'Allow' if allowed else 'Disallow'}: {shown} (line {line})")
    parts = _loosened(pattern).split(b"*")
    return _Rule(parts, anchored, b"?" in pattern, len(pattern) + anchored, decision)


def _canonical(text: bytes) -> bytes:
    """One spelling for each octet. An escaped delimiter, such as %2F, stays distinct."""

    def respell(found: re.Match[bytes]) -> bytes:
        octet = int(found[1], 16) if found[1] else found[0][0]
        return bytes([octet]) if octet in _UNRESERVED else b"%%%02X" % octet

    return _SPELLING.sub(respell, text)


def _loosened(text: bytes) -> bytes:
    """In a query, `https://` and `https%3A%2F%2F` are the same."""
    path, mark, query = text.partition(b"?")
    return path + mark + query.replace(b"%3A", b":").replace(b"%2F", b"/")
