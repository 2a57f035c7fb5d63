"""Retention, through `winnow prune` and bare doit."""

import os
import signal

import pytest

from tests.support import steps
from tests.support.process import killed_at, paused_at, wait_until
from tests.support.shop import Shop, states, table
from tests.support.site import Reply
from tests.upkeep.helpers import (
    DAY,
    contents,
    record,
    reprice,
    served,
    snapshot_file,
    stored,
)


@pytest.fixture
def shop(site, project):
    """Two crawls that differ in the first page, whose first version is `shop.old`."""
    shop = Shop(site, project)
    project.run("shop")
    shop.old, shop.old_price = served(site), shop.products[0].price
    reprice(shop, "19.95")
    project.crawl("shop")
    return shop


def test_old_snapshots_and_run_folders_go_and_runs_and_rows_stay(shop, project):
    before, history = stored(project), record(project)
    project.shift = 29 * DAY
    assert project.ask("prune")["snapshots"] == 0
    project.shift = 31 * DAY
    untouched = contents(project)
    planned = project.ask("prune", "--dry-run")
    assert contents(project) == untouched
    done = project.ask("prune")
    for figure in ("crawls", "snapshots", "run_folders"):
        assert planned[figure] == done[figure] == 1
    assert planned["bytes"] == done["bytes"] > 0
    assert stored(project) == before - {shop.old}
    assert os.listdir(project.root / "artifacts/shop/runs") == ["2"]  # noqa: PTH208
    assert record(project) == history
    assert "pruned" in project.winnow("reextract", 1, code="fail").err
    project.winnow("reextract", 2)
    project.winnow("show", 1)
    assert project.ask("fsck")["pruned_crawls"] == 1


def test_a_304_counts_as_a_use(site, project):
    shop = Shop(site, project)
    project.run("shop")
    old = served(site)
    project.shift = 20 * DAY
    project.run("shop")
    assert site.page_hits[-1].status == 304
    reprice(shop, "19.95")
    project.shift = 40 * DAY
    project.doit()
    assert old in stored(project)
    project.winnow("reextract", 2)
    project.shift = 51 * DAY
    project.doit()
    assert old not in stored(project)


def test_bare_doit_prunes_once_a_day_and_a_named_task_always(shop, project):
    project.shift = 31 * DAY
    assert "prune" not in project.run("shop").ran
    assert "prune" in project.doit().ran
    assert shop.old not in stored(project)
    assert "prune" not in project.doit().ran
    assert "Dropped 0 snapshots" in project.doit("run", "prune").out
    project.env["SNAPSHOT_RETENTION_DAYS"] = "7"
    assert "prune" in project.doit().ran


def test_a_page_that_is_gone_and_the_rules_in_force_keep_their_last_copy(site, project):
    site["/robots.txt"] = "User-agent: *\nDisallow: /cart\n"
    shop = Shop(site, project, detail=True)
    project.run("shop")
    before = stored(project)
    assert served(site, "/robots.txt") in before
    del site[shop.products[0].path]
    project.crawl("shop")
    project.env["SNAPSHOT_RETENTION_DAYS"] = "0"
    project.winnow("prune")
    assert stored(project) >= before


def test_the_baseline_and_an_open_quarantine_outlast_retention(site, project):
    shop = Shop(site, project)
    project.run("shop")
    products = shop.products
    for size in (7, 6):
        shop.stock(products[:size])
        project.crawl("shop", code="fail")
    before = stored(project)
    project.shift = 400 * DAY
    project.winnow("prune")
    assert stored(project) == before
    project.winnow("approve", 3, "--reason", "a clearance")
    project.run("shop", "offline=1")
    assert len(table(project)) == 6
    assert project.ask("prune")["crawls"] == 2


def test_the_evidence_of_a_stale_row_outlasts_its_crawl(site, project):
    Shop(site, project)
    project.run("shop")
    evidence = served(site)
    site["/"] = (
        site.routes["/"]
        .replace('class="price">£', 'class="price">Call us<!--', 1)
        .replace('</span><span class="stock">', '--></span><span class="stock">', 1)
    )
    project.crawl("shop")
    project.shift = 40 * DAY
    assert project.ask("prune")["crawls"] == 1
    assert project.jsonl("artifacts/shop/accepted.jsonl")[0]["snapshot"] == evidence
    assert evidence in stored(project)


def test_an_unfinished_delivery_keeps_its_pages(site, project):
    shop = Shop(site, project, more=f"deliver: {{to: '{site.url('/hook')}'}}\n")
    site["/hook"] = Reply(status=400)
    project.run("shop", code="fail")
    old = served(site)
    reprice(shop, "19.95")
    project.crawl("shop", code="fail")
    project.shift = 40 * DAY
    project.winnow("prune")
    assert old in stored(project)
    site["/hook"] = "ok"
    project.run("shop", "offline=1")
    project.winnow("prune")
    assert old not in stored(project)


def test_a_snapshot_that_a_crawl_has_just_found_is_not_deleted_under_it(
    shop, site, project, tmp_path
):
    site["/"] = Reply(site.routes["/"].replace("19.95", str(shop.old_price)))
    project.shift = 31 * DAY
    pause = paused_at(steps.STORING_A_PAGE, tmp_path, after=True, given=b"product")
    crawl = project.start("doit", "run", "spec:shop", before=pause)
    wait_until((tmp_path / "paused").exists)
    assert project.ask("prune")["crawls"] == 1
    (tmp_path / "go").touch()
    assert crawl.wait().code == 0
    assert shop.old in stored(project)
    assert table(project)["K-100"]["price"] == str(shop.old_price)
    project.winnow("fsck")


def test_a_crawl_that_starts_and_ends_while_prune_is_deciding_keeps_its_pages(
    shop, project, tmp_path
):
    project.shift = 31 * DAY
    pause = paused_at(steps.CHOOSING_WHAT_TO_PRUNE, tmp_path, after=True)
    pruning = project.start("winnow", "prune", before=pause)
    wait_until((tmp_path / "paused").exists)
    reprice(shop, shop.old_price)
    project.run("shop")
    project.crawl("shop")
    (tmp_path / "go").touch()
    assert pruning.wait().code == 0
    assert shop.old in stored(project)
    project.winnow("reextract", 3)
    project.winnow("fsck")


def test_prune_leaves_the_snapshots_to_a_backup(shop, project, fresh, tmp_path):
    project.shift = 31 * DAY
    pause = paused_at(steps.BACKING_UP_SNAPSHOTS, tmp_path)
    backup = project.start("winnow", "backup", tmp_path / "b.zip", before=pause)
    wait_until((tmp_path / "paused").exists)
    assert "prune: skipped" in project.doit().out
    (tmp_path / "go").touch()
    assert backup.wait().code == 0
    fresh.winnow("restore", tmp_path / "b.zip")
    fresh.winnow("reextract", 1)
    assert "prune" in project.doit().ran


@pytest.mark.parametrize("step", [steps.PRUNING_MANIFESTS, steps.REMOVING_A_FOLDER])
def test_a_killed_prune_leaves_no_crawl_half_there(shop, project, step):
    project.shift = 31 * DAY
    project.winnow("prune", before=killed_at(step), code=-signal.SIGKILL)
    project.winnow("fsck")
    again = project.winnow("reextract", 1, code=None)
    assert (again.code == 0) == (shop.old in stored(project)) == ("pruned" not in again.err)
    project.winnow("prune")
    assert shop.old not in stored(project)
    assert states(project) == ["succeeded"] * 2


def test_losing_the_database_does_not_cost_the_snapshots(shop, project):
    before = stored(project)
    for path in project.root.glob("state/pipeline.db*"):
        path.unlink()
    project.winnow("prune")
    assert stored(project) == before


def test_only_partial_files_that_nobody_can_be_writing_go(shop, project):
    folder = snapshot_file(project, shop.old).parent
    old, new = (project.write(folder / f".{name}.partial", "x") for name in "ab")
    stray = project.write(folder / f"._{shop.old}.zst", "left by a copy through macOS")
    os.utime(old, (1, 1))
    project.shift = 5 * DAY
    assert project.ask("prune")["partial_files"] == 1
    assert (old.exists(), new.exists(), stray.exists()) == (False, True, True)
