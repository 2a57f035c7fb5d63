"""`winnow fsck`."""

import pytest

from tests.support.shop import Shop
from tests.upkeep.helpers import reprice, served, snapshot_file


@pytest.fixture
def shop(site, project):
    shop = Shop(site, project)
    project.run("shop")
    return shop


@pytest.mark.parametrize("kind", ["damaged", "lost"])
def test_a_bad_snapshot_is_named_and_fetched_anew_not_trusted_on_a_304(shop, site, project, kind):
    path = snapshot_file(project, served(site))
    if kind == "lost":
        path.unlink()
    else:
        path.write_bytes(snapshot_file(project, served(site, "/page/2")).read_bytes())
    (damage,) = project.ask("fsck", code=1)["damage"]
    assert (damage["kind"], damage["snapshot"]) == (kind, served(site))
    assert site.url() in damage["message"]
    assert "refresh=1" in damage["mend"]
    site.hits.clear()
    project.crawl("shop")
    assert [hit.status for hit in site.page_hits] == [200, 304, 304]
    project.winnow("fsck")


def test_a_loss_that_nothing_can_mend_is_written_off(shop, site, project):
    old, price = snapshot_file(project, served(site)), shop.products[0].price
    reprice(shop, "19.95")
    project.crawl("shop")
    old.write_bytes(b"rubbish")
    project.winnow("fsck", code=1)
    assert "Wrote off 1 snapshot" in project.winnow("fsck", "--write-off").out
    assert "no longer stored" in project.winnow("reextract", 1, code="fail").err
    assert "fetch:shop" not in project.doit().ran
    reprice(shop, price)
    project.crawl("shop")
    project.winnow("prune")
    old.unlink()
    assert "was not pruned" in project.winnow("fsck", code=1).out


def test_each_broken_hash_and_reference_is_found(shop, project):
    for statement in (
        "UPDATE row_versions SET data_json = '{}' WHERE id = 1",
        "DELETE FROM row_versions WHERE id = 2",
        "DELETE FROM responses WHERE id = (SELECT max(id) FROM responses)",
        "UPDATE judgements SET body = x'00'",
        "DELETE FROM manifests",
    ):
        project.sql(statement)
    project.write("artifacts/shop/runs/1/rows.jsonl", "{}\n")
    said = project.winnow("fsck", code=1).out
    for fault in (
        "1 row whose values do not match",
        "accepted has 1 reference to missing rows of row_versions",
        "fetch_log has 1 reference to missing rows of responses",
        "of judgements does not match its hash",
        "crawls has 1 reference to missing rows of manifests",
        "runs/1/rows.jsonl does not match",
    ):
        assert fault in said
