"""Reading `deliver.to`, and keeping secrets out of what is said about it."""

import sys

import pytest

from pipeline.deliver import secrets
from pipeline.stages import deliver
from tests.deliver.depot import DAYS

pytestmark = pytest.mark.disable_socket


@pytest.mark.parametrize(
    ("value", "mode", "words"),
    [
        ("", "upsert", "deliver.to needs PLACE: set it in the environment or in .env"),
        ("ftp://s3cret@127.0.0.1/x", "upsert", "${PLACE} is no known kind of sink"),
        ("s3cret.txt", "upsert", "${PLACE} is no known kind of sink"),
        ("s3cret.xlsx", "append", "${PLACE} takes upsert, not append"),
        ("http://[s3cret/", "changes", "${PLACE} is not a valid address"),
        ("state/pipeline.db", "upsert", "Winnow's own database"),
        ("dodo.py/s3cret.csv", "upsert", "cannot deliver to ${PLACE}: Not a directory"),
    ],
)
def test_a_bad_destination_is_owed_and_explained_without_its_value(depot_for, value, mode, words):
    depot = depot_for("csv")
    depot.set_env(PLACE=value)
    depot.configure(to="${PLACE}", mode=mode)
    run = depot.day(DAYS[0])
    message = depot.refusal()
    assert words in message
    assert "s3cret" not in message
    state = deliver.state(depot.workspace, depot.spec, run)
    assert (state.sink, state.owed) == ("${PLACE}", True)


@pytest.mark.parametrize(
    ("message", "left"),
    [
        ('role "alice" at "db.internal" failed', 'role "***" at "***" failed'),
        ("bad token p@ssw0rd", "bad token ***"),
        ("bad token p%40ssw0rd", "bad token ***"),
        ("connection refused", "connection refused"),
    ],
)
def test_each_part_of_a_secret_is_taken_out_of_a_librarys_message(message, left):
    url = "postgresql://alice:p%40ssw0rd@db.internal/shop"
    assert secrets.redact(message, [url, *secrets.passwords_in(url)]) == left


def test_a_missing_library_names_the_extra_that_installs_it(depot_for, monkeypatch):
    depot = depot_for("xlsx")
    depot.day(DAYS[0])
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    monkeypatch.delitem(sys.modules, "pipeline.deliver.sinks.excel", raising=False)
    assert "needs openpyxl: pip install 'winnow[xlsx]'" in depot.refusal()
