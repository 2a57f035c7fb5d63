"""The `fetch` section."""

from typing import Any

from pipeline.model.spec import Chain, Fetch, Limits, Paging, Render, Source
from pipeline.spec import units
from pipeline.spec.addresses import read_host, url_problem
from pipeline.spec.catalog import name_problem
from pipeline.spec.headers import read_headers
from pipeline.spec.hints import quoted
from pipeline.spec.patterns import checked_pattern
from pipeline.spec.post import read_body
from pipeline.spec.problems import Problems
from pipeline.spec.sources import build_source, entries, optional_source
from pipeline.spec.variables import start_urls


def build_fetch(data: dict[str, Any] | None, name: str, problems: Problems) -> Fetch:
    if data is None:
        return Fetch()
    if not data.keys() & {"start", "urls", "sitemap"}:
        problems.lacks("fetch", "nothing says where to begin; add start, urls or sitemap")
    starts = entries(data.get("start"), "fetch.start")
    body = read_body(data, problems)
    return Fetch(
        start=start_urls(starts, data.get("vars", {}), body, problems),
        post=body is not None,
        headers=read_headers(data, problems),
        urls=_urls(data.get("urls"), name, problems),
        sitemap=_sitemaps(data.get("sitemap"), problems),
        match=problems.read("fetch.match", data.get("match"), checked_pattern),
        next=optional_source(data.get("next"), "fetch.next", problems),
        paging=_paging(data.get("paging"), problems),
        follow=_sources(data.get("follow"), "fetch.follow", problems),
        hosts=_hosts(data.get("hosts"), problems),
        rate=float(data["rate"]) if "rate" in data else None,
        limits=_limits(data.get("limits", {}), problems),
        render=_render(data.get("render", False), problems),
        media=_sources(data.get("media"), "fetch.media", problems),
        recheck=_recheck(data, problems),
    )


def _recheck(data: dict[str, Any], problems: Problems) -> float | None:
    def period(text: str) -> float:
        if text.strip()[-1:].isdigit():
            raise ValueError("write a duration with its unit, such as 14d")
        return units.seconds(text)

    if "recheck" in data and not data.keys() & {"sitemap", "follow"}:
        why = "only a sitemap or a listing can say that a page is unchanged"
        problems.lacks("fetch.recheck", f"{why}; add sitemap or follow", within="fetch")
    return problems.read("fetch.recheck", data.get("recheck"), units.positive(period))


def _sources(value: Any, path: str, problems: Problems) -> tuple[Source, ...]:
    return tuple(build_source(item, place, problems) for place, item in entries(value, path))


def _sitemaps(value: Any, problems: Problems) -> tuple[str, ...]:
    found = {path: url.strip() for path, url in entries(value, "fetch.sitemap")}
    for path, url in found.items():
        if problem := url_problem(url):
            problems.add(path, problem)
    return tuple(found.values())


def _hosts(value: Any, problems: Problems) -> tuple[str, ...]:
    hosts = []
    for path, text in entries(value, "fetch.hosts"):
        if "@" in text:
            problems.add(path, "credentials are refused. Winnow never logs in; write the host only")
        elif host := problems.read(path, text, read_host):
            hosts.append(host)
    return tuple(hosts)


def _urls(value: Any, name: str, problems: Problems) -> str | Chain | None:
    if not isinstance(value, dict):
        if value and "://" in value:
            problems.add("fetch.urls", "found a URL; name a file here, or move it to fetch.start")
        return str(value) if value else None
    chain = Chain(value.get("spec", ""), value.get("field", "url"))
    if chain.spec == name:
        problems.add("fetch.urls.spec", "a spec cannot take its URLs from itself; name another")
    elif problem := name_problem(chain.spec):
        problems.lacks("fetch.urls.spec", problem, within="fetch.urls")
    return chain


def _paging(value: Any, problems: Problems) -> Paging | None:
    path = "fetch.paging"
    if value is None:
        return None
    if value in ("link", {"link": True}):
        return Paging("link")
    if isinstance(value, str):
        problems.add(
            path, f"found {quoted(value)}; write link, or a mapping such as {{param: page}}"
        )
        return None
    if value.get("link"):
        problems.add(path, "link follows the Link header and takes no other key; remove the rest")
    if "param" not in value:
        problems.lacks(path, "param is missing; name the query parameter that selects a page")
    if "cursor" in value and value.keys() & {"from", "step"}:
        problems.add(path, "from and step count pages, which a cursor replaces; keep one kind")
    if value.get("step") == 0:
        problems.add(f"{path}.step", "found 0, which never leaves the first page; write 1 or more")
    return Paging(
        kind="cursor" if "cursor" in value else "count",
        param=value.get("param"),
        first=int(value.get("from", 1)),
        step=int(value.get("step", 1)),
        items=optional_source(value.get("items"), f"{path}.items", problems),
        cursor=optional_source(value.get("cursor"), f"{path}.cursor", problems),
    )


def _limits(data: dict[str, Any], problems: Problems) -> Limits:
    return Limits(
        requests=int(data["requests"]) if "requests" in data else None,
        seconds=problems.read("fetch.limits.time", data.get("time"), units.positive(units.seconds)),
        bytes=problems.read(
            "fetch.limits.bytes", data.get("bytes"), units.positive(units.byte_count)
        ),
    )


def _render(value: Any, problems: Problems) -> Render | None:
    if isinstance(value, bool):
        return Render() if value else None
    if "clicks" in value and "click" not in value:
        problems.lacks("fetch.render", "clicks needs click, the selector of the button; add it")
    counts = {key: int(value[key]) for key in ("scroll", "clicks") if key in value}
    paths = entries(value.get("post"), "fetch.render.post")
    for place, path in paths:
        if not path.startswith("/"):
            problems.add(place, f"found {quoted(path)}; write a path's start, such as /api/search")
    return Render(**value | counts | {"post": tuple(path for _, path in paths)})
