"""`import winnow`, against a real shop."""

import asyncio
import decimal
import gc
import logging
import os
import signal
import sys
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pytest
import winnow

from pipeline.store.files.locks import FileLock
from tests.support.data import REPOSITORY
from tests.support.shop import Shop, table
from tests.support.site import Reply


@pytest.fixture
def workspace(project, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY))
    return winnow.open(project.root)


def host():
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    logs = logging.root.level, list(logging.root.handlers)
    collector = gc.isenabled(), gc.get_freeze_count()
    return Path.cwd(), dict(os.environ), list(sys.argv), list(sys.path), handlers, logs, collector


def test_a_run_is_silent_leaves_the_host_alone_and_is_read_back(workspace, project, site, capfd):
    shop, before = Shop(site, project), host()
    assert workspace.rows("shop") == workspace.runs() == []
    first = workspace.run("shop")
    assert (first["id"], first["state"], len(table(project))) == (1, "succeeded", 24)
    assert first["started_at"] <= datetime.now(UTC)
    was = workspace.rows("shop")[0]

    shop.stock(shop.products[:-1])
    shop.change(0, price=Decimal("9.99"))
    second = asyncio.run(asyncio.to_thread(workspace.run, "shop", refresh=True))
    assert workspace.runs("shop") == [second, first]
    changes = {row["_change"]: row for row in workspace.changes("shop", after=1)}
    assert (changes["changed"]["price"], changes["changed"]["_old"]) == (Decimal("9.99"), was)
    assert (changes["removed"]["sku"], len(changes)) == ("K-123", 2)
    prices = [row["price"] for row in workspace.history("shop", "K-100")]
    assert prices == [was["price"], Decimal("9.99")]
    assert [row["_gone"] for row in workspace.history("shop", "K-123")] == [False, True]
    assert (host(), capfd.readouterr()) == (before, ("", ""))


def test_each_bad_ending_has_its_error(workspace, project, site):
    shop = Shop(site, project)
    project.write("out/shop.csv", "somebody else's")
    with pytest.raises(winnow.DeliveryError, match="did not write"):
        workspace.run("shop")
    with FileLock(project.root / "state/locks/shop.lock"), pytest.raises(winnow.BusyError):
        workspace.run("shop")
    shop.stock(shop.products[:3])
    with pytest.raises(winnow.QuarantinedError, match="winnow approve 2"):
        workspace.run("shop", refresh=True)
    site["/"] = Reply(status=404)
    with pytest.raises(winnow.RunError, match="run 3 failed"):
        workspace.run("shop", refresh=True)
    project.edit("shop", "as: money", "as: mony")
    with pytest.raises(winnow.SpecError, match=r"shop\.yaml:9"):
        workspace.run("shop")
    assert len(workspace.rows("shop")) == 24


def test_what_is_not_there_is_named(workspace, project, site):
    Shop(site, project)
    for call in (workspace.run, workspace.rows, workspace.runs, workspace.changes):
        with pytest.raises(winnow.NotFoundError, match="did you mean 'shop'"):
            call("shop*")
    with pytest.raises(winnow.NotFoundError, match=r"no dodo\.py"):
        winnow.open(project.root / "specs")
    project.write("state/pipeline.db", "not a database, by a long way")
    with pytest.raises(winnow.StoreError):
        workspace.rows("shop")


SPEC = """
    extract:
      rows: li
      fields:
        name: i
        price: {css: b, as: number}
        day: {css: u, as: date}
        third: {expr: price * 3}
"""
PAGE = "<meta charset=windows-1252><li><i>Café</i><b>1234</b><u>2026-01-31</u>"


@pytest.mark.parametrize("page", [PAGE, PAGE.encode("cp1252")])
def test_a_page_gives_typed_values_whatever_the_callers_precision(page):
    with decimal.localcontext(prec=2):
        (row,) = winnow.extract(SPEC, page)
    assert row == {"name": "Café", "price": 1234, "day": date(2026, 1, 31), "third": 3702}
    assert type(row["price"]) is Decimal


def test_json_is_read_too():
    spec = "extract: {rows: items, fields: {name: title}}"
    assert winnow.extract(spec, '{"items": [{"title": "Café"}]}') == [{"name": "Café"}]


def test_what_cannot_be_read_is_refused():
    page = f"{PAGE}<li><i>Mug</i><b>ask us</b>"
    with pytest.raises(winnow.BadValueError, match="row 2: price"):
        winnow.extract(SPEC, page)
    assert len(winnow.extract(SPEC, page, skip_invalid=True)) == 1
    with pytest.raises(winnow.PageError, match="empty"):
        winnow.extract(SPEC, b"")
    with pytest.raises(winnow.SpecError, match=r"spec:3: extract\.rows"):
        winnow.extract(SPEC.replace("rows: li", "rows: {css: 'li['}"), PAGE)
