"""Settings from the environment and `.env`, each checked by one reader."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pipeline.model.errors import SettingsError
from pipeline.model.settings import Settings
from pipeline.spec import units
from pipeline.spec.agent import checked_agent
from pipeline.spec.environment import EnvFile, read_env_file
from pipeline.spec.hints import closest, quoted

MAX_ROBOTS_CACHE_SECONDS = 86400
_NEARLY = 0.85  # stricter than for other hints, as a name this like a setting's is refused
_NO_AGENT = (
    ".env: USER_AGENT is not set; copy .env.example to .env, or add a line such as "
    'USER_AGENT="acme-prices/1.0 (+https://acme.example/bot)" with your own name and address'
)


def _robots_cache(text: str) -> float:
    if (age := units.seconds(text)) > MAX_ROBOTS_CACHE_SECONDS:
        raise ValueError(f"RFC 9309 allows 24 hours; write {MAX_ROBOTS_CACHE_SECONDS} or less")
    return age


def _robots_forbidden(text: str) -> str:
    if text.lower() not in ("allow", "refuse"):
        raise ValueError("write allow or refuse")
    return text.lower()


def _path(text: str) -> str:
    if not text.isprintable() or "://" in text:
        raise ValueError("write the path of a local file or folder")
    return os.path.expanduser(text)  # noqa: PTH111 - Path would raise for an unknown user


def _notify_url(text: str) -> str:
    if not re.match(r"[A-Za-z][A-Za-z0-9+.-]*://", text):
        raise ValueError("write an Apprise URL, such as json://host/path or mailto://...")
    return text


_READERS: dict[str, Callable[[str], Any]] = {
    "USER_AGENT": checked_agent,
    "DATABASE_PATH": _path,
    "SNAPSHOT_DIR": _path,
    "DEFAULT_RATE_PER_SECOND": units.positive(units.number),
    "ROBOTS_CACHE_SECONDS": _robots_cache,
    "ROBOTS_FORBIDDEN": _robots_forbidden,
    "REQUEST_TIMEOUT_SECONDS": units.positive(units.seconds),
    "PAGE_MAX_BYTES": units.positive(units.byte_count),
    "MEDIA_MAX_BYTES": units.positive(units.byte_count),
    "RUN_MAX_REQUESTS": units.positive(units.whole),
    "RUN_MAX_SECONDS": units.positive(units.seconds),
    "RUN_MAX_BYTES": units.positive(units.byte_count),
    "HOST_DAILY_REQUESTS": units.positive(units.whole),
    "SNAPSHOT_RETENTION_DAYS": lambda text: units.seconds(text, 86400) / 86400,
    "SNAPSHOT_ALERT_BYTES": units.positive(units.byte_count),
    "DRIFT_ROW_COUNT_TOLERANCE": units.ratio,
    "NOTIFY_URL": _notify_url,
    "CHROMIUM_PATH": _path,
    "EXTRACT_CLUSTER": str,
}


def load_settings(root: Path) -> Settings:
    """The workspace's settings. SettingsError lists everything that is wrong with them."""
    file = read_env_file(root)
    problems = [*file.problems, *_misspelt(file)]
    given = {name: os.environ.get(name, file.values.get(name, "")).strip() for name in _READERS}
    values = {}
    for name, text in given.items():
        try:
            if text:
                values[name.lower()] = _READERS[name](text)
        except ValueError as error:
            where = "environment" if name in os.environ else f".env:{file.lines[name]}"
            problems.append(f"{where}: {name}: {_found(name, text)}{error}")
    if not given["USER_AGENT"]:
        blanked = "USER_AGENT" in os.environ and "USER_AGENT" in file.values
        problems.append("environment: USER_AGENT is empty; unset it" if blanked else _NO_AGENT)
    if problems:
        raise SettingsError("\n".join(problems))
    return Settings(**values)


def _found(name: str, text: str) -> str:
    """Only a short, plain value is shown: an address or a runaway quote may hold a secret."""
    harmless = name != "NOTIFY_URL" and re.fullmatch(r"[\w .,%+-]{1,24}", text)
    return f"found {quoted(text)}; " if harmless else ""


def _misspelt(file: EnvFile) -> Iterator[str]:
    """Other names are welcome, since they feed `${NAME}`, unless one is nearly a setting."""
    for name, line in file.lines.items():
        derived = (re.fullmatch(rf"{known}(?:_\w+|\d+)|\w+_{known}", name) for known in _READERS)
        if name in _READERS or any(derived):
            continue
        cut_short = (known for known in _READERS if "_" in name and known.startswith(name + "_"))
        if meant := closest(name, _READERS, _NEARLY) or next(cut_short, None):
            yield f".env:{line}: {quoted(name)} is not a setting; did you mean {meant}?"
