import hashlib
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest
import zstandard

from tests.support import nginx
from tests.support.data import REPOSITORY
from tests.support.shop import Shop, states, table

STAGES = ("robots", "fetch", "extract", "stats", "gate", "deliver", "spec")
COLUMNS = {
    "sites": "host robots_fetched_at robots_body_sha256 robots_status rate_per_second user_agent",
    "specs": "id name version url_pattern selectors_json schema_json created_at",
    "runs": "id spec_id started_at finished_at state pages_fetched pages_from_cache "
    "rows_extracted quarantined truncated",
    "fetches": "id run_id url requested_at status etag last_modified bytes snapshot_sha256 "
    "from_cache robots_decision",
    "rows": "id run_id row_key data_json snapshot_sha256 valid",
    "deliveries": "run_id sink row_key delivered_at",
}


def stored_bytes(project):
    return sum(path.stat().st_size for path in project.root.glob("artifacts/snapshots/*/*"))


def test_a_spec_becomes_a_delivered_table_with_its_artifacts_and_records(site, project):
    shop = Shop(site, project, detail=True)
    result = project.run("shop")

    assert result.ran == [f"{stage}:shop" for stage in STAGES]
    assert "delivered 24 rows to out/shop.csv" in result.out
    assert "not compared" in result.out
    assert list(table(project).values()) == [
        {"sku": p.sku, "name": p.name, "price": str(p.price), "description": p.description}
        for p in shop.products
    ]
    kept = "robots.json manifest.jsonl fetches.jsonl rows.jsonl stats.json drift.json run.json"
    for name in [*kept.split(), "ledger.jsonl", "report.html"]:
        assert (project.root / "artifacts/shop" / name).stat().st_size
        assert (project.root / "artifacts/shop/runs/1" / name).stat().st_size
    for name, columns in COLUMNS.items():
        assert project.sql(f"SELECT {', '.join(columns.split())} FROM {name}")

    rows = project.jsonl("artifacts/shop/rows.jsonl")
    assert project.jsonl("artifacts/shop/accepted.jsonl") == rows
    digest = rows[0]["snapshot"]
    packed = (project.root / f"artifacts/snapshots/{digest[:2]}/{digest}.zst").read_bytes()
    assert hashlib.sha256(zstandard.decompress(packed)).hexdigest() == digest
    assert zstandard.decompress(packed).decode() == site.routes["/"]


def test_a_repeat_within_the_slot_does_nothing_and_a_new_crawl_costs_only_304s(site, project):
    Shop(site, project, detail=True)
    project.run("shop")
    size = stored_bytes(project)
    site.hits.clear()

    idle = project.run("shop")
    assert idle.ran == ["spec:shop"]
    assert "nothing to do" in idle.out
    assert "delivered" not in idle.out
    assert site.hits == []

    result = project.crawl("shop")
    assert result.ran == ["robots:shop", "fetch:shop", "gate:shop", "spec:shop"]
    assert [hit.status for hit in site.hits] == [304] * 27
    assert stored_bytes(project) == size
    assert "nothing new to deliver" in result.out
    assert [(run["pages_fetched"], run["pages_from_cache"]) for run in project.runs] == [
        (27, 0),
        (27, 27),
    ]
    first, second = (project.root / f"artifacts/shop/runs/{n}/rows.jsonl" for n in (1, 2))
    assert first.samefile(second)
    assert len(project.sql("SELECT * FROM rows")) == 48
    assert len(project.sql("SELECT * FROM row_versions")) == 24


def test_the_database_is_one_whole_file_once_doit_has_ended(site, project):
    Shop(site, project)
    project.doit()
    assert [path.name for path in project.root.glob("state/pipeline.db*")] == ["pipeline.db"]


def test_changes_additions_and_removals_reach_the_sink(site, project):
    shop = Shop(site, project, 25)
    newcomer = shop.products[24]
    shop.stock(shop.products[:24])
    project.run("shop")
    shop.stock([*shop.products[1:], newcomer])
    shop.change(0, price=shop.products[0].price + Decimal("0.50"))

    assert "1 added, 1 changed, 1 removed" in project.crawl("shop").out
    assert {key: row["price"] for key, row in table(project).items()} == {
        p.sku: str(p.price) for p in shop.products
    }


def test_an_invalid_row_keeps_its_delivered_values_and_is_listed_as_stale(site, project):
    shop = Shop(site, project)
    project.run("shop")
    before = table(project)
    shop.change(3, price="Call us")
    project.shift = 3 * 86400 + 60

    assert "1 stale key, by age: K-103 (3 days)" in project.run("shop").out
    assert table(project) == before
    (row,) = (row for row in project.jsonl("artifacts/shop/rows.jsonl") if not row["valid"])
    assert (row["key"], row["errors"][0]["field"]) == ("K-103", "price")
    assert "Call us" in row["errors"][0]["raw"]

    shop.change(3, price=Decimal(before["K-103"]["price"]))
    assert "stale" not in project.crawl("shop").out


@pytest.mark.parametrize("options", [["-n", "0"], ["-n", "3"], ["-n", "2", "-P", "process"]])
def test_every_kind_of_doit_runner_delivers_and_one_broken_spec_stops_no_other(
    site, project, options
):
    Shop(site, project)
    project.spec("broken", "fetch:\n  strat: http://127.0.0.1/\n")
    result = project.doit("run", *options, code="fail")

    assert len(table(project)) == 24
    assert "specs/broken.yaml:2" in result.err
    assert "did you mean" in result.err.lower()


def test_the_installed_commands_work_from_another_folder(site, project, tmp_path):
    Shop(site, project)
    programs = Path(sys.executable).parent

    def call(*argv):
        command = [programs / argv[0], *argv[1:]]
        return subprocess.check_output(command, cwd=tmp_path, env=project.env, text=True)

    assert "delivered 24 rows" in call("doit", "-f", project.root / "dodo.py")
    assert "succeeded" in call("winnow", "-C", project.root, "runs")
    assert [path.name for path in tmp_path.iterdir()] == ["workspace"]


def test_the_shipped_spec_reads_all_sql_commands_from_a_real_nginx(project, tmp_path):
    with nginx.serving(nginx.POSTGRES_DOCS, tmp_path) as host:
        text = (REPOSITORY / "specs/postgres-commands.yaml").read_text()
        project.spec("postgres-commands", text.replace("127.0.0.1:8080", host))
        project.run("postgres-commands")
        (tmp_path / "access.log").write_text("")
        repeat = project.crawl("postgres-commands")

    rows = {row["name"]: row for row in project.csv("out/postgres-commands.csv")}
    assert len(rows) == 183
    assert all(all(row.values()) for row in rows.values())
    assert rows["ABORT"] == {
        "name": "ABORT",
        "purpose": "abort the current transaction",
        "synopsis": "ABORT [ WORK | TRANSACTION ] [ AND [ NO ] CHAIN ]",
        "url": f"http://{host}/sql-abort.html",
    }
    log = (tmp_path / "access.log").read_text().splitlines()
    assert [line.split()[0] for line in log] == ["304"] * 184
    assert "nothing new to deliver" in repeat.out
    assert states(project) == ["succeeded", "succeeded"]
    assert project.sql("SELECT * FROM deliveries WHERE run_id = 2") == []
