"""How long the live pages take for a small run and a large one: python -m tests.benchmarks.pages"""

import statistics
import tempfile
import time
from pathlib import Path

from pipeline.report import paths
from pipeline.web.app import create_app
from tests.benchmarks import clicks
from tests.report.market import SPEC, listing, products
from tests.support.project import Project
from tests.support.site import Site

SIZES = (100, 100_000)
ROWS_A_PAGE = 1000
REPEATS = 7
PAGES = {
    "Overview": "/",
    "Accepted run": paths.run(1),
    "Quarantined run": paths.run(2),
    "Rows, first page": paths.rows("mugs"),
    "Rows, last page": paths.rows("mugs", page=10**6),
    "A run's rows, last page": paths.rows("mugs", 2, page=10**6),
    "A row's history": paths.history("mugs", "M-1"),
    "Search": paths.rows("mugs", q="number 77"),
    "CSV download": paths.rows("mugs", suffix=".csv"),
}


def stock(site, items):
    for start in range(0, len(items), ROWS_A_PAGE):
        end = start + ROWS_A_PAGE
        link = f'<a class="next" href="/{end}">Next</a>' if end < len(items) else ""
        site[f"/{start}"] = listing(items[start:end], link)


def measure(size):
    with tempfile.TemporaryDirectory() as folder, Site() as site:
        project = Project(Path(folder))
        project.spec("mugs", SPEC.format(url=site.url("/0")))
        stock(site, products(size))
        project.run("mugs")
        stock(site, products(size, factor=100))
        project.crawl("mugs", code="fail")
        client = create_app(project.root).test_client()
        figures = {name: f"{milliseconds(client, path):,.0f} ms" for name, path in PAGES.items()}
        report = project.root / "artifacts/mugs/report.html"
        return figures | {"Size of `report.html`": f"{report.stat().st_size / 1000:.0f} kB"}


def milliseconds(client, path):
    """Processor time, which other work on the machine does not stretch."""
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        assert client.get(path, buffered=True).status_code == 200
        times.append(time.process_time() - start)
    return statistics.median(times) * 1000


def main():
    columns = [measure(size) for size in SIZES]
    print("| Page |", " | ".join(f"{size:,} rows" for size in SIZES), "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(column[name] for column in columns), "|")
    clicks.main()


if __name__ == "__main__":
    main()
