"""What robots.txt says about a spec's starting points, before its crawl."""

from collections.abc import Sequence

from pipeline.fetch.discovery import MALFORMED, starting_points
from pipeline.fetch.policy import Policy
from pipeline.fetch.scope import split, without_credentials
from pipeline.fetch.stops import BarredError, StopError
from pipeline.model.record import Record
from pipeline.model.spec import Spec
from pipeline.parse.urls import request_url
from pipeline.store.workspace import Workspace

MAX_CHECKED_URLS = 100


class RobotsAnswer(Record, frozen=True):
    """An entry of `robots.json`."""

    url: str
    allowed: bool
    rule: str  # the deciding rule, or the reason why none was consulted
    status: int | None = None  # of robots.txt
    fetched_at: str | None = None
    age_seconds: int | None = None
    crawl_delay: float | None = None


def check_robots(workspace: Workspace, spec: Spec, seeds: Sequence[str]) -> list[RobotsAnswer]:
    """The crawl that follows takes over any failure found here, instead of asking again."""
    urls = dict.fromkeys(visit.url for visit in starting_points(spec, seeds[:MAX_CHECKED_URLS]))
    with Policy(workspace, spec, urls) as policy:
        answers = [check(policy, url) for url in urls]
        policy.robots_cache.hand_over(spec.name)
    return answers


def check(policy: Policy, written: str) -> RobotsAnswer:
    url, shown = request_url(written), without_credentials(written)
    if url is None:
        return RobotsAnswer(shown, False, MALFORMED)
    try:
        rules = policy.rules(url)
    except (BarredError, StopError) as error:
        return RobotsAnswer(shown, False, str(error))
    decision, site = rules.decide(split(url).target), rules.site
    return RobotsAnswer(
        url=shown,
        allowed=decision.allowed,
        rule=decision.rule,
        status=site.robots_status,
        fetched_at=site.robots_fetched_at,
        age_seconds=int(site.age(policy.workspace.clock.now()) or 0),
        crawl_delay=rules.robots.crawl_delay or None,
    )
