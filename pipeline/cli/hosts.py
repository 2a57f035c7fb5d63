"""`winnow robots` and `winnow unblock`."""

from collections.abc import Sequence
from pathlib import Path

import click

from pipeline.cli.context import echo_json, echo_lines, json_option, pass_workspace, workspace_root
from pipeline.fetch.policy import Policy
from pipeline.fetch.preflight import RobotsAnswer, check
from pipeline.fetch.robots import MAX_ROBOTS_BYTES, Decision, Robots
from pipeline.fetch.scope import split, without_credentials
from pipeline.model.errors import NotFoundError
from pipeline.parse.urls import request_url
from pipeline.spec import load_settings, product_token
from pipeline.store.crawl import hosts
from pipeline.store.workspace import Workspace


@click.command()
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
@click.option(
    "--file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Read the rules from this file, and contact no site.",
)
@click.option("--agent", metavar="NAME", help="Answer for this crawler instead of USER_AGENT.")
@json_option
def robots(urls: Sequence[str], file: Path | None, agent: str | None, as_json: bool) -> None:
    """Say whether robots.txt allows each URL, and by which rule."""
    answers = _from_file(urls, file, agent) if file else _from_sites(urls, agent)
    if as_json:
        echo_json(answers)
    else:
        echo_lines(f"{Decision(each.allowed, each.rule)}  {each.url}" for each in answers)


@click.command()
@click.argument("host")
@pass_workspace
def unblock(workspace: Workspace, host: str) -> None:
    """Allow requests again to a host that refused us.

    HOST is name:port, a bare name for all its ports, or a URL.
    """
    is_url = "://" in host
    asked = split(_sendable(host if is_url else f"http://{host}", "HOST")).host
    states = hosts.states(workspace)
    named = [s for s in states if s.host == asked or (not is_url and _name(s.host) == asked)]
    if not named:
        refusing = ", ".join(state.host for state in states if state.refusing_since) or "none"
        raise NotFoundError(f"{asked} has never been contacted. Hosts that refuse us: {refusing}")
    lifted = [state.host for state in named if state.refusing_since]
    for each in lifted:
        hosts.unblock(workspace.db, each)
    echo_lines([f"{each} is unblocked" for each in lifted] or [f"{asked} is not blocked"])


def _from_file(urls: Sequence[str], file: Path, agent: str | None) -> list[RobotsAnswer]:
    if agent is None:
        agent = load_settings(workspace_root()).user_agent
    with file.open("rb") as source:
        rules = Robots(source.read(MAX_ROBOTS_BYTES), product_token(agent))
    whole = (f"http://localhost{url}" if url.startswith("/") else url for url in urls)
    decisions = [rules.decide(split(_sendable(url, "URL")).target) for url in whole]
    delay = rules.crawl_delay or None
    return [
        RobotsAnswer(without_credentials(url), each.allowed, each.rule, crawl_delay=delay)
        for url, each in zip(urls, decisions, strict=True)
    ]


def _from_sites(urls: Sequence[str], agent: str | None) -> list[RobotsAnswer]:
    checked = [_sendable(url, "URL") for url in urls]
    with Workspace.open(workspace_root()) as workspace, Policy(workspace, None, checked) as policy:
        if agent is not None:
            policy.robots_cache.agent = product_token(agent)
        return [check(policy, url) for url in urls]


def _sendable(written: str, argument: str) -> str:
    url = request_url(written)
    if url is None:
        found = without_credentials(written)
        raise click.BadParameter(f"{found!r} is not an http or https URL", param_hint=argument)
    return url


def _name(host: str) -> str:
    name, _, port = host.rpartition(":")
    return name if port.isdecimal() else host
