"""The formats of the database. The nth migration gives format n, and a released one never changes.

A new one is a function at the end of this file, and one more in `database.FORMAT_VERSION`.
"""

from collections.abc import Callable
from pathlib import Path

from sqlite_utils import Database, Migrations

from pipeline.model.errors import StoreError

_Migration = Callable[[Database], None]
_FORMATS: list[_Migration] = []


def migrate(db: Database, to: int) -> None:
    """Bring a database up to that format, one at a time, each wholly or not at all."""
    if _format_of(db) == 0 and set(db.table_names()) - {Migrations.migrations_table}:
        raise StoreError("DATABASE_PATH names a database that is not Winnow's: choose another")
    db.enable_wal()
    migrations = Migrations("winnow")
    for number, change in enumerate(_FORMATS[:to], 1):
        migrations(name=change.__name__)(_numbered(number, change))
    migrations.apply(db)


def _migration(change: _Migration) -> _Migration:
    _FORMATS.append(change)
    return change


def _numbered(number: int, change: _Migration) -> _Migration:
    def apply(db: Database) -> None:
        if _format_of(db) < number:  # format 1 has no list of the migrations behind it
            change(db)
            db.execute(f"PRAGMA user_version = {number}")

    return apply


def _format_of(db: Database) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


@_migration
def create_tables(db: Database) -> None:
    for script in sorted(Path(__file__).with_name("0001").glob("*.sql")):
        db.executescript(script.read_text("utf-8"))


@_migration
def make_deliveries_a_table(db: Database) -> None:
    columns = {"run_id": int, "sink": str, "row_key": str, "delivered_at": str}
    db.execute("CREATE TEMP TABLE delivered AS SELECT * FROM deliveries")
    db.view("deliveries").drop()
    create = db.create_table_sql(
        "deliveries",
        columns,
        pk=("run_id", "sink", "row_key"),
        not_null=set(columns),
        foreign_keys=[("run_id", "runs", "id")],
    )
    db.execute(f"{create.strip().removesuffix(';')} WITHOUT ROWID")  # which halves its size
    names = ", ".join(columns)
    db.execute(f"INSERT INTO deliveries ({names}) SELECT {names} FROM delivered")
    db.execute("DROP TABLE delivered")


@_migration
def record_request_variants(db: Database) -> None:
    db.table("responses").add_column("variant", str)


@_migration
def keep_product_ids(db: Database) -> None:
    columns = {"id": int, "spec": str, "shop": str, "shop_key": str, "product_id": str}
    offers = db.table("offers").create(columns, pk="id", not_null=set(columns))
    offers.create_index(["spec", "shop", "shop_key"], unique=True)


@_migration
def keep_evidence_of_absence(db: Database) -> None:
    db.table("accepted").add_column("missing_since", int)
    db.execute("UPDATE accepted SET missing_since = missed_crawl WHERE missed > 0")
    db.execute(
        "CREATE INDEX accepted_unconfirmed ON accepted (spec, confirmed_run)"
        " WHERE confirmed_run NOT NULL"
    )
    page = {"spec": str, "url": str}
    for name, columns in (
        ("page_reads", page | {"asked_in": int, "read_in": int}),
        ("failing_pages", page | {"since": str, "crawls": int, "reason": str}),
    ):
        db.table(name).create(columns, pk=tuple(page), not_null=set(columns))


@_migration
def keep_first_names(db: Database) -> None:
    columns = {"spec": str, "first_name": str}
    db.table("renames").create(columns, pk="spec", not_null=set(columns))


@_migration
def keep_corrections(db: Database) -> None:
    columns = {"version_id": int, "new_key": str, "data_json": str}
    corrections = db.table("corrections").create(
        columns,
        pk="version_id",
        not_null=set(columns),
        foreign_keys=[("version_id", "row_versions", "id")],
    )
    corrections.create_index(["new_key"])


@_migration
def keep_dates_beside_rows(db: Database) -> None:
    db.table("row_dates").create(
        {"edition": int, "first_key": str, "rate_date": str, "seen_at": str},
        pk=("edition", "first_key"),
        not_null={"edition", "first_key"},
        foreign_keys=[("edition", "editions", "id")],
    )
    dated = """coalesce((
        SELECT json_set(v.data_json, '$.rate_date', d.rate_date, '$.seen_at', d.seen_at)
        FROM row_dates AS d WHERE d.edition = r.edition AND d.first_key <= v.row_key
        ORDER BY d.first_key DESC LIMIT 1), v.data_json) AS data_json"""
    view = db.view("rows").schema.replace("v.data_json", dated)
    db.view("rows").drop()
    db.execute(view)


@_migration
def keep_rechecks(db: Database) -> None:
    asked = dict.fromkeys(("spec", "page", "signals", "asked_at", "address"), str)
    copy = dict.fromkeys(("snapshot", "content_type", "first_seen", "no_row_since"), str)
    numbers = {"crawl_id": int, "unannounced": int}
    db.table("last_asked").create(
        {**asked, **copy, **numbers}, pk=("spec", "page"), not_null={*asked, *numbers}
    )
    kept = {"spec": str, "url_id": int, "until": int, "since": int, "asked_at": str}
    db.table("kept_pages").create(kept, pk=("spec", "url_id", "until"), not_null=set(kept))


@_migration
def keep_what_sinks_lack(db: Database) -> None:
    db.table("destinations").add_column("extras", str, not_null_default="")
    columns = {"plan_id": int, "position": int, "change": str, "row_key": str}
    db.table("left_out").create(
        columns,
        pk=("plan_id", "position"),
        not_null=set(columns),
        foreign_keys=[("plan_id", "plans", "id")],
    )
