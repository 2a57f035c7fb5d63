"""Further redesigns, from the same real pages."""

import re
from dataclasses import dataclass, replace
from functools import partial

import yaml

from pipeline.learn.repair.mending import mend
from pipeline.learn.repair.proposal import RepairCase
from pipeline.spec import parse_spec
from tests.benchmarks.learn.derived import answered_by, with_hashed_names
from tests.benchmarks.learn.saved import SavedSite, sites, values_of
from tests.learn.mending import repaired


def reversed_redesigns():
    """The answers' XPath is the spec, and the old spec's rows on the old pages are the answers."""
    for site in sites("redesigns"):
        case = site.case
        old = answered_by(case["spec"], replace(site, case={"pages": case["before"]})).case
        pages = {"before": case["after"], "after": case["before"], "spec": _spec(case)}
        yield replace(site, case=old | pages)


def restyled_lessons():
    """Those whose answers' XPath names a class or an id, and so breaks."""
    for site in sites("lessons"):
        if re.search(r"@class|@id", str(site.case.get("xpath"))):
            before, spec = site.case["pages"], _spec(site.case)
            after = with_hashed_names(site)
            known = answered_by(spec, site).case
            if known["expected"]:  # the answers' XPath may need a locale too
                yield replace(site, case=known | {"before": before, "after": after, "spec": spec})


def _spec(case):
    rows, fields = case["xpath"]["rows"], case["xpath"]["fields"]
    types = case["types"] | {name: "money" for name in fields if "price" in name}
    typed = {name: {"xpath": path, "as": types[name]} for name, path in fields.items()}
    if rows == "/html":
        return {"fields": typed | {"url": {"page": "url"}}, "key": "url"}
    return {"rows": {"xpath": rows}, "fields": typed}


@dataclass(frozen=True)
class PartlyKnown:
    """A redesign in which every third row is new. In memory, so no gate holds a wrong one back."""

    saved: SavedSite
    rows = True

    @property
    def name(self):
        return self.saved.name

    def play(self, site, project):
        case = self.saved.case
        before, after = self.saved.crawl(case["before"]), self.saved.crawl(case["after"])
        fetch = {"start": [page.url for page in before.pages]}
        text = yaml.safe_dump({"fetch": fetch, "extract": case["spec"]}, allow_unicode=True)
        spec = parse_spec("shop", text)
        rows = {row.key: row for row in before.extract(spec).rows if row.valid}.values()
        known = [row for number, row in enumerate(rows) if number % 3 != 1]
        repair = mend(
            RepairCase(spec, known, before.pages, after.pages, after.bodies.get),
            partial(parse_spec, "shop"),
            lambda mended: after.extract(mended).rows,
        )
        if repair.spec is None:
            return "refused", repaired(repair)
        missing, wrong = self.saved.differences(values_of(after.extract(repair.spec).rows))
        said = f"{repaired(repair)}\nmissing: {missing[:3]}\ngiven: {wrong[:3]}\n"
        return "wrong" if missing or wrong else "mended", said
