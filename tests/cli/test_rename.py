"""`winnow rename`, through the real commands."""

import json
import shutil
import signal
from decimal import Decimal
from itertools import count

import pytest

from pipeline.store.db.database import Database
from pipeline.store.files.locks import FileLock
from tests.media.gallery import Gallery
from tests.release import world
from tests.support import steps
from tests.support.process import killed_at, paused_at, wait_until
from tests.support.project import Project
from tests.support.shop import Shop, states, table
from tests.support.site import Reply, Site

CHAINED = """\
fetch:
  urls: {spec: shop, field: url}  # from the shop
extract:
  fields: {title: h1}
"""


def sent(project):
    return len(project.sql("SELECT * FROM deliveries"))


def with_side_file_and_chain(site, project):
    Shop(site, project, 8, more="  schema: shop.schema.json\n")
    project.edit("shop", "name: h3", 'name: h3\n    url: {css: "h3 a::attr(href)", as: url}')
    project.write("specs/shop.schema.json", '{"required": ["sku"]}')
    project.spec("pages", CHAINED)
    project.doit()


def files(project):
    found = [*project.root.glob("specs/*"), *project.root.glob("artifacts/*/runs/*/rows.jsonl")]
    return {str(file.relative_to(project.root)): file.read_bytes() for file in found}


@pytest.mark.parametrize("sink", ["", "deliver: out/all.db", "deliver: {mode: changes}"])
def test_history_baseline_and_sink_go_on(project, site, sink):
    shop = Shop(site, project, more=sink)
    project.run("shop")
    site.hits.clear()
    project.winnow("rename", "shop", "mugs")
    assert ".  extract" not in project.run("mugs").text
    assert (site.hits, sent(project), states(project)) == ([], 24, ["succeeded"])
    assert project.json("artifacts/mugs/run.json")["spec"] == "mugs"

    shop.change(0, price=Decimal("9.99"))
    assert "delivered 1 row" in project.crawl("mugs").text
    assert len(project.ask("history", "mugs", "K-100")) == 2
    assert len(list(project.root.glob("out/*"))) == 1
    assert not (project.root / "artifacts/shop").exists()


def test_events_that_are_owed_keep_their_ids(project, site):
    with Site() as receiver:
        Shop(site, project, more=f"deliver: {receiver.url('/hook')}")
        receiver["/hook"] = Reply(status=404)
        project.run("shop", code="fail")
        project.winnow("rename", "shop", "mugs")
        receiver["/hook"] = "ok"
        project.run("mugs")
        refused, taken = (json.loads(hit.body) for hit in receiver.hits)
    assert (taken["spec"], taken["events"]) == ("mugs", refused["events"])


def test_an_alert_that_is_owed_goes_out_once_and_later_ones_follow(project, site):
    with Site() as receiver:
        rule = f"{{to: '{receiver.url('/chat')}', when: price < old.price, message: '{{sku}}'}}"
        shop = Shop(site, project, more=f"deliver: [out/shop.csv, {rule}]")
        project.run("shop")
        shop.change(0, price=Decimal("9.99"))
        project.crawl("shop", code="fail")
        receiver["/chat"] = "ok"
        receiver.hits.clear()
        project.winnow("rename", "shop", "mugs")
        project.run("mugs")
        shop.change(1, price=Decimal("9.99"))
        project.crawl("mugs")
        assert [json.loads(hit.body)["message"] for hit in receiver.hits] == ["K-100", "K-101"]


def test_media_stay_where_the_rows_say_and_a_reused_name_shares_nothing(project, site):
    gallery = Gallery(site, project)
    project.run("shop")
    paths, contents, text = gallery.paths, gallery.contents, project.read("specs/shop.yaml")
    project.winnow("rename", "shop", "mugs")
    assert gallery.asked(project.run, "mugs") == []
    assert "nothing new" in project.crawl("mugs").text

    project.spec("shop", text)
    assert "the spec mugs delivers to that file" in project.run("shop", code="fail").text
    assert len(list(project.root.glob("artifacts/shop.2/media/**/*.png"))) == 3
    assert (gallery.paths, gallery.contents) == (paths, contents)
    project.winnow("fsck")
    project.winnow("backup", "all.zip")
    project.winnow("restore", "all.zip")


def test_a_quarantine_and_an_ignored_task_stay_and_the_name_can_come_back(project, site):
    shop = Shop(site, project)
    project.run("shop")
    shop.stock(shop.products[:3])
    project.crawl("shop", code="fail")
    project.doit("ignore", "fetch:shop")
    site.hits.clear()
    project.winnow("rename", "shop", "mugs")
    project.crawl("mugs", code=None)
    project.winnow("rename", "mugs", "shop")
    assert (site.hits, states(project)) == ([], ["succeeded", "quarantined"])
    project.winnow("approve", "2", "--reason", "It is so")
    project.winnow("replay", "2")
    assert len(table(project)) == 3


def test_a_problem_that_was_told_is_not_told_again(project, site):
    with Site() as receiver:
        receiver["/"] = "ok"
        project.env["NOTIFY_URL"] = receiver.url().replace("http", "json")
        Shop(site, project)
        site["/"] = Reply(status=404)
        project.run("shop", code="fail")
        project.winnow("rename", "shop", "mugs")
        project.doit(code="fail")
        assert len(receiver.hits) == 1


def test_the_releases_sinks_know_a_renamed_spec(tmp_path):
    project = world.unpacked(tmp_path / "workspace")
    before = world.sinks(project), world.tables(project)["deliveries"]
    for name in ("events", "sheet"):
        project.winnow("rename", name, f"old-{name}")
        project.run(f"old-{name}", "offline=1")
    assert (world.sinks(project), world.tables(project)["deliveries"]) == before


def test_a_kill_at_any_step_leaves_all_or_nothing(project, site, tmp_path):
    with_side_file_and_chain(site, project)
    site.hits.clear()
    before, outcomes = files(project), []
    for call in count(1):
        copy = Project(shutil.copytree(project.root, tmp_path / str(call)))
        kill = killed_at(steps.RENAMING_A_FILE, call=call)
        code = copy.start("winnow", "rename", "shop", "mugs", before=kill).wait().code
        outcomes.append(({run["spec"] for run in copy.ask("runs")}, files(copy)))
        if code != -signal.SIGKILL:
            break
    nothing, whole = ({"shop", "pages"}, before), outcomes[-1]
    assert outcomes == [nothing] * outcomes.count(nothing) + [whole] * outcomes.count(whole)
    assert (outcomes[0], outcomes.count(whole) > 10) == (nothing, True)
    assert whole[0] == {"mugs", "pages"}
    assert copy.read("specs/pages.yaml") == CHAINED.replace("spec: shop", "spec: mugs")
    assert "schema: mugs.schema.json" in copy.read("specs/mugs.yaml")

    kill = killed_at(Database.insert, after=True)  # within the transaction
    assert project.start("winnow", "rename", "shop", "mugs", before=kill).wait().code < 0
    project.doit()
    assert (files(project), site.hits, sent(project)) == (whole[1], [], 16)


def test_a_doit_that_read_the_old_name_does_not_crawl_under_it(project, site, tmp_path):
    Shop(site, project)
    project.run("shop")
    site.hits.clear()
    doit = project.start("doit", before=paused_at(steps.TAKING_A_SPECS_LOCK, tmp_path))
    wait_until((tmp_path / "paused").exists)
    project.winnow("rename", "shop", "mugs")
    (tmp_path / "go").touch()
    assert "skipped" in doit.wait().text
    assert (site.hits, len(project.runs)) == ([], 1)


def test_what_cannot_be_done_changes_nothing(project, site):
    with_side_file_and_chain(site, project)
    project.write("specs/cups.schema.json", "{}")
    before = files(project)

    def refusal(old, new):
        return project.winnow("rename", old, new, code=1).text

    assert "no spec named" in refusal("shpo", "mugs")
    assert "cannot name a spec" in refusal("shop", "../Mugs")
    assert "choose another" in refusal("shop", "pages")
    assert "specs/cups.schema.json is in the way" in refusal("shop", "cups")
    with FileLock(project.root / "state/locks/pages.lock"):
        assert "pages is already running" in refusal("shop", "mugs")
    assert files(project) == before
    (project.root / "specs/pages.yaml").unlink()
    assert "history" in refusal("shop", "pages")
