"""A repair of pages that are held in memory."""

from pipeline.learn.repair.mending import mend
from pipeline.learn.repair.proposal import RepairCase
from pipeline.spec import parse_spec
from tests.support.pages import SITE, Crawled
from tests.support.site import Reply


def crawled(routes):
    crawl = Crawled()
    for path, answer in routes.items():
        reply = answer if isinstance(answer, Reply) else Reply(answer)
        crawl.add(path, reply.body, type=reply.type)
    return crawl


def mended(text, before, after, suspects=()):
    """The repair, and the rows that it gives. `suspects` are the fields that the gate named."""
    spec = parse_spec("shop", text.replace("@/", f"{SITE}/"))
    old, new = crawled(before), crawled(after)
    accepted = old.extract(spec).rows
    case = RepairCase(spec, accepted, old.pages, new.pages, new.bodies.get, frozenset(suspects))
    repair = mend(case, lambda text: parse_spec("shop", text), lambda s: new.extract(s).rows)
    return repair, [row.data for row in new.extract(repair.spec).rows] if repair.spec else None
