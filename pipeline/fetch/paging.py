"""The addresses of `fetch.paging`: counted, by cursor, or from the Link header."""

import re
from urllib.parse import quote, unquote_plus

from pipeline.fetch.answers import text_of_header
from pipeline.model.spec import Paging

_LINK = re.compile(r'<([^<>]*)>((?:[^,"<]|"[^"]*")*)')
_PARAMETER = re.compile(r';\s*([^\s;=]+)\s*=\s*("[^"]*"|[^\s;]+)')


def first_page(url: str, paging: Paging | None) -> str:
    """A number in the start URL stands, unless `from` names another than its default."""
    if paging is None or paging.kind != "count" or paging.param is None:
        return url
    if paging.first == 1 and _number(url, paging.param) is not None:
        return url
    return with_parameter(url, paging.param, str(paging.first))


def page_after(url: str, param: str, step: int) -> str:
    return with_parameter(url, param, str((_number(url, param) or 0) + step))


def with_parameter(url: str, name: str, value: str) -> str:
    """The rest of the query stays as it was written."""
    path, _, query = url.partition("?")
    pairs = query.split("&") if query else []
    keys = [pair.partition("=")[0] for pair in pairs]
    at = next((n for n, key in enumerate(keys) if unquote_plus(key) == name), len(pairs))
    key = keys[at] if at < len(pairs) else quote(name, safe="[]$")
    pairs[at : at + 1] = [f"{key}={quote(value, safe='')}"]
    return f"{path}?{'&'.join(pairs)}"


def next_in_link_header(header: str | None) -> str | None:
    for href, parameters in _LINK.findall(header or ""):
        rels = (value for name, value in _PARAMETER.findall(parameters.lower()) if name == "rel")
        if "next" in next(rels, "").strip("\"'").split():
            return text_of_header(href)
    return None


def _number(url: str, name: str) -> int | None:
    for pair in url.partition("?")[2].split("&"):
        key, _, value = pair.partition("=")
        if unquote_plus(key) == name and re.fullmatch(r"-?[0-9]{1,18}", value):
            return int(value)
    return None
