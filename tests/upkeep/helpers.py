"""What the tests of upkeep look at."""

import hashlib
from decimal import Decimal

DAY = 86400


def stored(project):
    return {path.stem for path in project.root.glob("artifacts/snapshots/??/*.zst")}


def snapshot_file(project, sha256):
    return project.root / f"artifacts/snapshots/{sha256[:2]}/{sha256}.zst"


def served(site, path="/"):
    """The name of the snapshot of what the site serves there now."""
    return hashlib.sha256(site.routes[path].encode()).hexdigest()


def reprice(shop, price, number=0):
    shop.change(number, price=Decimal(price))


def record(project):
    """Runs, rows and ledger."""
    order = {"runs": "id", "rows": "id", "deliveries": "run_id, row_key", "fetches": "id"}
    return {name: project.sql(f"SELECT * FROM {name} ORDER BY {by}") for name, by in order.items()}


def contents(project):
    """All that a command which refuses must leave as it was."""
    tops = ("specs", "artifacts", "out")
    paths = (path for top in tops for path in (project.root / top).rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in paths}, record(project)


def full_disk(room):
    """Source for `before`: no file can grow past `room` bytes, and the disk says so too."""
    return f"""
import resource, shutil, signal
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))
usage = shutil.disk_usage
shutil.disk_usage = lambda path: usage(path)._replace(free={room})
"""
