"""Workspaces with many specs: all of them due, and none."""

from contextlib import ExitStack
from itertools import pairwise

from tests.benchmarks.speed import shop
from tests.benchmarks.speed.measure import require, run, side_by_side, target
from tests.benchmarks.speed.workspaces import doit, fresh
from tests.support.site import Site

HOSTS, PAGES_A_HOST, ROWS_A_PAGE = 20, 30, 20
IDLE_SPECS = 50


def many_hosts(folder, runs, size):
    """20 specs on 20 hosts at 1 request a second, through to 20 CSV files"""
    pages, gaps = max(round(PAGES_A_HOST * size), 1), []

    def all_at_once():
        with ExitStack() as stack:
            sites = [_stocked(stack.enter_context(Site()), pages) for _ in range(HOSTS)]
            specs = {f"shop-{n}": shop.SPEC.format(site=s.url("")) for n, s in enumerate(sites)}
            project = fresh(folder / "winnow", **specs)
            project.write(".env", project.read(".env") + "DEFAULT_RATE_PER_SECOND=1\n")
            usage = doit(project)
        for name, site in zip(specs, sites, strict=True):
            require(len(project.csv(f"out/{name}.csv")) == pages * ROWS_A_PAGE, "rows are missing")
            require(len(site.hits) == 1 + pages, "a page was asked for twice")
            gaps.extend(later.at - earlier.at for earlier, later in pairwise(site.hits))
        return usage

    (ours,) = side_by_side(runs, {"Winnow": all_at_once})
    print(f"  robots.txt and {pages} pages a host, for which the pace alone needs {pages} s")
    target("time, of the pace's", ours.seconds / pages, at_most=1.1)
    target("shortest gap at a server, in s", min(gaps), at_least=1)


def nothing_due(folder, runs, size):
    """Bare doit with 50 specs and nothing due"""
    with Site() as site:
        spec = "schedule: weekly" + shop.SPEC.format(site=_stocked(site, 2).url(""))
        project = fresh(folder / "winnow", **{f"shop-{n}": spec for n in range(IDLE_SPECS)})
        doit(project)
        (folder / "dodo.py").touch()
        site.hits.clear()
        sides = {"Winnow": lambda: doit(project), "no tasks": lambda: run("doit", cwd=folder)}
        ours, empty = side_by_side(runs, sides)
    require(not site.hits, "a crawl was due")
    target("time, of an empty task file's", ours.seconds / empty.seconds, at_most=3)


def _stocked(site, pages):
    for number in range(pages):
        site[f"/{number}.html"] = shop.page(number, pages, ROWS_A_PAGE)
    return site
