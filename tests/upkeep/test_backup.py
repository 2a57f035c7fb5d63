"""Backup and restore."""

import json
import re
import shutil
import signal
import subprocess
import sys
import zipfile
from collections import Counter
from pathlib import Path

import pytest

from pipeline.store.files import archive
from tests.support import steps
from tests.support.data import REPOSITORY
from tests.support.process import killed_at
from tests.support.shop import Shop, states, table
from tests.upkeep.helpers import contents, full_disk, record, reprice, served, snapshot_file, stored


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backups" / "monday.zip"


@pytest.fixture
def shop(site, project, file):
    """A backup of the first run, and a second run after it."""
    shop = Shop(site, project)
    project.run("shop")
    project.winnow("backup", file)
    shop.saved = record(project)
    reprice(shop, "19.95")
    project.crawl("shop")
    return shop


def test_a_fresh_workspace_goes_on_from_a_backup_without_a_request(site, project, fresh, file):
    Shop(site, project)
    project.write("lists/urls.txt", site.url() + "\n")
    project.edit("shop", f"start: {site.url()}", "urls: lists/urls.txt")
    project.write(".env", project.read(".env") + "TOKEN=s3cr3t-token\n")
    project.run("shop")
    assert ".env is not included" in project.winnow("backup", file).out
    with zipfile.ZipFile(file) as saved:
        assert not any(b"s3cr3t" in saved.read(name) for name in saved.namelist())
    site.hits.clear()
    fresh.winnow("restore", file)
    assert (record(fresh), stored(fresh)) == (record(project), stored(project))
    fresh.winnow("fsck")
    fresh.doit()
    assert site.hits == []
    assert states(fresh) == ["succeeded"]
    for name in ("artifacts/shop/rows.jsonl", "artifacts/shop/accepted.jsonl", "out/shop.csv"):
        assert fresh.read(name) == project.read(name)
    fresh.winnow("status")


def test_the_decisions_of_a_comparison_that_does_not_load_are_still_saved(project, file):
    project.spec("drinks", "compare: {shops: [north, south]}")  # whose specs are gone
    project.write("specs/drinks.decisions.csv", "action,a,b\n")
    assert "drinks does not load" in project.winnow("backup", file).out
    with zipfile.ZipFile(file) as saved:
        assert "files/specs/drinks.decisions.csv" in saved.namelist()


def test_a_run_under_way_lets_a_backup_be_and_refuses_a_restore(shop, project, fresh, file, hang):
    arrived, release = hang("/page/2")
    crawl = project.start("doit", "run", "spec:shop", "refresh=1")
    assert arrived.wait(60)
    project.winnow("backup", file)
    assert "shop is running" in project.winnow("restore", file, code="fail").err
    release.set()
    assert crawl.wait().code == 0
    assert "run 3 was running" in fresh.winnow("restore", file).out
    assert states(fresh) == ["succeeded", "succeeded", "failed"]
    fresh.winnow("fsck")
    fresh.doit()
    assert table(fresh) == table(project)


def test_a_restore_keeps_what_it_replaces_and_a_spec_that_differs(shop, project, file):
    original = project.read("specs/shop.yaml")
    project.write("specs/shop.yaml", original + "# mine\n")
    assert "specs/shop.yaml differs" in project.winnow("restore", file).out
    assert record(project) == shop.saved
    assert project.read("specs/shop.yaml") == original + "# mine\n"
    assert project.read("specs/shop.yaml.incoming") == original
    (kept,) = project.root.glob("state/replaced/*")
    assert len(project.sql("SELECT * FROM runs", database=kept / "pipeline.db")) == 2
    assert (kept / "artifacts/shop/runs/2/rows.jsonl").is_file()
    assert not (project.root / "artifacts/shop/runs/2").exists()
    assert project.json("artifacts/shop/run.json")["id"] == 1
    project.crawl("shop")
    assert [run["id"] for run in project.runs] == [1, 3]


@pytest.mark.parametrize(
    ("to", "mode", "elsewhere"),
    [
        ("out/shop.csv", "upsert", True),
        ("out/shop.csv", "append", False),
        ("out/shop.csv", "changes", True),
        ("out/shop.db", "upsert", False),
        ("out/shop.db", "append", True),
        ("out/shop.db", "changes", False),
    ],
)
def test_a_sink_that_moved_on_gets_nothing_twice_and_is_not_rolled_back(
    site, project, fresh, file, to, mode, elsewhere
):
    def held():
        return project.csv(to) if "csv" in to else project.sql("SELECT * FROM shop", database=to)

    shop = Shop(site, project, more=f"deliver: {{to: {to}, mode: {mode}}}\n")
    project.run("shop")
    project.winnow("backup", file)
    reprice(shop, "19.95")
    project.crawl("shop")
    before = held()
    if elsewhere:
        shutil.copytree(project.root / "out", fresh.root / "out")
        project = fresh
    project.winnow("restore", file)
    project.doit()
    assert held() == before
    reprice(shop, "21.95", 1)
    project.crawl("shop")
    after = held()
    assert len(after) == {"upsert": 24, "append": 72, "changes": 26}[mode]
    assert max(Counter((row["sku"], row.get("_run")) for row in after).values()) == 1
    latest = {row["sku"]: str(row["price"]) for row in after}
    assert (latest["K-100"], latest["K-101"]) == ("19.95", "21.95")


def test_a_webhook_is_told_again_only_under_the_ids_that_it_has(site, project, file):
    shop = Shop(site, project, more=f"deliver: {{to: '{site.url('/hook')}'}}\n")
    site["/hook"] = "ok"

    def events():
        return {e["id"] for hit in site.hits if hit.body for e in json.loads(hit.body)["events"]}

    project.run("shop")
    project.winnow("backup", file)
    reprice(shop, "19.95")
    project.crawl("shop")
    before = events()
    project.winnow("restore", file)
    project.crawl("shop")
    assert events() == before


def test_a_damaged_database_is_never_backed_up_and_can_be_restored_over(shop, project, file):
    good = file.read_bytes()
    project.sql("PRAGMA wal_checkpoint(TRUNCATE)")
    database = project.root / "state/pipeline.db"
    content = database.read_bytes()
    for damaged in (content[:8192] + b"\xff" * 8192 + content[16384:], b"rubbish" * 1000):
        database.write_bytes(damaged)
        project.winnow("backup", file, code="fail")
        assert file.read_bytes() == good
        assert "winnow restore" in project.winnow("fsck", code=1).out
        project.winnow("restore", file)
        assert record(project) == shop.saved
    assert len(list(project.root.glob("state/replaced/*/pipeline.db"))) == 2


def test_a_bad_backup_is_refused_with_nothing_changed(shop, project, file, tmp_path):
    def with_member(name, content=b"x"):
        with zipfile.ZipFile(file) as source, archive.writing(tmp_path / "made") as out:
            for member in set(source.namelist()) - {name}:
                out.writestr(member, source.read(member))
            out.writestr(name, content)
        return (tmp_path / "made").read_bytes()

    good, before = file.read_bytes(), contents(project)
    cases = [
        (b"", "not a Winnow backup"),
        (good[: len(good) // 2], "cut short"),
        (good[:10] + bytes([good[10] ^ 1]) + good[11:], "checksum"),
        (good.replace(b"winnow backup 1", b"winnow backup 9"), "newer Winnow"),
        (with_member("pipeline.db", b"rubbish" * 999), "not a database"),
        (with_member(archive.snapshot_name("ab" * 32)), "is damaged"),
        *(
            (with_member(name), "which no backup has")
            for name in ("../x.txt", "files/../x.txt", f"files/{tmp_path}/x.txt", "files/dodo.py")
        ),
        (with_member("files/.env"), "which no backup has"),
    ]
    for content, message in cases:
        (tmp_path / "bad").write_bytes(content)
        assert message in project.winnow("restore", tmp_path / "bad", code="fail").err
    assert contents(project) == before
    assert not (tmp_path / "x.txt").exists()
    assert not (project.root / "state/replaced").exists()


@pytest.mark.parametrize(
    ("step", "after"),
    [
        (steps.RESTORING_ARTIFACTS, True),
        (steps.CHECKING_A_RESTORED_SINK, False),
    ],
)
def test_a_killed_restore_leaves_a_workspace_that_works(shop, project, file, step, after):
    delivered = table(project)
    project.winnow("restore", file, before=killed_at(step, after=after), code=-signal.SIGKILL)
    project.winnow("fsck")
    project.doit()
    assert table(project) == delivered
    project.winnow("restore", file)
    assert record(project) == shop.saved


def test_a_killed_backup_leaves_the_last_one_and_no_other_file_is_overwritten(shop, project, file):
    good = file.read_bytes()
    kill = killed_at(steps.BACKING_UP_SNAPSHOTS)
    project.winnow("backup", file, before=kill, code=-signal.SIGKILL)
    assert file.read_bytes() == good
    project.winnow("backup", file)
    assert list(file.parent.iterdir()) == [file]
    assert "not overwritten" in project.winnow("backup", "specs/shop.yaml", code="fail").err


def test_the_backup_of_a_lost_database_is_not_replaced_by_the_next_nights(shop, project, file):
    good = file.read_bytes()
    shutil.rmtree(project.root / "state")
    assert "Restore it" in project.winnow("backup", file, code="fail").err
    project.doit(code=None)
    assert "Restore it" in project.winnow("backup", file, code="fail").err
    assert file.read_bytes() == good
    project.winnow("restore", file)
    snapshot_file(project, served(shop.site)).write_bytes(b"rubbish")
    assert "1 damaged snapshot left out" in project.winnow("backup", file).err


def test_a_full_disk_costs_neither_the_last_backup_nor_the_workspace(shop, project, file, tmp_path):
    good, before = file.read_bytes(), contents(project)
    for command in (("backup", file), ("restore", file), ("export", tmp_path / "export")):
        assert project.winnow(*command, before=full_disk(10_000), code="fail").err
    assert (file.read_bytes(), contents(project)) == (good, before)
    assert list(tmp_path.rglob("*.partial*")) == []


def test_a_restore_does_not_forget_that_a_host_refused(shop, site, project, file):
    project.sql("INSERT INTO refusals VALUES (?, '2027-01-01T00:00:00.000Z', '403')", site.host)
    project.winnow("restore", file)
    assert "refusal" in [problem["kind"] for problem in project.ask("status", code=1)["problems"]]


def test_the_restore_drill_in_the_manual_works(shop, project):
    manual = (REPOSITORY / "docs/operations.md").read_text()
    drill = re.search(r"### A restore drill\n.*?```sh\n(.*?)```", manual, re.DOTALL)[1]
    before = table(project), record(project), len(shop.site.hits)
    done = subprocess.run(
        ["sh", "-ec", drill],
        cwd=project.root,
        env=project.env | {"PATH": f"{Path(sys.executable).parent}:{project.env['PATH']}"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Restored 2 runs" in done.stdout
    assert "all is sound" in done.stdout
    assert (table(project), record(project), len(shop.site.hits)) == before
