"""A real receiver on loopback that is slow, busy, down or strict."""

import base64
import hmac
import json
import sqlite3
import time
from contextlib import closing

import pytest

from pipeline.deliver.sinks import webhook
from pipeline.stages import deliver
from pipeline.store.ledger import deliveries
from tests.deliver.depot import DAYS, mugs
from tests.support.site import Reply


@pytest.fixture
def depot(depot_for):
    return depot_for("webhook", "changes")


def sent(hit):
    return hit.headers["Idempotency-Key"], hit.body


def test_events_go_in_batches_of_the_documented_form(depot):
    depot.configure(batch=2)
    run = depot.day(DAYS[0])
    depot.deliver()
    first, second = depot.target.posts
    body = json.loads(first.body)
    event = body["events"][0]
    assert (body["spec"], body["run"], body["observed_at"]) == ("mugs", run.id, run.observed_at)
    assert list(event) == ["id", "change", "key", "data"]
    assert b'"data":{"sku":"A","name":"Mug A","price":18.50}' in first.body
    assert [len(json.loads(hit.body)["events"]) for hit in (first, second)] == [2, 1]
    assert first.headers["Content-Type"] == "application/json"


def test_large_rows_make_smaller_batches(depot):
    depot.accept([mug | {"name": "x" * 400_000} for mug in mugs(DAYS[0])])
    depot.deliver()
    assert [len(batch["events"]) for batch in depot.target.batches.values()] == [2, 1]


def test_a_change_that_happens_again_is_a_new_event(depot):
    depot.play(*DAYS[:2], *DAYS[:2], *DAYS[:2])
    ids = [event["id"] for event in depot.target.events]
    assert len(set(ids)) == len(ids) == 18


@pytest.mark.parametrize(
    ("answers", "naps"),
    [
        ([Reply(status=500), Reply(status=502), None], [0.5, 1, 2]),
        ([Reply(status=429, headers={"Retry-After": "7"})], [7]),
        ([Reply(status=503, headers={"Retry-After": "soon"})], [0.5]),
    ],
)
def test_a_busy_receiver_gets_the_same_batch_again_after_a_wait(depot, answers, naps):
    depot.target.answers = list(answers)
    depot.play(DAYS[0])
    depot.assert_right()
    assert depot.workspace.clock.naps == naps
    assert len(set(map(sent, depot.target.posts))) == 1


@pytest.mark.parametrize(
    ("answer", "attempts", "words"),
    [
        (Reply("t0ken-in-path", status=503), 4, "answered 503, 4 attempts"),
        (Reply("t0ken-in-path", status=403), 1, "answered 403"),
        (Reply(status=302, headers={"Location": "/elsewhere"}), 1, "redirects are not followed"),
        (lambda: time.sleep(0.3), 4, "timed out"),
    ],
)
def test_attempts_are_bounded_and_the_rows_stay_owed(depot, site, answer, attempts, words):
    depot.configure(timeout=0.1 if callable(answer) else 30)
    receive = site.routes[depot.target.PATH]
    site[depot.target.PATH] = (lambda _: answer()) if callable(answer) else answer
    depot.day(DAYS[0])

    message = depot.refusal()

    assert words in message
    assert "t0ken" not in message
    assert depot.ledger() == []
    site[depot.target.PATH] = receive
    depot.configure(timeout=30)
    depot.deliver()
    depot.assert_right()
    assert len(site.hits) == attempts + 1


def test_a_long_retry_after_is_honoured_by_later_invocations(depot):
    depot.target.answers = [Reply(status=429, headers={"Retry-After": "3600"})]
    depot.day(DAYS[0])
    assert "Retry-After of 1 hour" in depot.refusal()
    assert "wait 59 minutes more" in depot.refusal()
    assert len(depot.target.posts) == 1
    depot.workspace.clock.ahead += 3600
    depot.deliver()
    depot.assert_right()


def test_an_interrupted_plan_goes_on_unchanged_whatever_was_edited_since(depot):
    depot.configure(batch=2)
    depot.play(DAYS[0])
    depot.target.answers = ["accept", Reply(status=403)]
    depot.day(DAYS[1])
    depot.refusal()
    assert len(depot.ledger()) == 3 + 2
    refused = depot.target.posts[-1]
    depot.configure(batch=1, ignore=["price"])

    assert [entry.key for entry in depot.dry_run().listed] == ["C"]
    depot.deliver()

    assert sent(depot.target.posts[-1]) == sent(refused)
    depot.assert_right()


def test_a_receiver_down_from_the_start_gets_every_run(depot):
    for prices in DAYS[:3]:
        depot.target.answers = [Reply(status=404)]
        depot.day(prices)
        depot.refusal()
    assert depot.deliver().runs == (1, 2, 3)
    depot.assert_right()


def test_a_new_url_starts_with_the_table_under_ids_that_a_known_receiver_has(depot, site):
    depot.play(*DAYS[:2])
    known = {event["id"] for event in depot.target.events}
    site["/new"] = "ok"
    depot.set_env(HOOK=site.url("/new"))
    assert depot.owed
    depot.deliver()
    events = json.loads(site.hits[-1].body)["events"]
    assert sorted((e["change"], e["key"]) for e in events) == [("added", key) for key in "ABD"]
    assert {event["id"] for event in events} <= known


@pytest.mark.parametrize(
    ("written", "key"),
    [("whsec_" + base64.b64encode(b"k" * 25).decode(), b"k" * 25), ("pw", b"pw")],
)
def test_a_batch_is_signed_by_standard_webhooks(depot, written, key):
    depot.set_env(SIGNING=written)
    depot.configure(secret="${SIGNING}")
    depot.play(DAYS[0])
    (hit,) = depot.target.posts
    signed = f"{hit.headers['webhook-id']}.{hit.headers['webhook-timestamp']}.".encode() + hit.body
    digest = base64.b64encode(hmac.digest(key, signed, "sha256")).decode()
    assert hit.headers["webhook-signature"] == f"v1,{digest}"
    assert abs(int(hit.headers["webhook-timestamp"]) - time.time()) < 60


def test_the_signature_matches_the_conventions_own_example():
    key, body = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", b'{"test": 2432232314}'
    found = webhook.signature(key, "msg_p5jXN8AQM9LWM0D4loKWxJek", "1614265330", body)
    assert found == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


def test_a_login_in_the_url_becomes_basic_authorization(depot):
    depot.set_env(HOOK=depot.target.env["HOOK"].replace("//", "//me:p%40ss@"))
    depot.play(DAYS[0])
    assert depot.target.posts[0].headers["Authorization"] == "Basic bWU6cEBzcw=="


def test_our_database_is_free_while_the_receiver_thinks(depot, site):
    def write_to_it(request):
        with closing(sqlite3.connect(depot.workspace.db.path, timeout=0)) as connection:
            connection.execute("BEGIN IMMEDIATE")
        return "ok"

    site[depot.target.PATH] = write_to_it
    assert depot.play(DAYS[0]).sent == 3
    assert len(site.hits) == 1


def refuse(depot, status, is_bad):
    """The receiver answers so to the batches whose events are bad."""
    receive = depot.target.site.routes[depot.target.PATH]
    depot.target.site[depot.target.PATH] = lambda request: (
        Reply(status=status) if is_bad(json.loads(request.hit.body)["events"]) else receive(request)
    )


def test_batches_shrink_until_the_receiver_takes_them(depot):
    refuse(depot, 413, lambda events: len(events) > 20)
    depot.play({f"K{number}": "1.00" for number in range(150)})
    depot.assert_right()
    assert [hit.status for hit in depot.target.posts].count(413) == 3


def test_a_smaller_batch_in_the_spec_applies_once_the_planned_one_has_failed(depot):
    refuse(depot, 500, lambda events: len(events) > 1)
    depot.day(DAYS[0])
    assert "`batch: 1`" in depot.refusal()
    depot.configure(batch=1)
    depot.deliver()
    depot.assert_right()

    refuse(depot, 500, lambda events: events[0]["key"] == "D")
    depot.day(DAYS[1])
    assert "--skip D" in depot.refusal()


@pytest.mark.parametrize("status", [400, 413, 422])
def test_a_row_that_is_refused_is_named_and_can_be_left_out(depot, project, status):
    refuse(depot, status, lambda events: any(event["key"] == "B 2" for event in events))
    depot.day({"A": "1.00", "B 2": "2.00", "C": "3.00"})
    assert "winnow replay 1 --skip 'B 2'" in depot.refusal()

    assert "left out B 2" in project.winnow("replay", 1, "--skip", "B 2", "--skip", "C").out
    assert [event["key"] for event in depot.target.events] == ["A", "C"]
    assert not depot.owed


@pytest.mark.parametrize(
    ("mode", "refused", "arrived"),
    [("append", "B", ["A", "D"]), ("changes", "C", ["A", "D"])],  # a row, and a removal
)
def test_a_row_that_was_left_out_is_not_counted_as_sent(depot_for, project, mode, refused, arrived):
    depot = depot_for("webhook", mode)
    depot.play(DAYS[0])
    refuse(depot, 422, lambda events: any(event["key"] == refused for event in events))
    run = depot.day(DAYS[1])

    replayed = project.ask("replay", run.id, "--skip", refused)

    assert (replayed["sent"], [row["key"] for row in replayed["rows"]]) == (2, arrived)
    assert [key for run_id, key in depot.ledger() if run_id == run.id] == arrived
    assert ledger_file(project, run) == arrived
    state = deliver.state(depot.workspace, depot.spec, run)
    assert (state.in_words, state.owed) == ("2 rows", False)
    assert deliveries.sent_by_run(depot.workspace.db, "mugs", run.id) == {run.id: 2}


def test_a_run_that_arrived_has_its_ledger_though_the_next_was_refused(depot, project):
    refuse(depot, 403, lambda events: any(event["key"] == "D" for event in events))
    first = depot.day(DAYS[0])
    depot.day(DAYS[1])
    depot.refusal()
    assert ledger_file(project, first) == ["A", "B", "C"]


def ledger_file(project, run):
    lines = project.read(f"artifacts/mugs/runs/{run.id}/ledger.jsonl").splitlines()
    return [json.loads(line)["row_key"] for line in lines]


def test_after_a_restore_an_event_keeps_its_id_and_no_key_gets_a_second_body(depot):
    depot.play(DAYS[0])
    backup = depot.backup()
    depot.play(DAYS[1])
    depot.restore(backup)
    depot.play(DAYS[1])
    lost, again = depot.target.posts[-2:]
    assert json.loads(lost.body)["events"] == json.loads(again.body)["events"]
    assert lost.body != again.body
    assert lost.headers["Idempotency-Key"] != again.headers["Idempotency-Key"]


def test_a_pause_that_a_fast_clock_noted_does_not_last(depot):
    depot.target.answers = [Reply(status=429, headers={"Retry-After": "3600"})]
    depot.day(DAYS[0])
    depot.workspace.clock.ahead += 400 * 86400
    depot.refusal()
    depot.workspace.clock.ahead -= 400 * 86400
    depot.deliver()
    depot.assert_right()
