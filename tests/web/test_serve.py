import re
import signal
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.support.process import wait_until


@pytest.mark.parametrize(
    "damage",
    [
        lambda project: project.write("state/pipeline.db", "not a database " * 100),
        lambda project: (project.root / "state/pipeline.db").unlink(),
        lambda project: project.sql("DROP TABLE accepted"),
    ],
    ids=["overwritten", "deleted", "table dropped"],
)
def test_healthz_checks_the_database(project, client_of, damage):
    client = client_of(project)
    client.get("/")
    assert client.get("/healthz").json == {"status": "ok"}
    damage(project)
    answer = client.get("/healthz")
    assert (answer.status_code, answer.json["status"]) == (503, "failing")


def test_a_damaged_database_gets_a_page_that_names_it(project, client_of):
    project.write("state/pipeline.db", "not a database " * 100)
    answer = client_of(project).get("/runs/1")
    assert (answer.status_code, "pipeline.db" in answer.text) == (503, True)


def test_a_port_in_use_is_named(project, site):
    port = site.host.rpartition(":")[2]
    result = project.winnow("serve", "--port", port, code="fail")
    assert f"port {port}: it is already in use" in result.err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_new_server_is_healthy_and_a_signal_stops_it_quietly(project, number):
    process = project.start("winnow", "serve", "--port", "0")
    wait_until(lambda: "Ctrl+C" in process.out)
    try:
        address = re.search(r"http://127\.0\.0\.1:\d+", process.out)[0]
        with build_opener(ProxyHandler({})).open(f"{address}/healthz") as answer:
            assert answer.status == 200
    finally:
        result = process.kill(number)
    assert (result.code, result.err) == (0, "")
