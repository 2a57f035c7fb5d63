"""The addresses of `fetch.paging`: counted, by cursor, or from the Link header."""

import re
from typing import Any
from urllib.parse import quote, unquote_plus

from pipeline.fetch.answers import text_of_header
from pipeline.model.addresses import JSON_MARKS, Post, post_in, without_fragment
from pipeline.model.errors import SpecError
from pipeline.model.record import from_json, to_json
from pipeline.model.spec import Paging

_WHOLE = re.compile(r"-?[0-9]{1,18}")
_LINK = re.compile(r'<([^<>]*)>((?:[^,"<]|"[^"]*")*)')
_PARAMETER = re.compile(r';\s*([^\s;=]+)\s*=\s*("[^"]*"|[^\s;]+)')


def first_page(url: str, paging: Paging | None) -> str:
    """A number in the start URL stands, unless `from` names another than its default."""
    if paging is None or paging.kind != "count" or paging.param is None:
        return url
    if paging.first == 1 and _number(url, paging.param) is not None:
        return url
    return with_parameter(url, paging.param, paging.first)


def page_after(url: str, param: str, step: int) -> str:
    return with_parameter(url, param, (_number(url, param) or 0) + step)


def with_parameter(url: str, name: str, value: str | int) -> str:
    """A POST has it in its body, unless its URL has it. The rest stays as it was written."""
    plain, post = without_fragment(url), _post_with(url, name)
    if post is None:
        path, _, query = plain.partition("?")
        return f"{path}?{_with_pair(query, name, value)}{url.removeprefix(plain)}"
    if post.kind == "form":
        return plain + Post("form", _with_pair(post.text, name, value)).fragment
    body = from_json(post.body, object)
    holder, key = _place_in(body, name)
    if type(holder.get(key)) is str:  # an API may refuse another type than its own page sent
        value = str(value)
    elif type(holder.get(key)) is int and _WHOLE.fullmatch(str(value)):
        value = int(value)
    holder[key] = value
    return plain + Post("json", quote(to_json(body), safe=JSON_MARKS)).fragment


def next_in_link_header(header: str | None) -> str | None:
    for href, parameters in _LINK.findall(header or ""):
        rels = (value for name, value in _PARAMETER.findall(parameters.lower()) if name == "rel")
        if "next" in next(rels, "").strip("\"'").split():
            return text_of_header(href)
    return None


def _number(url: str, name: str) -> int | None:
    post = _post_with(url, name)
    if post and post.kind == "json":
        holder, key = _place_in(from_json(post.body, object), name)
        value = str(holder.get(key))
    else:
        value = _value_in(post.text if post else _query_of(url), name) or ""
    return int(value) if _WHOLE.fullmatch(value) else None


def _post_with(url: str, name: str) -> Post | None:
    return post_in(url) if _value_in(_query_of(url), name) is None else None


def _query_of(url: str) -> str:
    return without_fragment(url).partition("?")[2]


def _value_in(query: str, name: str) -> str | None:
    pairs = (pair.partition("=") for pair in query.split("&"))
    return next((value for key, _, value in pairs if unquote_plus(key) == name), None)


def _with_pair(query: str, name: str, value: str | int) -> str:
    pairs = query.split("&") if query else []
    keys = [pair.partition("=")[0] for pair in pairs]
    at = next((n for n, key in enumerate(keys) if unquote_plus(key) == name), len(pairs))
    key = keys[at] if at < len(pairs) else quote(name, safe="[]$")
    pairs[at : at + 1] = [f"{key}={quote(str(value), safe='')}"]
    return "&".join(pairs)


def _place_in(body: Any, name: str) -> tuple[dict[str, Any], str]:
    """The object that holds a parameter such as `variables.page` or `requests.0.page`."""
    *steps, key = [name] if isinstance(body, dict) and name in body else name.split(".")
    for step in steps:
        if isinstance(body, list) and step.isdecimal() and int(step) < len(body):
            body = body[int(step)]
        else:
            body = body.setdefault(step, {}) if isinstance(body, dict) else None
    if not isinstance(body, dict):
        raise SpecError(f"fetch.paging.param: fetch.post.json has no object that could hold {name}")
    return body, key
