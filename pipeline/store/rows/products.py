"""The product id of every offer that a comparison has ever seen, and its rows by offer."""

from collections.abc import Iterator, Mapping

from pipeline.model.comparison import KEY, Ref
from pipeline.model.record import from_json
from pipeline.model.row import Data, key_of
from pipeline.store.db.database import Database
from pipeline.store.rows.row_dates import ACCEPTED_DATA, dated


def ids(db: Database, spec: str) -> dict[Ref, str]:
    """The offer that has had its id longest comes first."""
    sql = "SELECT shop, shop_key, product_id FROM offers WHERE spec = ? ORDER BY id"
    return {(shop, key): product_id for shop, key, product_id in db.execute(sql, (spec,))}


def save_ids(db: Database, spec: str, changed: Mapping[Ref, str]) -> None:
    db.execute_many(
        "REPLACE INTO offers (spec, shop, shop_key, product_id) VALUES (?, ?, ?, ?)",
        ((spec, *ref, product_id) for ref, product_id in changed.items()),
    )


def row_key(ref: Ref) -> str:
    """The key of an offer's row in a comparison."""
    return key_of(dict(zip(KEY, ref, strict=True)), KEY) or ""


def accepted_data(db: Database, spec: str, key: str) -> Data | None:
    sql = f"""
        SELECT {ACCEPTED_DATA} FROM accepted AS a JOIN row_versions AS v ON v.id = a.version_id
        WHERE a.spec = :spec AND a.row_key = :key
        """
    found = db.value(sql, {"spec": spec, "key": key})
    return from_json(found, Data) if found else None


def undated_rows(db: Database, spec: str, *, lone: bool) -> Iterator[Data]:
    """The current table. Without `lone`, only the offers of products that have several."""
    sql = """
        SELECT v.data_json FROM accepted AS a INDEXED BY accepted_in_order
        JOIN row_versions AS v ON v.id = a.version_id
        WHERE a.spec = ? AND (? OR json_extract(v.data_json, '$.matched_by') IS NOT NULL)
        ORDER BY a.id
        """
    return (from_json(data, Data) for (data,) in db.execute(sql, (spec, lone)))


def sightings(db: Database, spec: str, key: str) -> list[Data]:
    """An offer's row in each accepted run that had it, oldest first."""
    sql = f"""
        SELECT {dated("r.edition")}
        FROM row_versions AS v CROSS JOIN row_spans AS s ON s.version_id = v.id
        CROSS JOIN runs AS r ON r.spec = v.spec AND s.since <= r.edition AND s.until > r.edition
        WHERE v.spec = ? AND v.row_key = ? AND r.state = 'succeeded' ORDER BY r.id
        """
    return [from_json(data, Data) for (data,) in db.execute(sql, (spec, key))]
