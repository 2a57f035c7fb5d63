"""How long the picker takes to answer a click on the saved real pages of `lessons`.

On each site's first page, the proposal is cleared, and the values of the example's row are clicked.
"""

import statistics
import tempfile
import time
from pathlib import Path

from pipeline.parse.markup.text import collapse
from tests.support.data import ROOT
from tests.support.project import Project
from tests.support.site import Site
from tests.web.picking import Picker, RefusedError, serve_lesson

LIMIT = 500  # milliseconds


def texts_of(nodes):
    """Each node's whole text without its spaces, or None if the page does not show it."""
    parts = [[node[3]] for node in nodes]
    texts = [""] * len(nodes)
    for number in reversed(range(len(nodes))):
        parent, tag, _, _, tail = nodes[number]
        texts[number] = "" if tag == "style" else "".join(collapse("".join(parts[number])).split())
        parts[max(parent, 0)].insert(1, texts[number] + tail)
    return texts


def clicks_on(name):
    """The processor time of each click in milliseconds, and how many were refused."""
    with tempfile.TemporaryDirectory() as folder, Site() as site:
        case = serve_lesson(site, name)
        url = site.url(case["pages"][0]["url_path"])
        picker = Picker(Project(Path(folder))).open(url).step("clear")
        nodes = picker.call("view", state=picker.state, url=url)["nodes"]
        texts = texts_of(nodes)
        times, refused, last = [], 0, None
        for value in sorted(case["example"].values(), key=len, reverse=True):
            equal = {n for n, text in enumerate(texts) if text == "".join(value.split()) != ""}
            places = sorted(equal - {nodes[n][0] for n in equal})  # a click lands on the innermost
            if places:
                last = min(places, key=lambda n: abs(n - (last or places[0])))
                start = time.process_time()
                try:
                    picker.step("pick", click={"page": url, "node": last})
                except RefusedError:
                    refused += 1
                times.append((time.process_time() - start) * 1000)
        return times, refused


def main():
    measured = [clicks_on(path.parent.name) for path in sorted(ROOT.glob("lessons/*/case.json"))]
    times = sorted(one for each, _ in measured for one in each)
    if times:
        print(
            f"{len(times)} clicks on {len(measured)} sites: "
            f"median {statistics.median(times):.0f} ms, longest {times[-1]:.0f} ms, "
            f"{sum(one <= LIMIT for one in times)} within {LIMIT} ms, "
            f"{sum(refused for _, refused in measured)} refused"
        )
