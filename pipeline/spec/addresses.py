"""What a URL or a host name in a user's file must look like."""

import re
from urllib.parse import urlsplit

from pipeline.spec.hints import quoted

MAX_URL_LENGTH = 8000

_HOST = r"\[[0-9a-f:.]+\]|[\w-]+(?:\.[\w-]+)*\.?"
# Settles most of a long list at a fraction of the cost of parsing.
_ORDINARY = re.compile(r"https?://[a-z0-9.-]{1,253}(?::[1-9][0-9]{0,3})?/[^\s:]{0,2000}")
_CREDENTIALS = (
    "credentials in a URL are refused. Winnow never logs in: it reads only what is public; "
    "remove the part before the @"
)


def url_problem(url: str) -> str | None:
    """Why this cannot be requested, without repeating any password in it."""
    if _ORDINARY.fullmatch(url):
        return None
    if re.match(r"(?:[a-zA-Z]+:[/\\]+)?[^/?#\s]*:[^/?#]*@|[a-zA-Z]+:[/\\]+[^/?#]*@", url[:2000]):
        return _CREDENTIALS
    if len(url) > MAX_URL_LENGTH:
        return f"this URL is over the limit of {MAX_URL_LENGTH:,} characters"
    if not url.lower().startswith(("http://", "https://")):
        advice = "write a full URL that starts with http:// or https://"
    elif re.search(r"[\t\n]|[\s,;|]https?://", url):
        advice = "write one URL at a time, or percent-encode the inner one"
    elif not _has_host(url):
        advice = "its host or port is not valid"
    else:
        return None
    return f"found {quoted(url.rpartition('@')[2])}; {advice}"


def read_host(text: str) -> str:
    """`cdn.example.org` or `localhost:8080`, also when it is written as a site's address."""
    host = re.sub(r"^https?://|/$", "", text.strip().lower())
    if not re.fullmatch(rf"(?:{_HOST})(?::[0-9]{{1,5}})?", host):
        raise ValueError("write one host name, such as cdn.example.org, with no wildcard or path")
    return host


def _has_host(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.port != 0 and bool(re.fullmatch(r"[^\s<>{}|^\\,;\"*]+", parts.hostname or ""))
    except ValueError:
        return False
