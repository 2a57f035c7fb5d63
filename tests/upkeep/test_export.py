"""Export and import."""

import codecs
import hashlib
import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from warcio.archiveiterator import ArchiveIterator

from tests.support import steps
from tests.support.process import killed_at
from tests.support.shop import Shop, states
from tests.support.site import Reply
from tests.upkeep.helpers import record, reprice, stored

HIDE_WARCIO = "import sys; sys.modules['warcio'] = None\n"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "export"


@pytest.fixture
def shop(site, project):
    shop = Shop(site, project, more="deliver: {to: out/shop.csv, mode: changes}\n")
    shop.change(2, name='Crème "brûlée" \u2028 dish 🍮')
    project.run("shop")
    reprice(shop, "19.90")
    project.crawl("shop")
    return shop


def test_an_import_has_every_table_and_goes_on_without_repeating_a_row(
    shop, project, fresh, folder
):
    project.sql("CREATE TABLE later (id INTEGER PRIMARY KEY, ratio REAL, raw BLOB)")
    project.sql("INSERT INTO later VALUES (1, 0.1, x'00ff')")
    project.winnow("export", folder / "more")
    assert project.jsonl(folder / "more/tables/later.jsonl")[0]["raw"] == {"base64": "AP8="}
    project.sql("DROP TABLE later")
    project.winnow("export", folder / "plain")
    rows = project.jsonl(folder / "plain/rows.jsonl")
    assert len(rows) == 48
    assert [str(row["data"]["price"]) for row in rows if row["key"] == "K-100"][1] == "19.90"
    assert [run["state"] for run in project.jsonl(folder / "plain/runs.jsonl")] == states(project)
    assert len(project.jsonl(folder / "plain/deliveries.jsonl")) == 25

    shutil.copytree(project.root / "out", fresh.root / "out")
    assert "did not come along" in fresh.winnow("import", folder / "plain").out
    assert record(fresh) == record(project)
    fresh.winnow("fsck")
    assert "no longer stored" in fresh.winnow("reextract", 1, code="fail").err
    assert "fetch:shop" in fresh.doit().ran
    assert states(fresh) == ["succeeded"] * 3
    assert fresh.read("out/shop.csv") == project.read("out/shop.csv")


def test_a_warc_is_valid_and_brings_the_pages_along(shop, site, project, fresh, folder):
    project.winnow("export", folder, "--warc")
    warc = folder / "pages.warc.gz"
    subprocess.run([Path(sys.executable).with_name("warcio"), "check", warc], check=True)
    with warc.open("rb") as file:
        pages = [
            (each.rec_headers["WARC-Target-URI"], each.content_stream().read())
            for each in ArchiveIterator(file)
            if each.rec_type == "response"
        ]
    assert dict(pages)[site.url()] == site.routes["/"].encode()
    assert [url for url, _ in pages].count(site.url()) == 2
    fresh.winnow("import", folder)
    assert stored(fresh) == stored(project)
    site.hits.clear()
    fresh.doit()
    assert site.hits == []
    assert fresh.read("artifacts/shop/rows.jsonl") == project.read("artifacts/shop/rows.jsonl")


def test_an_export_survives_git_on_windows_an_editor_and_a_mac(shop, project, fresh, folder):
    project.winnow("export", folder, "--warc")
    for path in list(folder.rglob("*")):
        if path.suffix in (".json", ".jsonl", ".yaml"):
            path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
        path.with_name(f"._{path.name}").write_bytes(b"\0")
    fresh.winnow("import", folder)
    assert record(fresh) == record(project)
    assert "fetch:shop" not in fresh.doit().ran


def test_bad_input_is_refused_and_the_workspace_stays_empty(shop, project, fresh, folder, tmp_path):
    def index(copy, **changes):
        path = copy / "export.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | changes))

    def listed(copy, name, content):
        """An edit whose author brought the index up to date."""
        (copy / name).write_bytes(content)
        hashes = json.loads((copy / "export.json").read_text())["sha256"]
        index(copy, sha256=hashes | {name: hashlib.sha256(content).hexdigest()})

    project.winnow("export", folder)
    assert "not empty: it has 2 runs" in project.winnow("import", folder, code="fail").err
    cases = {
        "is not an export": lambda c: (c / "export.json").unlink(),
        "export.json is damaged": lambda c: (c / "export.json").write_bytes(b"\xff{"),
        "newer Winnow": lambda c: index(c, format=2, sha256=[]),
        "runs.jsonl is missing": lambda c: (c / "tables/runs.jsonl").unlink(),
        "plans.jsonl is damaged": lambda c: (c / "tables/plans.jsonl").write_text(""),
        "urls.jsonl cannot be imported: line 1": lambda c: listed(c, "tables/urls.jsonl", b"{}\n"),
        "missing rows of row_versions": lambda c: listed(c, "tables/row_versions.jsonl", b""),
        "which no export has": lambda c: listed(c, "files/../../x.txt", b""),
    }
    for number, (message, spoil) in enumerate(cases.items()):
        copy = shutil.copytree(folder, tmp_path / str(number))
        spoil(copy)
        assert message in fresh.winnow("import", copy, code="fail").err
    assert fresh.ask("runs") == []
    assert list((fresh.root / "specs").iterdir()) == []


def test_no_secret_travels_in_an_export_or_a_backup(site, project, folder, tmp_path):
    Shop(site, project, more="deliver: {to: '${HOOK}', secret: '${KEY}'}\n")
    secrets = f"HOOK={site.url('/s3cr3t?key=s3cr3t')}\nKEY=s3cr3t-s3cr3t-s3cr3t-s3cr3t\n"
    project.write(".env", project.read(".env") + secrets)
    site["/s3cr3t?key=s3cr3t"] = Reply("no such hook: /s3cr3t?key=s3cr3t", 400)
    project.run("shop", code="fail")
    project.winnow("export", folder)
    project.winnow("backup", tmp_path / "backup.zip")
    shutil.unpack_archive(tmp_path / "backup.zip", folder / "backup")
    assert "400" in project.read(folder / "tables/troubles.jsonl")
    assert not any(b"s3cr3t" in path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_an_export_appears_whole_or_not_at_all(shop, project, folder):
    kill = killed_at(steps.EXPORTING_TABLES)
    project.winnow("export", folder, before=kill, code=-signal.SIGKILL)
    refusal = project.winnow("export", folder, "--warc", before=HIDE_WARCIO, code="fail")
    assert "winnow[warc]" in refusal.err
    assert list(folder.glob("[!.]*")) == []
    inode = folder.stat().st_ino
    project.winnow("export", folder)
    assert list(folder.glob(".*")) == []
    assert folder.stat().st_ino == inode, "a mount point or a shell's folder cannot be replaced"
    assert "not an empty folder" in project.winnow("export", folder, code="fail").err


def test_an_import_that_is_killed_after_its_database_went_in_is_given_again(
    shop, project, fresh, folder
):
    project.winnow("export", folder)
    kill = killed_at(steps.REPLACING_THE_DATABASE, after=True)
    fresh.winnow("import", folder, before=kill, code=-signal.SIGKILL)
    fresh.winnow("import", folder)
    assert fresh.read("specs/shop.yaml") == project.read("specs/shop.yaml")
    assert record(fresh) == record(project)
    assert "not empty" in fresh.winnow("import", folder, code=1).err


def test_a_warc_says_where_each_redirect_led(site, project, folder):
    Shop(site, project, 8)
    page = site.routes["/"]
    for path in ("/spring", "/summer"):
        site[path], site["/"] = page, Reply("", 302, headers={"Location": path})
        project.crawl("shop")
    project.winnow("export", folder, "--warc")
    with (folder / "pages.warc.gz").open("rb") as file:
        heads = [each.http_headers for each in ArchiveIterator(file) if each.http_headers]
    led = [head["Location"] for head in heads if head.get_statuscode() == "302"]
    assert led == [site.url("/spring"), site.url("/summer")]
