"""`state/logs/`."""

from concurrent.futures import ThreadPoolExecutor

from pipeline.model.settings import Settings
from pipeline.store.files import logs
from pipeline.store.workspace import Workspace
from tests.support.shop import Shop
from tests.support.site import Reply

LOG = "state/logs/winnow.jsonl"


def test_each_stage_is_logged_with_its_run_and_without_the_sinks_secret(site, project):
    Shop(site, project, more="deliver: {to: '${HOOK}'}\n")
    project.env["HOOK"] = site.url("/s3cr3t-token")
    site["/s3cr3t-token"] = Reply("no such hook: /s3cr3t-token", 400)
    project.run("shop", code="fail")
    lines = {line["event"]: line for line in project.jsonl(LOG)}
    for event in ("fetch", "extract", "stats", "gate", "deliver", "run"):
        assert (lines[event]["spec"], lines[event]["run_id"]) == ("shop", 1)
    assert (lines["run"]["state"], lines["deliver"]["level"]) == ("succeeded", "error")
    assert "s3cr3t" not in project.read(LOG)


def test_rotation_bounds_the_logs_and_tears_no_line_between_writers(project, monkeypatch):
    monkeypatch.setattr(logs, "MAX_FILE_BYTES", 2000)
    workspace = Workspace(project.root, Settings(user_agent=""))

    def write(writer):
        for number in range(100):
            logs.write(workspace, "test", run_id=writer, number=number, message="a\nb\udc80")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    paths = sorted(project.root.glob("state/logs/*"))
    assert len(paths) == logs.OLDER_FILES + 1
    assert all(path.stat().st_size <= 2000 for path in paths)
    lines = [line for path in (*reversed(paths[:-1]), paths[-1]) for line in project.jsonl(path)]
    for writer in range(4):
        numbers = [line["number"] for line in lines if line["run_id"] == writer]
        assert numbers == list(range(100 - len(numbers), 100))


def test_a_log_that_cannot_be_written_stops_no_run(site, project):
    Shop(site, project)
    project.write("state/logs", "not a folder")
    project.run("shop")
    assert len(project.csv("out/shop.csv")) == 24
