"""The ledger: each spec's destinations, and how far every run's plan has got with each."""

from collections.abc import Iterator

from msgspec.structs import asdict

from pipeline.model.delivery import Entry, Tally
from pipeline.model.record import Record, digest_of, to_json
from pipeline.model.run import Run
from pipeline.model.spec import Mode
from pipeline.store.db.database import Database
from pipeline.store.db.names import first_name


class SinkRecord(Record, frozen=True):
    """A row of `destinations`. One that is not stored yet has the id 0."""

    id: int
    spec: str
    identity: str
    mode: Mode
    sink: str
    first_run: int
    memo: str | None = None
    signature: str | None = None
    ahead: bool = False
    restored_at: str | None = None
    extras: str = ""  # the names of the `with` columns that it was last written with


class DeliveryPlan(Record, frozen=True):
    id: int
    run_id: int
    total: int | None
    sent: int  # how far it has got, which counts the entries that were left out
    whole: bool
    batch: int | None


class Position(Record, frozen=True):
    """How far a spec's deliveries had got at some moment."""

    last_plan: int
    open: dict[int, int]  # the entries that each unfinished plan had sent


class LedgerLine(Record, frozen=True):
    """A line of `ledger.jsonl`."""

    run_id: int
    sink: str
    row_key: str
    change: str
    delivered_at: str


def owner(db: Database, spec: str) -> str:
    """Tells this spec from one of the same name elsewhere. It survives a move and a restore."""
    born = db.value("SELECT started_at FROM runs WHERE spec = ? ORDER BY id LIMIT 1", (spec,))
    return digest_of(first_name(db, spec), born)[:16]


def sink_record(db: Database, spec: str, identity: str, mode: Mode) -> SinkRecord | None:
    sql = "SELECT * FROM destinations WHERE identity = ? AND spec = ? AND mode = ? ORDER BY id DESC"
    return db.record(SinkRecord, sql, (identity, spec, mode))


def last_writer(db: Database, identity: str) -> SinkRecord | None:
    """Whichever spec, in whichever mode, most recently began to write there."""
    sql = "SELECT * FROM destinations WHERE identity = ? AND memo IS NOT NULL ORDER BY id DESC"
    return db.record(SinkRecord, sql, (identity,))


def memos(db: Database, spec: str, mode: Mode) -> list[str]:
    """How the spec left each sink that it has used in that mode."""
    sql = "SELECT memo FROM destinations WHERE spec = ? AND mode = ? AND memo IS NOT NULL"
    return [memo for (memo,) in db.execute(sql, (spec, mode))]


def first_run(db: Database, spec: str) -> int:
    """Where a new log of changes starts: the first run that no sink has had, or else the last."""
    sql = """
        SELECT coalesce(min(id) FILTER (WHERE id > coalesce((
            SELECT max(run_id) FROM plans
            WHERE finished AND destination_id IN (SELECT id FROM destinations WHERE spec = :spec)
        ), 0)), max(id), 0)
        FROM runs WHERE spec = :spec AND applied
        """
    return int(db.value(sql, {"spec": spec}))


def add_sink_record(db: Database, new: SinkRecord) -> int:
    return db.insert("destinations", asdict(new) | {"id": None, "signature": None})


def update(db: Database, sink_id: int, **columns: object) -> None:
    db.update("destinations", sink_id, **columns)


def pass_on_signature(db: Database, old: str, new: str) -> None:
    """Whoever knew a file by its old signature knows it by the new."""
    if old != new:
        db.execute("UPDATE destinations SET signature = ? WHERE signature = ?", (new, old))


def mark_restored(db: Database, now: str) -> None:
    """Every sink that was written to may have moved on, in the hands of its last writer."""
    db.execute(
        """
        UPDATE destinations SET restored_at = ?, signature = NULL
        WHERE id IN (SELECT max(id) FROM destinations WHERE memo IS NOT NULL GROUP BY identity)
        """,
        (now,),
    )


def skip_run_ids(db: Database, highest: int) -> None:
    """Make the ids of new runs start above one that a sink has seen."""
    with db.write():
        last = db.value("DELETE FROM sqlite_sequence WHERE name = 'runs' RETURNING seq") or 0
        db.execute("INSERT INTO sqlite_sequence VALUES ('runs', ?)", (max(last, highest),))


def reached(db: Database, sink_id: int) -> int:
    """The newest run whose plan is finished, or 0."""
    sql = "SELECT max(run_id) FROM plans WHERE destination_id = ? AND finished = 1"
    return int(db.value(sql, (sink_id,)) or 0)


def reached_by_others(db: Database, spec: str, identity: str) -> dict[str, int]:
    """By its shown name, the newest run that has reached each of the spec's other sinks."""
    sql = """
        SELECT sink, (SELECT max(run_id) FROM plans WHERE destination_id = d.id AND finished = 1)
        AS run FROM destinations AS d WHERE spec = ? AND identity != ? AND run ORDER BY run
        """
    return dict(db.execute(sql, (spec, identity)))


def waiting(db: Database, sink_record: SinkRecord, limit: int = -1) -> list[Run]:
    """The accepted runs that have no finished plan, in order, an interrupted one first."""
    plan = "SELECT 1 FROM plans WHERE destination_id = :id AND run_id = runs.id AND finished ="
    unsent = (
        f"state = 'succeeded' AND NOT EXISTS ({plan} 1) ORDER BY NOT EXISTS ({plan} 0), id"
        if sink_record.mode == "append"
        else "applied AND id >= :start ORDER BY id"
    )
    values = {
        "id": sink_record.id,
        "spec": sink_record.spec,
        "start": max(sink_record.first_run, reached(db, sink_record.id) + 1),
        "limit": limit,
    }
    sql = f"SELECT * FROM runs WHERE spec = :spec AND {unsent} LIMIT :limit"
    return list(db.records(Run, sql, values))


def changed_since(db: Database, spec: str, run_id: int) -> bool:
    """Whether a later run changed the accepted table."""
    sql = """
        SELECT 1 FROM runs WHERE spec = ? AND id > ?
        AND EXISTS (SELECT 1 FROM changes WHERE run_id = runs.id) LIMIT 1
        """
    return db.value(sql, (spec, run_id)) is not None


def finished_of_crawl(db: Database, sink_id: int, run: Run) -> list[Run]:
    """The delivered runs that extracted the same crawl, in the order of their delivery."""
    sql = """
        SELECT r.* FROM plans AS p JOIN runs AS r ON r.id = p.run_id
        WHERE p.destination_id = ? AND p.finished = 1 AND p.run_id >= ? AND r.crawl_id = ?
        ORDER BY p.id
        """
    return list(db.records(Run, sql, (sink_id, run.crawl_id, run.crawl_id)))


def finished_at(db: Database, sink_id: int, run_id: int, observed_at: str) -> bool:
    """Whether the run with this id and time has been delivered there."""
    sql = """
        SELECT 1 FROM plans AS p JOIN runs AS r ON r.id = p.run_id
        WHERE p.destination_id = ? AND p.finished = 1 AND p.run_id = ? AND r.observed_at = ?
        """
    return db.value(sql, (sink_id, run_id, observed_at)) is not None


def open_plans(db: Database, sink_id: int) -> dict[int, DeliveryPlan]:
    """The unfinished plans, by run."""
    sql = "SELECT * FROM plans WHERE destination_id = ? AND finished = 0"
    return {plan.run_id: plan for plan in db.records(DeliveryPlan, sql, (sink_id,))}


def plan_id(db: Database, sink_id: int, run_id: int) -> int:
    """The run's unfinished plan, which is opened if there is none."""
    sql = "SELECT id FROM plans WHERE destination_id = ? AND finished = 0 AND run_id = ?"
    found = db.value(sql, (sink_id, run_id))
    return int(found or db.insert("plans", {"destination_id": sink_id, "run_id": run_id}))


def advance(db: Database, plan: int, entries: int, now: str) -> None:
    with db.write():
        before = _plan(db, plan).sent
        db.update("plans", plan, sent=before + entries, delivered_at=now)
        record(db, plan, after=before)


def leave_out(db: Database, plan: int, entry: Entry) -> None:
    """Pass over the plan's next entry, which the sink refused."""
    with db.write():
        position = _plan(db, plan).sent + 1
        columns = {"position": position, "change": entry.change, "row_key": entry.key}
        db.insert("left_out", {"plan_id": plan, **columns})
        db.update("plans", plan, sent=position)


def resize(db: Database, plan: int, per_request: int) -> None:
    db.update("plans", plan, batch=per_request)


def finish(db: Database, plan: int, now: str) -> None:
    with db.write():
        before = _plan(db, plan)
        db.update("plans", plan, sent=before.total, finished=True, delivered_at=now)
        record(db, plan, after=before.sent)


def record(db: Database, plan: int, after: int) -> None:
    """Add the plan's entries that arrived, past that position, to `deliveries`.

    Its unique key refuses a row that is there already. Only a further plan of the run, which sends
    anew what the sink has lost, takes the place of what an earlier one recorded.
    """
    ids = {"plan": plan, "after": after}
    if db.value(_IS_FURTHER_PLAN, ids):
        db.execute(_FORGET_ARRIVED, ids)
    db.execute(f"INSERT INTO deliveries (run_id, sink, row_key, delivered_at) {_ARRIVED}", ids)


def sent(db: Database, run: Run, sink_record: SinkRecord | None, *, only: bool) -> Tally:
    """What of the run went to that destination or else, unless `only`, to any other."""
    sql = f"""
        {_TALLY} WHERE run_id = :run AND sent AND (destination_id = :id OR NOT :only)
        ORDER BY destination_id = :id DESC, id DESC
        """
    values = {"run": run.id, "id": sink_record and sink_record.id, "only": only, "after": 0}
    return db.record(Tally, sql, values) or Tally()


def sent_by_run(db: Database, spec: str, first_run: int) -> dict[int, int]:
    """How many rows each run from that one on has delivered, to all sinks together."""
    sql = f"""
        SELECT r.id, sum({_ENTRIES}) FROM runs AS r JOIN plans AS p ON p.run_id = r.id
        WHERE r.spec = :spec AND r.id >= :run GROUP BY r.id
        """
    return dict(db.execute(sql, {"spec": spec, "run": first_run, "after": 0}))


def position(db: Database, spec: str) -> Position:
    sql = """
        SELECT id, sent FROM plans WHERE finished = 0
        AND destination_id IN (SELECT id FROM destinations WHERE spec = ?)
        """
    return Position(db.value("SELECT max(id) FROM plans") or 0, dict(db.execute(sql, (spec,))))


def sent_since(db: Database, sink_id: int, start: Position) -> Tally:
    """What went to that destination, of whichever runs."""
    sql = f"{_TALLY} WHERE id = :plan AND destination_id = :id"
    later = db.execute("SELECT id FROM plans WHERE id > ?", (start.last_plan,)).fetchall()
    counts = [
        found
        for plan, after in {**{plan: 0 for (plan,) in later}, **start.open}.items()
        for found in db.execute(sql, {"plan": plan, "after": after, "id": sink_id})
    ]
    return Tally(*map(sum, zip(*counts, strict=True)))


def runs_finished_since(db: Database, spec: str, start: Position) -> set[int]:
    """The runs that had entries for some sink, and have got to the end of them."""
    sql = """
        SELECT p.run_id FROM plans AS p CROSS JOIN runs AS r ON r.id = p.run_id
        WHERE r.spec = ? AND p.finished AND p.sent
        AND p.id IN (SELECT id FROM plans WHERE id > ? UNION SELECT value FROM json_each(?))
        """
    values = (spec, start.last_plan, to_json(list(start.open)).decode())
    return {run_id for (run_id,) in db.execute(sql, values)}


def last_plan(db: Database, sink_id: int, up_to: int = 2**62) -> DeliveryPlan | None:
    """The latest plan that delivered anything, of the runs up to that one."""
    sql = """
        SELECT * FROM plans WHERE destination_id = ? AND finished = 1 AND run_id <= ? AND sent
        ORDER BY run_id DESC, id DESC
        """
    return db.record(DeliveryPlan, sql, (sink_id, up_to))


def lines(db: Database, plan: DeliveryPlan, sink: str) -> Iterator[LedgerLine]:
    """The entries of a finished plan that arrived."""
    moment = db.value("SELECT delivered_at FROM plans WHERE id = ?", (plan.id,))
    whole = f"SELECT row_key, 'added' FROM {_WHOLE_RUN} AND {_NOT_LEFT_OUT} ORDER BY s.id"
    listed = f"""
        SELECT row_key, change FROM plan_entries WHERE plan_id = :plan AND {_NOT_LEFT_OUT}
        ORDER BY position
        """
    cursor = db.execute(whole if plan.whole else listed, {"plan": plan.id})
    return (LedgerLine(plan.run_id, sink, key, change, moment) for key, change in cursor)


def _plan(db: Database, plan: int) -> DeliveryPlan:
    (found,) = db.records(DeliveryPlan, "SELECT * FROM plans WHERE id = ?", (plan,))
    return found


# What has arrived of the plan `p`, past the position :after.
_PASSED = "plan_id = p.id AND position > :after AND position <= p.sent"
_ENTRIES = f"p.sent - :after - (SELECT count(*) FROM left_out WHERE {_PASSED})"
_TALLY = f"""
    SELECT {_ENTRIES} AS entries,
        (SELECT count(*) FROM plan_entries WHERE {_PASSED} AND change = 'removed')
        - (SELECT count(*) FROM left_out WHERE {_PASSED} AND change = 'removed') AS removed
    FROM plans AS p
"""
_NOT_LEFT_OUT = "row_key NOT IN (SELECT row_key FROM left_out WHERE plan_id = :plan)"
_WHOLE_RUN = """
    plans AS p JOIN runs AS r ON r.id = p.run_id
    JOIN row_spans AS s ON s.spec = r.spec AND s.since <= r.edition AND s.until > r.edition
    JOIN row_versions AS v ON v.id = s.version_id
    WHERE p.id = :plan AND p.whole AND p.finished AND v.valid
"""
_ARRIVED = f"""
    SELECT p.run_id, d.sink, row_key, p.delivered_at
    FROM plans AS p JOIN destinations AS d ON d.id = p.destination_id JOIN (
        SELECT row_key FROM plan_entries WHERE plan_id = :plan
        AND position > :after AND position <= (SELECT sent FROM plans WHERE id = :plan)
        UNION SELECT v.row_key FROM {_WHOLE_RUN})
    WHERE p.id = :plan AND {_NOT_LEFT_OUT}
"""
_IS_FURTHER_PLAN = """
    SELECT 1 FROM plans AS p JOIN destinations AS d ON d.id = p.destination_id
    JOIN plans AS other ON other.run_id = p.run_id AND other.id != p.id AND other.sent
    WHERE p.id = :plan AND d.sink = (SELECT sink FROM destinations WHERE id = other.destination_id)
"""
_FORGET_ARRIVED = f"""
    DELETE FROM deliveries
    WHERE (run_id, sink, row_key) IN (SELECT run_id, sink, row_key FROM ({_ARRIVED}))
"""
