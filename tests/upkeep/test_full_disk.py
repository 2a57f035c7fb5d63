"""A disk that really is full: a small tmpfs, which only the test's own processes see."""

import shutil
import subprocess
import sys

import pytest

from tests.support.shop import Shop
from tests.upkeep.helpers import reprice

PRIVATELY = ["unshare", "--map-root-user", "--mount"]
SCRIPT = """
mount -t tmpfs -o size=8m none "$2" && cp -a "$1/." "$2" && cd "$2" || exit 9
cat /dev/zero >filler 2>/dev/null
for command in status prune status; do "$0" -m pipeline.cli $command 2>&1; echo "exit $?"; done
"""


def test_status_names_a_full_disk_and_prune_makes_room(site, project, tmp_path):
    if not shutil.which("unshare") or subprocess.run([*PRIVATELY, "true"]).returncode:
        pytest.skip("needs a mount namespace")
    shop = Shop(site, project)
    project.run("shop")
    for price in ("19.90", "19.80"):
        reprice(shop, price)
        project.crawl("shop")
    (tmp_path / "disk").mkdir()
    command = [*PRIVATELY, "sh", "-c", SCRIPT, sys.executable, project.root, tmp_path / "disk"]
    env = project.env | {"SNAPSHOT_RETENTION_DAYS": "0"}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    if done.returncode == 9:
        pytest.skip(f"needs a tmpfs: {done.stderr}")

    full, pruned, after, _ = done.stdout.split("exit ")
    assert "the disk is full" in full
    assert pruned.startswith("1\nDropped 2 snapshots"), pruned
    assert "is full" not in after
    assert "succeeded" in after
