import argparse
import os
import platform
import tempfile
from importlib.util import find_spec
from pathlib import Path

from tests.benchmarks.speed import crawling, extracting, scheduling

# Each case with its number of runs.
CASES = {
    "crawl": (crawling.first_crawl, 5),
    "recrawl": (crawling.repeated_crawl, 5),
    "edit": (extracting.after_an_edit, 3),
    "changed": (extracting.after_a_small_change, 3),
    "pace": (scheduling.many_hosts, 3),
    "hosts": (scheduling.very_many_hosts, 1),
    "idle": (scheduling.nothing_due, 15),
    "file": (extracting.a_price_list, 1),
    "scale": (extracting.at_scale, 3),
}


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks.speed")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of: {', '.join(CASES)}")
    parser.add_argument("--runs", type=int, help="how many runs each median is taken from")
    parser.add_argument("--size", type=float, default=1, help="scales the generated sites")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores")
    if heavy := [name for name in ("pandas", "numpy") if find_spec(name)]:
        print(f"sqlite-utils imports {' and '.join(heavy)} here, which a plain install lacks")
    for name in options.cases or CASES:
        case, runs = CASES[name]
        runs = options.runs or runs
        print(f"{name}: {case.__doc__} (median of {runs}; load {os.getloadavg()[0]:.1f})")
        with tempfile.TemporaryDirectory() as folder:
            Path(folder).chmod(0o755)  # nginx serves as another user
            case(Path(folder), runs, options.size)


if __name__ == "__main__":
    main()
