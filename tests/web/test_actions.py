import pytest

from pipeline.store.files.locks import FileLock
from tests.report.market import SPEC, attributes, inflate, listing, open_market, products, words
from tests.support.site import Reply


@pytest.mark.parametrize(
    ("path", "form", "why"),
    [
        ("/runs/2/approve", {}, "say why"),
        ("/runs/2/approve", {"reason": " \n"}, "say why"),
        ("/runs/1/approve", {"reason": "x"}, "only a quarantined run"),
        ("/runs/2/replay", {"plan": "anything"}, "quarantined"),
    ],
)
def test_what_the_commands_refuse_is_refused_here(held, client_of, path, form, why):
    answer = client_of(held).post(path, data=form)
    assert answer.status_code == 409
    assert why in words(answer.text, "[role=alert]")
    assert not held.sql("SELECT * FROM approvals")


def test_a_busy_spec_can_be_read_but_not_acted_on(held, client_of):
    client = client_of(held)
    with FileLock(held.root / "state/locks/mugs.lock"):
        assert client.get("/runs/2").status_code == 200
        for path in ("/runs/2/approve", "/runs/1/replay"):
            answer = client.post(path, data={"reason": "x"})
            assert (answer.status_code, "already running" in answer.text) == (409, True)
        again = client.post("/runs/2/approve", data={"reason": "pence"}).text
        assert ("Wait until" in again, attributes(again, "#reason", "value")) == (True, ["pence"])


def test_only_the_plan_that_was_shown_is_sent_and_only_once(project, site, client_of):
    open_market(project, site)
    inflate(project, site)
    client = client_of(project)
    for _ in range(2):
        assert client.post("/runs/2/approve", data={"reason": "pence"}).status_code == 303

    def replay(shown=None):
        form = {"plan": attributes(shown, "[name=plan]", "value")[0]} if shown else {}
        return client.post("/runs/2/replay", data=form).text

    outdated = replay()
    site["/"] = listing(products(31, factor=100))
    project.doit("run", "fetch:mugs", "refresh=1")
    project.doit("run", "gate:mugs")
    fresh = replay(outdated)
    assert "The plan has changed" in words(fresh)
    assert len(project.csv("out/mugs.csv")) == 30

    assert words(replay(fresh), "h1") == "31 rows delivered to out/mugs.csv"
    assert words(replay(fresh), "h1") == "31 rows delivered to out/mugs.csv"  # pressed twice
    assert words(replay(), "h1") == "Dry run: nothing to send"
    assert len(project.csv("out/mugs.csv")) == 31


def test_a_replay_that_fails_halfway_says_why_and_reports_what_arrived(project, site, client_of):
    site["/"], site["/hook"] = listing(products()), [Reply("ok"), Reply("no", 400)]
    sink = f'"{site.url("/hook")}", batch: 10'
    project.spec("mugs", SPEC.format(url=site.url()).replace("out/mugs.csv", sink))
    project.doit("run", "fetch:mugs")
    project.doit("run", "gate:mugs")
    client = client_of(project)
    (plan,) = attributes(client.post("/runs/1/replay").text, "[name=plan]", "value")
    answer = client.post("/runs/1/replay", data={"plan": plan})
    assert (answer.status_code, words(answer.text, "h1")) == (502, "Replay failed")
    assert "owed 10 rows of this run" in words(project.read("artifacts/mugs/report.html"))
