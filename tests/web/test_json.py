"""The JSON twins say what the commands and the files say."""

import json
from decimal import Decimal

import pytest

from pipeline.web import rows_page


def parsed(answer):
    assert (answer.status_code, answer.mimetype) == (200, "application/json")
    return json.loads(answer.data, parse_float=Decimal)


def test_rows_are_the_accepted_table_streamed(held, client_of, monkeypatch):
    monkeypatch.setattr(rows_page, "_BATCH", 7)
    client = client_of(held)
    answer = client.get("/specs/mugs/rows.json")
    assert "Content-Length" not in answer.headers
    assert parsed(answer) == [row["data"] for row in held.jsonl("artifacts/mugs/accepted.jsonl")]
    assert parsed(client.get("/specs/mugs/rows.json?q=nothing+has+this")) == []


def test_a_run_and_the_status_are_those_of_the_commands(held, client_of):
    client = client_of(held)
    run = parsed(client.get("/runs/2.json"))
    assert run == held.ask("show", "2")
    assert run["findings"]
    status = parsed(client.get("/status.json"))
    assert (status["ok"], status["problems"]) == (False, held.ask("status", code=1)["problems"])


@pytest.mark.parametrize("path", ["/runs/99.json", "/runs/x.json", "/specs/cups/rows.json"])
def test_an_error_is_json_too(held, client_of, path):
    answer = client_of(held).get(path)
    assert (answer.status_code, list(answer.json)) == (404, ["error"])
