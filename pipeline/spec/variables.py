"""Fills `{name}` in start URLs from `fetch.vars`."""

import itertools
import math
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from pipeline.spec.addresses import url_problem
from pipeline.spec.hints import quoted, suggest
from pipeline.spec.problems import Problems

MAX_START_URLS = 100_000

_PLACEHOLDER = re.compile(r"\{([^\W\d][\w-]*)\}")
_TOO_MANY = f"the limit is {MAX_START_URLS:,} start URLs; use fetch.paging or a file in fetch.urls"


def start_urls(
    templates: list[tuple[str, str]], variables: dict[str, Any], problems: Problems
) -> tuple[str, ...]:
    """Every template, given with its path, under every combination of the names that it uses."""
    used = {name for _, template in templates for name in _PLACEHOLDER.findall(template)}
    values: dict[str, list[str]] = {}
    urls: list[str] = []
    for path, template in templates:
        names = list(dict.fromkeys(_PLACEHOLDER.findall(template)))
        for name in names:
            if name not in values and (name in variables or not problems.under("fetch.vars")):
                values[name] = _values(name, variables, path, problems)
        choices = {name: values.get(name, []) for name in names}
        total = len(urls) + math.prod(map(len, choices.values()))
        if total > MAX_START_URLS:
            problems.add(path, f"this makes {total:,} URLs; {_TOO_MANY}")
            break
        for url in _filled(template.strip(), choices):
            if problem := url_problem(url):
                problems.add(path, problem)
                break
            urls.append(url)
    for name in variables.keys() - used:
        message = f"no start URL uses it; write {quoted('{' + name + '}')} in one, or remove it"
        problems.lacks(f"fetch.vars.{name}", message, within="fetch.start")
    return tuple(dict.fromkeys(urls))


def _values(name: str, variables: dict[str, Any], path: str, problems: Problems) -> list[str]:
    if name not in variables:
        advice = suggest(name, variables) if variables else "add it there"
        problems.add(path, f"{quoted('{' + name + '}')} is not in fetch.vars; {advice}")
        return []
    value = variables[name]
    if isinstance(value, str):
        return problems.read(f"fetch.vars.{name}", value, _range) or []
    return list(value)


def _range(text: str) -> list[str]:
    """`1..20`, or `01..12` to keep the width. Any other text is a single value."""
    if ".." not in text:
        return [text]
    match = re.fullmatch(r"(-?[0-9]{1,18}) *\.\. *(-?[0-9]{1,18})", text.strip())
    if not match or int(match[1]) > int(match[2]):
        raise ValueError("write a rising range of whole numbers such as 1..20, or a list")
    numbers = range(int(match[1]), int(match[2]) + 1)
    if len(numbers) > MAX_START_URLS:
        raise ValueError(_TOO_MANY)
    width = len(match[1]) if match[1].startswith("0") else 0
    return [str(number).zfill(width) for number in numbers]


def _filled(template: str, choices: dict[str, list[str]]) -> Iterator[str]:
    parts = _PLACEHOLDER.split(template)
    for combination in itertools.product(*choices.values()):
        chosen = dict(zip(choices, combination, strict=True))
        url = ""
        for index, part in enumerate(parts):
            # Before the query, a value may be several steps of a path, or a host with its port.
            url += quote(chosen[part], safe="" if "?" in url else "/:") if index % 2 else part
        yield url
