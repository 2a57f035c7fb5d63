"""`${NAME}` references: filling them in, and keeping their values out of every message."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

from pipeline.model.errors import DeliveryError
from pipeline.spec.environment import REFERENCE

HIDDEN = "***"
_PASSWORD = re.compile(r"://[^/:@]*:(.*)@|[?&]password=([^&]*)")
# Libraries quote the parts of an address in their errors, so each part is hidden by itself.
_PARTS = re.compile(r"[^\s:/@?&=#]{4,}")


def names_in(text: str) -> list[str]:
    return REFERENCE.findall(text)


def expand(text: str, environment: Mapping[str, str], key: str) -> str:
    for name in names_in(text):
        if not environment.get(name):
            raise DeliveryError(f"{key} needs {name}: set it in the environment or in .env")
    return REFERENCE.sub(lambda match: environment[match[1]], text)


def passwords_in(address: str) -> list[str]:
    return [match[1] or match[2] or "" for match in _PASSWORD.finditer(address)]


def redact(message: str, secrets: Iterable[str]) -> str:
    whole = {form for secret in secrets for form in (secret, unquote(secret)) if form}
    parts = {part for secret in whole for part in _PARTS.findall(secret)}
    for text in sorted(whole | parts, key=len, reverse=True):
        message = message.replace(text, HIDDEN)
    return message
