"""Further redesigns, from the same real pages."""

import re
from dataclasses import replace

from tests.benchmarks.learn.derived import answered_by, with_hashed_names
from tests.benchmarks.learn.saved import sites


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
