"""PostgreSQL's manual from nginx, by every link of every page, beside Scrapy."""

import csv
from collections import Counter

from tests.benchmarks.speed.measure import require, run, side_by_side, target
from tests.benchmarks.speed.workspaces import PEERS, doit, fresh
from tests.support import nginx

SPEC = """
fetch:
  start: http://{host}/index.html
  next: a[href]
extract:
  fields:
    url: {{page: url}}
    title: title
    part: .navheader th[width]
    next: {{css: "link[rel=next]::attr(href)", as: url}}
  key: url
  schema: {{required: [url, title]}}
"""
CACHE = ("HTTPCACHE_ENABLED=1", "HTTPCACHE_POLICY=scrapy.extensions.httpcache.RFC2616Policy")
# By that policy's heuristic, old files stay fresh and the site would not be asked at all.
REVALIDATE = 'DEFAULT_REQUEST_HEADERS={"Cache-Control": "max-age=0"}'


def first_crawl(folder, runs, size):
    """A first crawl of the manual, through to a CSV file"""
    with nginx.serving(nginx.POSTGRES_DOCS, folder) as host:
        spec = SPEC.format(host=host)
        sides = {
            "Winnow": lambda: doit(fresh(folder / "winnow", manual=spec)),
            "Scrapy": lambda: _scrapy(folder, host),
        }
        ours, theirs = side_by_side(runs, sides)
    _compare(folder, "200", 2 * runs)
    target("time, of Scrapy's", ours.seconds / theirs.seconds, at_most=0.45)
    target("memory, of Scrapy's", ours.megabytes / theirs.megabytes, at_most=1)


def repeated_crawl(folder, runs, size):
    """The same crawl again, every page answered with 304"""
    with nginx.serving(nginx.POSTGRES_DOCS, folder) as host:
        project = fresh(folder / "winnow", manual=SPEC.format(host=host))
        doit(project)
        _scrapy(folder, host, *CACHE)
        sides = {
            "Winnow": lambda: doit(project, "run", "spec:manual", "refresh=1"),
            "Scrapy with its cache": lambda: _scrapy(folder, host, *CACHE, REVALIDATE),
        }
        ours, theirs = side_by_side(runs, sides)
    _compare(folder, "304", 2 * runs)
    target("time, of Scrapy's", ours.seconds / theirs.seconds, at_most=0.25)


def _scrapy(folder, host, *settings):
    options = [word for setting in settings for word in ("-s", setting)]
    spider = ("runspider", PEERS / "spider.py", "-a", f"url=http://{host}/index.html")
    return run("scrapy", *spider, "-O", "scrapy.csv", *options, cwd=folder)


def _compare(folder, status, crawls):
    """Both sides gave the same rows, and asked for each page once a crawl."""
    ours, theirs = _table(folder / "winnow/out/manual.csv"), _table(folder / "scrapy.csv")
    require(ours == theirs, "the rows differ")
    answers = Counter(line.split()[0] for line in (folder / "access.log").read_text().splitlines())
    require(answers[status] == crawls * len(ours), f"the server's answers were {answers}")
    print(f"  {len(ours):,} equal rows")


def _table(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return sorted(sorted(row.items()) for row in csv.DictReader(file))
