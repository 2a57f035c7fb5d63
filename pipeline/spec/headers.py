"""`fetch.headers`: which may be written, and their values."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pipeline.model.errors import SpecError
from pipeline.model.spec import Problem, Spec
from pipeline.spec.environment import REFERENCE, load_environment
from pipeline.spec.problems import Problems

MAX_HEADER_LENGTH = 4000  # servers refuse a line of 8 kB

_NAME = re.compile(r"[-!#$%&'*+.^_`|~0-9a-zA-Z]+")
_VALUE = re.compile(rf"[ -~]{{1,{MAX_HEADER_LENGTH}}}")
_VALUE_RULE = f"one line of at most {MAX_HEADER_LENGTH:,} ASCII characters"
_REFUSED = {
    r"cookie2?|.*authorization": "Winnow never logs in",
    r"user-agent|referer|origin|sec-.*|.*forwarded.*|.*(?:real|client|connecting|originating)-ip": (
        "Winnow never poses as another client"
    ),
    r"host|connection|upgrade|te|expect|range|if-.*|proxy-.*|content-length|.*-encoding"
    r"|x-(?:http-)?method(?:-override)?": "how a request travels is not a spec's to say",
}


def read_headers(data: dict[str, Any], problems: Problems) -> dict[str, str] | None:
    """`data` is the `fetch` section."""
    headers = {name: value.strip() for name, value in data.get("headers", {}).items()}
    for name, value in headers.items():
        path, folded = f"fetch.headers.{name}", name.lower().replace("_", "-")
        if why := next((w for names, w in _REFUSED.items() if re.fullmatch(names, folded)), None):
            problems.add(path, f"this header is refused: {why}")
        elif not _NAME.fullmatch(name):
            problems.add(path, "a header's name has no spaces or colons; write one like Accept")
        elif not _VALUE.fullmatch(value):
            problems.add(path, f"a header's value is {_VALUE_RULE}")
        elif REFERENCE.search(value) and not data.keys() & {"start", "sitemap", "hosts"}:
            problems.add(path, "a secret goes only to a host that is named; add fetch.hosts")
    return headers or None


def secret_headers(spec: Spec, root: Path) -> dict[str, str]:
    """Those with a `${NAME}`, filled in. Raises SpecError, which never quotes a value."""
    written = {name: v for name, v in (spec.fetch.headers or {}).items() if REFERENCE.search(v)}
    environment = load_environment(root) if written else {}
    return {name: _filled(spec, name, value, environment) for name, value in written.items()}


def _filled(spec: Spec, header: str, text: str, environment: Mapping[str, str]) -> str:
    def value_of(found: re.Match[str]) -> str:
        value = environment.get(found[1], "").strip()
        if _VALUE.fullmatch(value):
            return value
        advice = f"make it {_VALUE_RULE}" if value else "set it in the environment or in .env"
        problem = Problem(f"fetch.headers.{header}", f"this needs {found[1]}: {advice}")
        raise SpecError(spec.locate(problem))

    return REFERENCE.sub(value_of, text)
