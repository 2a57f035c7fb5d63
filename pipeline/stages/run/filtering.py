"""Shows the gate the site as it is, though `extract.where` keeps some rows out of the table."""

from collections.abc import Iterator
from itertools import chain

from msgspec.structs import replace

from pipeline.model.quality import Baseline, Candidate, Verdict
from pipeline.model.row import Row
from pipeline.model.run import Run
from pipeline.model.spec import Spec
from pipeline.model.wording import count
from pipeline.store.db import verdicts
from pipeline.store.db.database import Database
from pipeline.store.files.artifacts import Folder
from pipeline.store.rows import absence


class Filtering:
    """Filtered rows count towards the size of the site. Those that the table has are also
    compared with it, so a price that turns null or grows a hundredfold is seen as it leaves.
    """

    def __init__(
        self,
        db: Database,
        spec: Spec,
        folder: Folder,
        edition: int,
        candidate: Candidate,
        standard: Run | None,
    ) -> None:
        self._folder, self._candidate = folder, candidate
        recorded = verdicts.find(db, standard.id) if standard else None
        self._before, seen = recorded.filtered if recorded else 0, candidate.stats.filtered
        self._absent = absence.absent_keys(db, spec.name, edition) if seen else {}
        self._keyless = bool(spec.extract.rows and not spec.extract.key_fields)
        # The pages that a crawl did not read are taken to have the filtered rows that they had.
        leaving = sum(1 for _ in self._leaving()) if candidate.gaps else 0
        self.on_site = max(seen, self._before + leaving) if candidate.gaps else seen

    def shown(self, baseline: Baseline | None) -> tuple[Candidate, Baseline | None]:
        candidate, effect, before = self._candidate, self._candidate.effect, self._before
        if not candidate.stats.rows:  # an empty table is judged as such
            return candidate, baseline
        if effect:
            effect = replace(
                effect, before=effect.before + before, after=effect.after + self.on_site
            )
        if baseline and baseline.complete_rows is not None:
            baseline = replace(baseline, complete_rows=baseline.complete_rows + before)
        return replace(
            candidate,
            rows=lambda: chain(candidate.rows(), self._leaving()),
            withheld=candidate.withheld + self.on_site,
            effect=effect,
        ), baseline

    def explained(self, verdict: Verdict) -> Verdict:
        stats = self._candidate.stats
        cause = f"No row passes extract.where, out of {count(stats.filtered, 'row')}. "
        findings = (
            replace(found, message=cause + found.message)
            if found.kind == "no_rows" and stats.filtered and not stats.rows
            else found
            for found in verdict.findings
        )
        return replace(verdict, findings=tuple(findings))

    def _leaving(self) -> Iterator[Row]:
        """Without key fields a row that changed has another key, so all of its page are shown."""
        waiting = set(self._absent)
        pages = set(self._absent.values()) if self._keyless else ()
        for row in self._folder.lines("filtered.jsonl", Row) if waiting else ():
            if row.key in waiting or row.url in pages:
                waiting.discard(row.key or "")
                yield row
