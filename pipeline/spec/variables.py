"""Fills `{name}` in start URLs and their bodies from `fetch.vars`."""

import itertools
import math
import re
from functools import partial
from typing import Any

from pipeline.model.addresses import without_fragment
from pipeline.spec.addresses import url_problem
from pipeline.spec.dates import date_problem, escaped
from pipeline.spec.hints import quoted, suggest
from pipeline.spec.post import PATH, Body
from pipeline.spec.problems import Problems
from pipeline.spec.sources import entries

MAX_START_URLS = 100_000
MAX_BODY_LENGTH = 30_000  # percent-encoded; it is part of the address that each row names
MAX_TOTAL_LENGTH = 100_000_000

_PLACEHOLDER = re.compile(r"\{([^\W\d][\w-]*)\}")
_TOO_MANY = f"the limit is {MAX_START_URLS:,} start URLs; use fetch.paging or a file in fetch.urls"


def start_urls(
    templates: list[tuple[str, str]],
    variables: dict[str, Any],
    body: Body | None,
    problems: Problems,
) -> tuple[str, ...]:
    """Every template, given with its path, under every combination of the names that it uses."""
    # Other braces in a body are its own, as in a GraphQL query.
    texts = body.texts if body else []
    posted = [name for text in texts for name in _PLACEHOLDER.findall(text) if name in variables]
    used = {name for _, template in templates for name in _PLACEHOLDER.findall(template)}
    used.update(posted)
    _check_dates([*templates, *((PATH, text) for text in texts)], variables, problems)
    values: dict[str, list[str]] = {}
    urls: list[str] = []
    for path, template in templates:
        names = list(dict.fromkeys(_PLACEHOLDER.findall(template) + posted))
        for name in names:
            if name not in values and (name in variables or not problems.under("fetch.vars")):
                values[name] = _values(name, variables, path, problems)
        choices = {name: values.get(name, []) for name in names}
        total = len(urls) + math.prod(map(len, choices.values()))
        if total > MAX_START_URLS:
            problems.add(path, f"this makes {total:,} URLs; {_TOO_MANY}")
            break
        for combination in itertools.product(*choices.values()):
            chosen = dict(zip(choices, combination, strict=True))
            url = _filled(template.strip(), chosen)
            if problem := url_problem(url):
                problems.add(path, problem)
                break
            if body:
                post = body.filled(partial(_PLACEHOLDER.sub, partial(_chosen, chosen)))
                limit = min(MAX_BODY_LENGTH, MAX_TOTAL_LENGTH // total)
                if len(post.text) > limit:
                    problems.add(PATH, f"the body is over the limit of {limit:,} characters")
                    break
                url = without_fragment(url) + post.fragment
            urls.append(url)
    for name in variables.keys() - used:
        message = f"no start URL uses it; write {quoted('{' + name + '}')} in one, or remove it"
        problems.lacks(f"fetch.vars.{name}", message, within="fetch.start")
    return tuple(dict.fromkeys(urls))


def _values(name: str, variables: dict[str, Any], path: str, problems: Problems) -> list[str]:
    if name not in variables:
        if date_problem(f"{{{name}}}"):  # `_check_dates` tells of that
            return []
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


def _check_dates(
    texts: list[tuple[str, str]], variables: dict[str, Any], problems: Problems
) -> None:
    for name, value in variables.items():
        texts += (one for one in entries(value, f"fetch.vars.{name}") if isinstance(one[1], str))
    for path, text in texts:
        unnamed = _PLACEHOLDER.sub(lambda found: "" if found[1] in variables else found[0], text)
        if problem := date_problem(unnamed):
            problems.add(path, problem)


def _chosen(chosen: dict[str, str], found: re.Match[str]) -> str:
    return chosen.get(found[1], found[0])


def _filled(template: str, chosen: dict[str, str]) -> str:
    url = ""
    for index, part in enumerate(_PLACEHOLDER.split(template)):
        # Before the query, a value may be several steps of a path, or a host with its port.
        url += escaped(chosen[part], "" if "?" in url else "/:") if index % 2 else part
    return url
