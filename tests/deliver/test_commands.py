"""Delivery as a user meets it: through doit and `winnow replay`, from a real site."""

import signal
from decimal import Decimal

import pytest

from tests.support import steps
from tests.support.postgres import PASSWORD
from tests.support.process import killed_at
from tests.support.shop import Shop, states, table
from tests.support.site import Reply

BEFORE_THE_WRITE = killed_at(steps.REWRITING_A_FILE)


def test_replay_sends_what_the_dry_run_listed_and_then_says_that_nothing_is_left(site, project):
    Shop(site, project)
    project.run("shop", before=BEFORE_THE_WRITE, code=-signal.SIGKILL)
    assert states(project) == ["succeeded"]

    listed, plan = project.winnow("replay", 1, "--dry-run"), project.ask("replay", 1, "--dry-run")
    assert not (project.root / "out/shop.csv").exists()
    sent = project.winnow("replay", 1)

    assert listed.out.replace("would send", "sent") == sent.out
    assert sent.out.endswith("sent 24 rows to out/shop.csv (24 added)\n")
    assert (plan["sent"], [row["key"] for row in plan["rows"]]) == (24, list(table(project)))
    assert "nothing to send" in project.winnow("replay", 1).out


def test_the_next_invocation_finishes_a_killed_delivery_without_crawling(site, project):
    Shop(site, project)
    project.run("shop", before=BEFORE_THE_WRITE, code=-signal.SIGKILL)
    site.hits.clear()
    assert "deliver:shop" in project.doit().ran
    assert (len(table(project)), site.hits) == (24, [])
    assert len(project.sql("SELECT * FROM deliveries")) == 24
    assert "deliver:shop" not in project.doit().ran


def test_a_quarantined_run_is_refused_but_does_not_hold_back_earlier_ones(site, project):
    shop = Shop(site, project)
    project.run("shop", before=BEFORE_THE_WRITE, code=-signal.SIGKILL)
    shop.stock(shop.products[:8])
    project.crawl("shop", code="fail")
    assert states(project) == ["succeeded", "quarantined"]

    for options in ((), ("--dry-run",)):
        refusal = project.winnow("replay", 2, *options, code=1)
        assert project.runs[1]["reason"] in refusal.err
    project.doit(code=None)

    assert len(table(project)) == 24


def test_replaying_an_old_run_never_overwrites_newer_values(site, project):
    shop = Shop(site, project)
    project.run("shop")
    shop.change(0, price=Decimal("99.50"))
    project.crawl("shop")
    (project.root / "out/shop.csv").unlink()
    project.winnow("replay", 1)
    assert table(project)["K-100"]["price"] == "99.50"


@pytest.mark.parametrize(
    ("kind", "option"), [("webhook", "secret: '${KEY}'"), ("postgres", "table: mugs")]
)
def test_no_secret_is_printed_or_stored(site, project, target_for, kind, option):
    target = target_for(kind, "changes")
    Shop(site, project, more=f"deliver: {{to: '{target.to}', {option}}}\n")
    ((name, url),) = target.env.items()
    project.env |= {name: url.replace(PASSWORD, "s3cr3t-wrong"), "KEY": "s3cr3t-key"}
    target.answers = [Reply(url, status=403)]
    failed = project.run("shop", code="fail")
    project.env[name] = url

    said = failed.text + project.doit().text + project.winnow("show", 1).text

    assert f"cannot deliver to {target.to}" in failed.text
    assert len(target.rows()) == 24
    stored = b"".join(path.read_bytes() for path in project.root.rglob("*") if path.is_file())
    for secret in ("s3cr3t", "t0ken"):
        assert secret not in said
        assert secret.encode() not in stored


def test_a_removal_is_reported_only_after_so_many_complete_crawls(site, project):
    shop = Shop(site, project, more="deliver: {to: log.jsonl, mode: changes, removed_after: 2}\n")
    project.run("shop")
    shop.stock(shop.products[1:])
    for _ in range(2):
        project.crawl("shop")
    events = project.jsonl("log.jsonl")[24:]
    assert [(e["_change"], e["sku"], e["_run"]) for e in events] == [("removed", "K-100", 3)]
