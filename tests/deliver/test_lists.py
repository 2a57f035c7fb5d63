"""Several sinks for one spec, Parquet, and the `with` columns."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow.parquet as pq
import pytest

from pipeline.model.errors import SpecError
from pipeline.spec import parse_spec
from pipeline.stages import deliver
from tests.deliver.depot import DAYS, mugs
from tests.deliver.targets import EVERY, WebhookTarget
from tests.support.shop import Shop, table
from tests.support.site import Reply

HISTORY = "{to: out/shop.db, table: history, mode: append}"


def ledger(project):
    sql = "SELECT run_id, sink, count(*) AS n FROM deliveries GROUP BY 1, 2"
    return {(row["run_id"], row["sink"]): row["n"] for row in project.sql(sql)}


def test_one_crawl_feeds_each_sink_once_however_the_list_is_rearranged(site, project):
    shop = Shop(site, project, more="deliver: out/shop.db\n")
    project.run("shop")
    project.edit("shop", "out/shop.db", f"[out/shop.db, {HISTORY}, out/shop.csv]")
    hits = len(site.hits)
    project.doit("run", "out/shop.csv")
    project.edit("shop", f"out/shop.db, {HISTORY}", f"{HISTORY}, out/shop.db")
    assert "deliver:shop" not in project.run("shop").ran
    assert len(site.hits) == hits

    shop.change(0, price=Decimal("1.00"))
    said = project.crawl("shop").text

    assert ledger(project) == {
        (1, "out/shop.db"): 24,
        (1, "out/shop.db (table history)"): 24,
        (1, "out/shop.csv"): 24,
        (2, "out/shop.db (table shop)"): 1,
        (2, "out/shop.db (table history)"): 24,
        (2, "out/shop.csv"): 1,
    }
    assert "delivered 1 row to out/shop.csv" in said
    assert len(project.sql("SELECT * FROM history", database="out/shop.db")) == 48
    assert table(project)["K-100"]["price"] == "1.00"
    assert len(project.jsonl("artifacts/shop/ledger.jsonl")) == 26
    project.winnow("status")


def test_a_sink_that_is_down_holds_up_no_other_and_stays_owed(site, project):
    hook = WebhookTarget(site, "changes")
    project.env |= hook.env
    Shop(site, project, more="deliver: ['${HOOK}', '${UNSET}', out/shop.csv]\n")
    hook.answers = [Reply("", status=403)]

    said = project.run("shop", code="fail").text

    assert "answered 403" in said
    assert "needs UNSET" in said
    assert (len(table(project)), hook.events) == (24, [])
    project.edit("shop", "'${UNSET}', ", "")
    assert "deliver to ${HOOK}" in project.winnow("status", code="fail").text
    planned = project.ask("replay", 1, "--dry-run")
    assert {part["sink"]: part["sent"] for part in planned["sinks"]} == {
        "out/shop.csv": 0,
        "${HOOK}": 24,
    }
    project.run("shop")
    assert len(hook.events) == 24


@pytest.mark.parametrize(
    ("deliver", "told"),
    [
        ("[a.csv, ./a.csv]", "deliver.1: an earlier sink goes there too"),
        ("[a.csv, {to: a.csv, mode: append}]", "deliver.1: an earlier sink"),
        ("[a.db, {to: a.db, when: price > 1}]", "deliver.1: an earlier sink"),
        ("[a.csv, [b.csv]]", "deliver.1: found a list"),
        ("[]", "deliver: this is empty"),
        ("[{to: a.csv, removed_after: 2}, {to: b.csv, removed_after: 3}]", "one table"),
        ("[a.csv, {to: b.csv, with: _seen}]", "deliver.1.with: .*did you mean '_seen_at'"),
        ("[a.csv, {to: b.csv, when: prise < 1}]", "deliver.1.when: .*did you mean `price`"),
        ("{to: a.csv, when: price < 1, mode: upsert}", "about changes"),
        ("{to: a.parquet, when: price < 1}", "take upsert only"),
        ("{to: a.csv, message: hello}", "only an Apprise URL"),
        ("{to: '${CHAT}', message: '{price'}", "no partner"),
        ("{to: a.csv, when: price < old.price}", "add extract.key"),
    ],
)
def test_mistakes(deliver, told):
    extract = "{rows: li, fields: {price: {css: b, as: money}}}"
    with pytest.raises(SpecError, match=f":3: .*{told}"):
        parse_spec("s", f"fetch: {{start: 'http://a/'}}\nextract: {extract}\ndeliver: {deliver}")


def second(stamp):
    moment = stamp if isinstance(stamp, datetime) else datetime.fromisoformat(stamp)
    return moment.replace(microsecond=0, tzinfo=None)


@pytest.mark.parametrize("kind", [k for k, mode in EVERY if mode == "upsert" and k != "webhook"])
def test_a_stale_row_shows_its_age_and_the_columns_come_and_go_with_the_spec(depot_for, kind):
    depot = depot_for(kind)
    first = depot.day(DAYS[0])
    depot.deliver()
    depot.configure(**{"with": ["_seen_at", "_changed_at", "_url"]})
    assert depot.owed
    assert depot.deliver().sent == 0
    depot.workspace.clock.sleep(3600)
    later = depot.accept(mugs(DAYS[0] | {"B": "0"}), invalid={"B"})
    assert depot.owed

    depot.deliver()

    then, now = second(first.observed_at), second(later.observed_at)
    rows = depot.target.rows()
    assert {r["sku"]: second(r["_seen_at"]) for r in rows} == {"A": now, "B": then, "C": now}
    assert {(second(r["_changed_at"]), r["_url"]) for r in rows} == {(then, "http://127.0.0.1/")}
    assert (len(depot.ledger()), depot.owed) == (3, False)
    depot.configure(**{"with": []})
    depot.deliver()
    assert {row.get("_seen_at") for row in depot.target.rows()} == {None}


@pytest.mark.parametrize("kind", ["csv", "sqlite"])
def test_with_columns_that_are_dropped_after_a_restore_leave_the_sink(depot_for, kind):
    depot = depot_for(kind)
    depot.configure(**{"with": "_seen_at"})
    depot.play(DAYS[0])
    deliver.after_restore(depot.workspace)
    depot.configure(**{"with": []})
    depot.deliver()
    assert {row.get("_seen_at") for row in depot.target.rows()} == {None}


def test_a_removal_tells_when_the_row_was_last_seen(depot_for):
    depot = depot_for("webhook", "changes")
    depot.configure(**{"with": "_seen_at"})
    runs = [depot.day(prices) for prices in (DAYS[0], DAYS[0], DAYS[1])]
    depot.deliver()
    seen = {row["_key"]: row["_seen_at"] for row in depot.target.rows()}
    assert (seen["A"], seen["C"]) == (runs[2].observed_at, runs[1].observed_at)


def test_parquet_columns_are_typed_and_lose_no_digit(depot_for):
    depot = depot_for("parquet")
    kinds = {"price": "money", "n": "integer", "day": "date", "at": "datetime", "sizes": ["number"]}
    depot.configure({"sku": "text", "huge": "number"} | kinds)
    row = {"sku": "A", "huge": 10**39, "price": Decimal("1.459"), "n": 3, "day": "2026-03-01"}
    row |= {"at": "2026-03-01T12:00:00+01:00", "sizes": [1, Decimal("0.5")]}
    depot.accept([row, {"sku": "B", "price": Decimal("20.00")}])
    depot.deliver()

    found = pq.read_table(depot.target.path)

    assert str(found.schema.field("price").type) == "decimal128(38, 3)"
    assert str(found.schema.field("n").type) == "int64"
    assert found.to_pylist()[0] == row | {
        "huge": str(10**39),
        "day": date(2026, 3, 1),
        "at": datetime(2026, 3, 1, 11, tzinfo=UTC),
    }
