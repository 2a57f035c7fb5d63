"""Downloaded files, which no copy carries and no upkeep deletes."""

import pytest

from tests.media.gallery import Gallery, png


@pytest.fixture
def gallery(site, project):
    gallery = Gallery(site, project)
    project.run("shop")
    return gallery


def test_files_outlast_upkeep_and_come_again_in_a_new_workspace(gallery, project, fresh, tmp_path):
    before, file = gallery.on_disk, tmp_path / "backup.zip"
    project.env["SNAPSHOT_RETENTION_DAYS"] = "0"
    for command in (("backup", file), ("restore", file), ("prune",)):
        project.winnow(*command)
    assert gallery.on_disk == before
    fresh.winnow("restore", file)
    assert fresh.ask("fsck")["absent_media"] == 3
    fresh.crawl("shop")
    assert [(fresh.root / path).read_bytes() for path in gallery.paths] == gallery.contents


def test_fsck_finds_an_altered_file_and_its_advice_mends_it(gallery, project):
    path = project.write(gallery.paths[0], png(7))
    (damage,) = project.ask("fsck", code=1)["damage"]
    assert gallery.paths[0] in damage["message"]
    path.unlink()
    project.run("shop")
    assert path.read_bytes() == png(0)


def test_a_backup_cannot_place_a_download_outside_its_folder(gallery, project, fresh, tmp_path):
    project.sql("UPDATE media SET stem = '../../../x' WHERE position = 0")
    project.winnow("backup", tmp_path / "backup.zip")
    refusal = fresh.winnow("restore", tmp_path / "backup.zip", code="fail")
    assert "no media file can be at" in refusal.err
