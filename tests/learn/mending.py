"""Learning and repair on pages that are held in memory."""

from pipeline.commands.learn import propose
from pipeline.commands.preview import SavedPage
from pipeline.learn.repair.mending import mend
from pipeline.learn.repair.proposal import RepairCase
from pipeline.model.errors import PageError
from pipeline.spec import parse_spec
from tests.support.pages import SITE, Crawled
from tests.support.site import Reply


def crawled(routes):
    crawl = Crawled()
    for path, answer in routes.items():
        reply = answer if isinstance(answer, Reply) else Reply(answer)
        crawl.add(path, reply.body, type=reply.type)
    return crawl


def learned(routes, example, *, fetch=False):
    """The spec's text from the first page, its rows on all of them, and its doubts."""
    crawl = crawled(routes)
    saved = {page.url: SavedPage(page, crawl.bodies[page.snapshot]) for page in crawl.pages}

    def get(url):
        if url not in saved:
            raise PageError("not found")
        return saved[url]

    pairs = example.items() if isinstance(example, dict) else example
    given = [(name, str(value)) for name, value in pairs]
    found = propose("new", list(saved.values())[:1], given, get if fetch else None)
    return found.spec.text, crawl.extract(found.spec).rows, found.draft.doubts


def repaired(repair):
    """All that the report says."""
    return "\n".join([*repair.diff, *repair.evidence, *repair.refusals])


def mended(text, before, after, suspects=(), examples=()):
    """The repair, and the rows that it gives. `suspects` are the fields that the gate named."""
    spec = parse_spec("shop", text.replace("@/", f"{SITE}/"))
    old, new = crawled(before), crawled(after)
    accepted = old.extract(spec).rows
    case = RepairCase(
        spec, accepted, old.pages, new.pages, new.bodies.get, frozenset(suspects), examples
    )
    repair = mend(case, lambda text: parse_spec("shop", text), lambda s: new.extract(s).rows)
    return repair, [row.data for row in new.extract(repair.spec).rows] if repair.spec else None
