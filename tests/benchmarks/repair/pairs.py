"""A site before and after a change, and what the table should hold afterwards."""

from dataclasses import dataclass

from tests.benchmarks.learn.lessons import differences

MAX_REPAIRS = 3  # a mended link may lead to pages that need a repair of their own


@dataclass(frozen=True)
class Pair:
    name: str
    spec: str  # with `@` for the site's address
    before: dict
    after: dict
    rows: list[dict] | None  # None where no repair is the right answer

    def break_site(self, site, project):
        """A good run, and then one on the changed site. Returns the result of that."""
        project.spec("shop", self.spec.replace("@/", site.url()))
        site.routes.update(self.before)
        project.run("shop")
        site.routes.clear()
        site.routes.update(self.after)
        return project.crawl("shop", code=None)

    def play(self, site, project):
        """The outcome, and what the commands said."""
        run, said, applied = self.break_site(site, project), "", False
        if not run.code:
            return "not held back", run.text
        for _ in range(MAX_REPAIRS):
            repair = project.winnow("repair", "shop", "--apply", code=None)
            said += repair.text
            if repair.code:
                break
            applied = True
            if not project.run("shop", code=None).code:
                break
        if not applied:
            return "refused", said
        if self.rows is None:
            return "wrong", said
        missing, extra = differences(self.rows, project.jsonl("artifacts/shop/rows.jsonl"))
        said += f"missing: {missing[:3]}\ngiven: {extra[:3]}\n"
        if any(not any(_part_of(row, whole) for whole in missing) for row in extra):
            return "wrong", said
        return "partly mended" if missing else "mended", said


def _part_of(row, whole):
    """Whether it only lacks values."""
    return all(value in (None, right) for value, right in zip(row, whole, strict=False))
