"""A real site's saved pages before and after a redesign, through the real commands."""

from dataclasses import dataclass

import yaml

from tests.benchmarks.learn.saved import SavedSite, content_type
from tests.support.pages import SITE
from tests.support.site import Reply


@dataclass(frozen=True)
class SavedPair:
    saved: SavedSite
    rows = True  # each can be mended

    @property
    def name(self):
        return self.saved.name

    def play(self, site, project):
        """The outcome, and what the commands said."""
        case = self.saved.case
        starts = [site.url(page["url_path"]) for page in case["before"]]
        spec = {"fetch": {"start": starts}, "extract": case["spec"]}
        project.spec("shop", yaml.safe_dump(spec, sort_keys=False, allow_unicode=True))
        self._serve(site, case["before"])
        project.run("shop")
        self._serve(site, case["after"])
        if not (run := project.crawl("shop", code=None)).code:
            return "not held back", run.text
        repair = project.winnow("repair", "shop", "--apply", code=None)
        if repair.code:
            return "refused", repair.text
        accepted = not project.run("shop", code=None).code
        # The answers' addresses have no port.
        lines = project.read("artifacts/shop/rows.jsonl").replace(site.url(), f"{SITE}/")
        project.write("scored.jsonl", lines)
        rows = [
            (r["url"], r["data"] if r["valid"] else None) for r in project.jsonl("scored.jsonl")
        ]
        missing, wrong = self.saved.differences(rows)
        said = f"{repair.text}missing: {missing[:3]}\ngiven: {wrong[:3]}\n"
        if missing or wrong:
            return "wrong" if accepted else "applied, and held", said
        return "mended", said

    def _serve(self, site, pages):
        site.routes.clear()
        for page in pages:
            site[page["url_path"]] = Reply(self.saved.body(page), type=content_type(page))


def pairs(sites):
    return [SavedPair(site) for site in sites]
