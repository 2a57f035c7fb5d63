"""What differs on macOS, on older systems and in a checkout, with stand-ins for each."""

import fcntl
import shutil
import subprocess
import sys

import pytest

from pipeline.store.files import disk
from tests.support.data import REPOSITORY
from tests.support.shop import Shop, states, table

# On macOS and BSD, flock and lockf share one list of locks. So do these and lockf on Linux.
BSD_LOCKS = """
import fcntl, struct
def flock(file, how):
    kinds = {fcntl.LOCK_EX: fcntl.F_WRLCK, fcntl.LOCK_UN: fcntl.F_UNLCK}
    command = fcntl.F_OFD_SETLK if how & fcntl.LOCK_NB else fcntl.F_OFD_SETLKW
    fcntl.fcntl(file, command, struct.pack("hhqqi4x", kinds[how & ~fcntl.LOCK_NB], 0, 0, 0, 0))
real = fcntl.flock
fcntl.flock = lambda file, how: (flock if "/out/" in str(file) else real)(file, how)
"""


def open_files(soft, hard):
    return f"import resource; resource.setrlimit(resource.RLIMIT_NOFILE, ({soft}, {hard}))"


@pytest.mark.skipif(sys.platform != "linux", reason="a stand-in for other systems")
@pytest.mark.parametrize("mode", ["upsert", "append"])
def test_a_file_is_delivered_again_where_the_two_kinds_of_lock_are_one(site, project, mode):
    shop = Shop(site, project, more=f"deliver: {{to: out/shop.csv, mode: {mode}}}\n")
    project.run("shop")
    shop.change(0, name="Renamed kettle")
    with (project.root / "out/shop.csv").open("r+b") as file:
        fcntl.lockf(file, fcntl.LOCK_EX)
        assert "locked by another" in project.crawl("shop", before=BSD_LOCKS, code=1).err
    project.run("shop", before=BSD_LOCKS)
    assert "Renamed kettle" in project.read("out/shop.csv")


def test_a_file_reaches_the_drive_itself_where_fsync_does_not(tmp_path, monkeypatch):
    commands = []
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda descriptor, command: commands.append(command))
    with disk.replacing(tmp_path / "table", durable=True) as file:
        file.write(b"rows")
    assert commands == [51, 51]  # the file and its folder


def test_more_specs_than_could_open_their_files_at_once_all_run(site, project):
    for number in range(30):
        Shop(site, project, 1, name=f"shop{number}")
    project.doit(before=open_files(112, 112))
    assert states(project) == ["succeeded"] * 30


def test_a_low_limit_on_open_files_is_raised_where_that_is_allowed(site, project):
    Shop(site, project)
    project.doit(before=open_files(12, 256))
    assert len(table(project)) == 24


def test_processes_that_are_spawned_are_refused_in_a_sentence(site, project):
    Shop(site, project)
    spawn = "import multiprocessing; multiprocessing.set_start_method('spawn', force=True)"
    refused = project.doit("run", "-n", "2", "-P", "process", before=spawn, code="fail")
    assert "Leave it out" in refused.err
    assert site.hits == []
    project.doit("run", "-n", "2", before=spawn)
    assert len(table(project)) == 24


@pytest.mark.parametrize("command", [["doit"], ["winnow", "status"]])
def test_an_old_sqlite_is_named_before_anything_is_done(site, project, command):
    Shop(site, project)
    old = "import sqlite3; sqlite3.sqlite_version_info = (3, 34, 1)"
    result = project.start(*command, before=old).wait()
    assert result.code > 0
    assert "needs SQLite 3.35 or newer, and this Python has 3.34.1" in result.err
    assert "Traceback" not in result.err
    assert site.hits == []


def test_specs_are_read_by_the_new_code_after_a_pull(site, project, tmp_path):
    source = shutil.copytree(REPOSITORY / "pipeline", tmp_path / "checkout/pipeline")
    Shop(site, project, more="schedule: daily\n")

    def status():
        command = [sys.executable, "-m", "pipeline.cli", "-C", project.root, "status"]
        done = subprocess.run(command, cwd=source.parent, capture_output=True, text=True)
        return done.stdout + done.stderr

    assert "broke" not in status()
    with (source / "spec/schedule.py").open("a") as file:
        file.write("\ndef read_schedule(text): raise ValueError('the new code')\n")
    assert "the new code" in status()
