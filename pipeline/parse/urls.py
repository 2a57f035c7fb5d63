"""URLs as a browser reads them (the WHATWG URL standard)."""

import re
import string
from functools import lru_cache

from ada_url import join_url

from pipeline.model.addresses import post_fragment, route_in

_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
# An escape, or a character that some write bare and others escaped.
_SPELLING = re.compile(r"%([0-9A-Fa-f]{2})|[\[\]|^{}`'!()*]")
_TRACKING = re.compile(r"utm_[a-z_]+|gclid|fbclid|msclkid|mc_cid|mc_eid")
# Parameters that web platforms carry a session in. `sid` and `session_id` also number stories and
# talks, so those count only if the value is as long as a random token.
_SESSION = (
    r"(?:(?:jsessionid|phpsessid|aspsessionid\w*|oscsid|zenid|cfid|cftoken)=[^&;#?/]*"
    r"|(?:(?:force_)?sid|sess(?:ion)?_?id)=[0-9a-z]{26,}(?![^&;#?/]))"
)
_SESSION_IN_PATH = re.compile(rf";{_SESSION}|/\((?:[A-Z]\([\w-]+\))*S\(\w{{24}}\)\)(?=/)", re.I)
_SESSION_IN_QUERY = re.compile(_SESSION, re.I)
_MAY_HAVE_SESSION = re.compile(r"(?:id|token)=|aspsessionid|S\(", re.I)
# Most links are such a path, in which the standard has nothing to escape, drop or fold.
_PLAIN_PATH = re.compile(r"(?:/?[\w-][\w.-]*+)++/?(?:#[\w.-]*)?", re.A)


def resolve(base: str, href: str) -> str | None:
    """Where `href` leads from `base`, in any scheme and with its fragment. None if malformed."""
    if _PLAIN_PATH.fullmatch(href) and (folder := _folder(base, href[0] == "/")):
        return folder + href
    return _joined(base, href)


@lru_cache(maxsize=256)
def _folder(base: str, is_rooted: bool) -> str | None:
    """What a plain path is added to, if the base is on the web."""
    folder = sendable(_joined(base, "/" if is_rooted else "./"))
    return folder[:-1] if folder and is_rooted else folder


def _joined(base: str, href: str) -> str | None:
    for start in (base, "about:blank"):  # an absolute `href` needs no usable base
        try:
            return join_url(start, href)
        except ValueError:
            if href.lstrip().startswith("#"):
                break
    return None


def request_url(url: str) -> str | None:
    """The URL as it is sent: normalised and without a fragment. None unless it is http(s)."""
    return sendable(resolve(url, url))


def sendable(resolved: str | None) -> str | None:
    """`request_url` for what `resolve` returned."""
    if resolved is None or not resolved.startswith(("http://", "https://")):
        return None
    return resolved.partition("#")[0]


def without_session(url: str) -> str:
    """The URL without the id of a visitor's session, which is new on every visit."""
    if not (("=" in url or "(" in url) and _MAY_HAVE_SESSION.search(url)):
        return url
    address, hash_mark, fragment = url.partition("#")
    path, mark, query = address.partition("?")
    kept = [pair for pair in query.split("&") if not _SESSION_IN_QUERY.fullmatch(pair)]
    query = _SESSION_IN_PATH.sub("", mark + "&".join(kept)) if kept else ""
    return _SESSION_IN_PATH.sub("", path) + query + hash_mark + fragment


def identity(url: str) -> str:
    """A text that is equal for all spellings of one page. It is for comparing, never for sending.

    Beyond `request_url`, it ignores how characters are escaped, the order of differently named
    query parameters, and the parameters that only track a visitor or a session. The body of a POST
    and a script's route do tell pages apart.
    """
    if "#" in url:
        return identity(url.partition("#")[0]) + (post_fragment(url) or route_in(url))
    path, _, query = without_session(request_url(url) or url).partition("?")
    path = _SPELLING.sub(_respell, path)
    if not query:
        return path
    pairs = _SPELLING.sub(_respell, query.replace("+", "%20")).split("&")
    kept = [pair for pair in pairs if pair and not _TRACKING.fullmatch(_name(pair))]
    return f"{path}?{'&'.join(sorted(kept, key=_name))}" if kept else path


def _name(pair: str) -> str:
    return pair.partition("=")[0]


def _respell(match: re.Match[str]) -> str:
    code = int(match[1], 16) if match[1] else ord(match[0])
    return chr(code) if chr(code) in _UNRESERVED else f"%{code:02X}"
