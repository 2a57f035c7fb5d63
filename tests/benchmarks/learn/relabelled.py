"""Other fields and other lists on the public data's pages. The answers are model-labelled XPath."""

import json

from tests.benchmarks.learn.packages import cases_in, lesson, redesign
from tests.benchmarks.learn.saved import SavedSite
from tests.support.data import ROOT


def lessons(file):
    for name, case in cases_in(file) if ROOT.exists() else ():
        yield lesson(name, case, _pages(case, "pages"))


def redesigns():
    for name, case in cases_in("other_specs.yaml") if ROOT.exists() else ():
        yield redesign(name, case, _pages(case, "before"), _pages(case, "after"))


def _pages(case, part):
    site = SavedSite(case["site"], {}, ROOT / case["site"])
    pages = [{"file": f, "url_path": f"/{f}", "charset": "utf-8"} for f in case.get("files", ())]
    pages = pages or json.loads((site.folder / "case.json").read_text("utf-8"))[part]
    return [page | {"body": site.body(page)} for page in pages]
