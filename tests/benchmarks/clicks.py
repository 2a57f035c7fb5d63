"""How long the picker takes to answer a click on the saved real pages of `lessons`.

On each site's first page, the values of the example's row are clicked: beside the proposal, after
Clear, and then again as corrections. `python -m tests.benchmarks.clicks [SITE ...]`
"""

import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from pipeline.parse.markup.text import collapse
from tests.support.data import ROOT
from tests.support.project import Project
from tests.support.site import Site
from tests.web.picking import Picker, RefusedError, serve_lesson

LIMIT = 500  # milliseconds
KINDS = ("Beside the proposal", "The first after Clear", "A further column", "A correction")


@dataclass
class Timing:
    kind: str
    milliseconds: float  # of processor time
    refused: bool


def texts_of(nodes):
    """Each node's whole text without its spaces."""
    parts = [[node[3]] for node in nodes]
    texts = [""] * len(nodes)
    for number in reversed(range(len(nodes))):
        parent, tag, _, _, tail = nodes[number]
        is_shown = tag not in ("style", "head")
        texts[number] = "".join(collapse("".join(parts[number])).split()) if is_shown else ""
        parts[max(parent, 0)].insert(1, texts[number] + tail)
    return texts


def nodes_with(values, nodes):
    """For each value that the page shows, its node nearest to that of the one before."""
    texts, found = texts_of(nodes), []
    for value in sorted(values, key=len, reverse=True):
        equal = {n for n, text in enumerate(texts) if text == "".join(value.split()) != ""}
        innermost = sorted(equal - {nodes[n][0] for n in equal})
        if innermost:
            near = found[-1] if found else innermost[0]
            found.append(min(innermost, key=lambda n: abs(n - near)))
    return found


def timed(kind, picker, node, **step):
    click, refused = {"page": picker.state["first"], "node": node}, False
    start = time.process_time()
    try:
        answer = picker.call(
            "step", state=picker.state, step={"action": "pick", "click": click, **step}
        )
    except RefusedError:
        refused = True
    timing = Timing(kind, (time.process_time() - start) * 1000, refused)
    if not refused:
        picker.settle(answer)
    return timing


def clicks_on(name):
    """The time that the proposal took, that of each click, and whether the rows were right."""
    with tempfile.TemporaryDirectory() as folder, Site() as site:
        case = serve_lesson(site, name)
        path = case["pages"][0]["url_path"]
        picker = Picker(Project(Path(folder)))
        start = time.process_time()
        picker.open(site.url(path))
        timings = [Timing("Opening", (time.process_time() - start) * 1000, False)]
        view = picker.call("view", state=picker.state, url=site.url(path))
        nodes = nodes_with(case["example"].values(), view["nodes"])
        timings += [timed(KINDS[0], picker, node) for node in nodes]
        picker = Picker(Project(Path(folder))).open(site.url(path)).step("clear")
        timings += [timed(KINDS[1 + bool(picker.names)], picker, node) for node in nodes]
        for column, clicks in picker.state["examples"].items():
            timings += [timed(KINDS[3], picker, one["node"], column=column) for one in clicks[:1]]
        found = len(picker.shown["tabs"][0]["rows"]) or int(bool(picker.names))
        return timings, found, sum(row["page"] == path for row in case["expected"])


def summary(label, timings):
    times = [one.milliseconds for one in timings]
    cells = (
        len(times),
        sum(one <= LIMIT for one in times),
        f"{statistics.median(times):,.0f} ms",
        f"{max(times):,.0f} ms",
        sum(one.refused for one in timings),
    )
    return f"| {label} | {' | '.join(map(str, cells))} |"


def main(names=()):
    timings, right = [], 0
    names = names or [path.parent.name for path in sorted(ROOT.glob("lessons/*/case.json"))]
    for name in names:
        own, found, expected = clicks_on(name)
        timings += own
        right += found == expected
        times = " ".join(f"{one.milliseconds:.0f}{'!' * one.refused}" for one in own)
        print(f"{name}: {found} rows for {expected}; {times}", flush=True)
    print(f"| Click | Clicks | Within {LIMIT} ms | Median | Longest | Refused |")
    groups = {kind: [one for one in timings if one.kind == kind] for kind in (*KINDS, "Opening")}
    groups["All clicks"] = [one for one in timings if one.kind in KINDS]
    for label, group in groups.items():
        if group:
            print(summary(label, group))
    print(f"The clicks gave the expected number of rows on {right} of {len(names)} pages.")


if __name__ == "__main__":
    main(sys.argv[1:])
