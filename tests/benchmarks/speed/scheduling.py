"""Workspaces with many specs: all of them due, and none."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from statistics import mean, median

from tests.benchmarks.speed import shop
from tests.benchmarks.speed.measure import require, run, side_by_side, target
from tests.benchmarks.speed.workspaces import doit, fresh
from tests.support.site import Site

ROWS_A_PAGE = 20
IDLE_SPECS = 50


def many_hosts(folder, runs, size):
    """20 specs on 20 hosts at 1 request a second, through to 20 CSV files"""
    _paced(folder, runs, 20, max(round(30 * size), 1), at_most=1.08)


def very_many_hosts(folder, runs, size):
    """200 specs on 200 hosts at 1 request a second, through to 200 CSV files"""
    ours = _paced(folder, runs, 200, max(round(60 * size), 1), at_most=1.5)
    target("memory, in MB", ours.megabytes, at_most=300)


def _paced(folder, runs, hosts, pages, at_most):
    gaps, lasts = [], []

    def all_at_once():
        with _sites(hosts, pages) as sites:
            specs = {f"shop-{n}": shop.SPEC.format(site=s.url("")) for n, s in enumerate(sites)}
            project = fresh(folder / "winnow", **specs)
            project.write(".env", project.read(".env") + "DEFAULT_RATE_PER_SECOND=1\n")
            usage = doit(project)
            lasts.append(time.monotonic() - max(site.hits[-1].at for site in sites))
        for name, site in zip(specs, sites, strict=True):
            require(len(project.csv(f"out/{name}.csv")) == pages * ROWS_A_PAGE, "rows are missing")
            require(len(site.hits) == 1 + pages, "a page was asked for twice")
            gaps.extend(later.at - earlier.at for earlier, later in pairwise(site.hits))
        return usage

    (ours,) = side_by_side(runs, {"Winnow": all_at_once})
    print(f"  robots.txt and {pages} pages a host, for which the pace alone needs {pages} s")
    print(
        f"  the mean gap is {mean(gaps):.3f} s, and {median(lasts):.1f} s follow the last request"
    )
    target("time, of the pace's", ours.seconds / pages, at_most=at_most)
    target("shortest gap at a server, in s", min(gaps), at_least=1)
    return ours


@contextmanager
def _sites(hosts, pages):
    """Their servers seldom wake, so as to leave the cores to Winnow."""
    sites = [_stocked(Site(f"127.0.1.{n + 1}", poll=1), pages) for n in range(hosts)]
    try:
        yield sites
    finally:
        with ThreadPoolExecutor(hosts) as threads:
            threads.map(Site.close, sites)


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
