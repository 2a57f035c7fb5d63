"""What the gate saw and said about each run."""

import hashlib

from pipeline.model.crawl import Listed, Unreadable
from pipeline.model.quality import Stats, Verdict
from pipeline.model.record import Record, from_json, to_json
from pipeline.store.db.database import Database
from pipeline.store.files.snapshots import pack, unpack


class VerdictRecord(Record, frozen=True):
    stats: Stats
    verdict: Verdict
    unreadable: tuple[Unreadable, ...]
    extractor: int = 1  # the EXTRACTOR_VERSION that read the rows
    gaps: tuple[str, ...] = ()  # why a listing is no evidence that a row has left it
    remarks: tuple[str, ...] = ()  # further news of its pages
    repeats: tuple[str, ...] = ()  # the rows and links that a page shared with the one before
    listed: tuple[Listed, ...] = ()  # kept for a quarantined run, whose approval needs them
    missing: int = 0  # the accepted rows that it lacks, and that wait for a further crawl
    filtered: int = 0  # the rows of the site that `extract.where` keeps out, read or not


def save(db: Database, run_id: int, recorded: VerdictRecord) -> None:
    body = to_json(recorded)
    sha256 = hashlib.sha256(body).hexdigest()
    db.insert("judgements", {"run_id": run_id, "sha256": sha256, "body": pack(body)}, replace=True)


def extractor(db: Database, run_id: int) -> int | None:
    recorded = find(db, run_id)
    return recorded.extractor if recorded else None


def find(db: Database, run_id: int) -> VerdictRecord | None:
    """None for a run that never reached the gate."""
    found = db.execute("SELECT sha256, body FROM judgements WHERE run_id = ?", (run_id,)).fetchall()
    return from_json(unpack(*found[0]), VerdictRecord) if found else None
