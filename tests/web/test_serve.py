import json
import signal
from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.support.process import wait_until


def health(address):
    with closing(HTTPConnection(address.removeprefix("http://"))) as connection:
        connection.request("GET", "/healthz")
        answer = connection.getresponse()
        return answer.status, json.load(answer)


@pytest.mark.parametrize(
    "damage",
    [
        lambda project: project.write("state/pipeline.db", "not a database " * 100),
        lambda project: (project.root / "state/pipeline.db").unlink(),
        lambda project: project.sql("DROP TABLE accepted"),
    ],
    ids=["overwritten", "deleted", "table dropped"],
)
def test_healthz_checks_the_database(project, serve, damage):
    address = serve(project)
    assert health(address) == (200, {"status": "ok"})
    damage(project)
    status, body = health(address)
    assert (status, body["status"]) == (503, "failing")


def test_a_damaged_database_gets_a_page_that_names_it(project, client_of):
    project.write("state/pipeline.db", "not a database " * 100)
    answer = client_of(project).get("/runs/1")
    assert (answer.status_code, "pipeline.db" in answer.text) == (503, True)


def test_a_port_in_use_is_named(project, site):
    port = site.host.rpartition(":")[2]
    result = project.winnow("serve", "--port", port, code="fail")
    assert f"port {port}: it is already in use" in result.err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_server_quietly(project, number):
    process = project.start("winnow", "serve", "--port", "0")
    wait_until(lambda: "Ctrl+C" in process.out)
    result = process.kill(number)
    assert (result.code, result.err) == (0, "")
