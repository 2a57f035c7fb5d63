"""A comparison through doit and the commands, on shops that a local site serves."""

import json
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from pipeline.spec import parse_spec
from pipeline.spec.renaming import mended
from tests.compare.shops import GIN, NORTH, SOUTH, changed
from tests.support import steps
from tests.support.data import REPOSITORY
from tests.support.process import killed_at, paused_at, wait_until
from tests.support.site import Reply

DECISIONS = "specs/drinks.decisions.csv"
NO_MATCHING = "import sys; sys.modules['pipeline.compare.matching'] = None\n"


def cheapest(market):
    return {key for key, row in market.rows.items() if row["cheapest"] == "true"}


def test_one_command_crawls_the_shops_and_says_who_is_cheapest(market, project, site):
    said = market.run()

    rows = market.rows
    assert sorted(site.paths) == ["/north", "/south"]
    assert "7 products, 3 of them in several shops; 1 suggestion" in said.out
    assert [rows[key]["matched_by"] for key in ("007", "008", "009")] == ["gtin", "name", ""]
    assert cheapest(market) == {"007", "n2", "n3", "009", "n4", "010", "n5"}
    wanted = {
        "product": "Hendrick's Gin 70cl",
        "size": "700 ml",
        "price": "25.00",
        "rate": "1.17",
        "converted": "29.25",
        "unit_price": "41.7857",
        "unit": "l",
        "shop_name": "Cucumber and rose gin, 700 ml",
        "url": site.url("/south"),
    }
    assert wanted.items() <= rows["007"].items()
    (suggestion,) = project.jsonl("artifacts/drinks/suggestions.jsonl")
    assert list(suggestion) == ["a", "b", "score", "why"]
    assert (suggestion["a"], suggestion["b"]) == (["north", "n4"], ["south", "010"])

    assert "compare:drinks" not in project.doit().ran
    assert "artifacts/south/accepted.jsonl" in project.doit("info", "compare:drinks", code=None).out
    assert "All is well" in project.winnow("status").out
    project.winnow("fsck")
    assert "is a comparison" in project.winnow("verify", "drinks", code=1).err


def test_forget_and_clean_cause_no_request_run_or_delivery(market, project, site):
    market.run()
    before = project.read("out/drinks.csv"), len(site.hits), len(project.runs)

    project.doit("forget", "spec:drinks")
    assert "compare:drinks" in project.doit("run", "deliver:drinks").ran
    project.doit("clean")
    market.run()

    assert (project.read("out/drinks.csv"), len(site.hits), len(project.runs)) == before
    assert project.jsonl("artifacts/drinks/suggestions.jsonl")


def test_a_day_of_new_prices_matches_nothing_again_and_makes_only_their_events(market, project):
    alerts = "{to: out/alerts.csv, when: cheapest and not old.cheapest}"
    sinks = f"deliver: [{{to: out/events.csv, mode: changes}}, {alerts}]"
    project.edit("drinks", "compare:", f"{sinks}\ncompare:")
    market.run()
    market.stock("north", changed(NORTH, "n1", price="28.00"))

    market.next_day(before=NO_MATCHING)

    events = project.csv("out/events.csv")[10:]
    assert [(e["shop_key"], e["cheapest"]) for e in events] == [("n1", "true"), ("007", "false")]
    assert [row["shop_key"] for row in project.csv("out/alerts.csv")] == ["n1"]


def test_a_day_of_new_dates_stores_and_sends_no_row_yet_every_table_shows_them(market, project):
    sinks = "[out/drinks.csv, out/drinks.db, {to: out/events.csv, mode: changes}]"
    project.edit("drinks", "compare:", f"deliver: {sinks}\ncompare:")
    tables = ("row_versions", "row_spans", "changes", "plan_entries", "deliveries")

    def stored():
        return [project.sql(f"SELECT count(*) FROM {table}") for table in tables]

    def dates(rows):
        return {row["shop_key"]: row["seen_at"] for row in rows}

    market.run()
    before, first = stored(), dates(market.rows.values())
    market.next_day()

    assert stored() == before
    second = dates(market.rows.values())
    assert all(second[key] > first[key] for key in first)
    for name in ("rows", "accepted"):
        assert dates(r["data"] for r in project.jsonl(f"artifacts/drinks/{name}.jsonl")) == second
    assert dates(project.sql("SELECT * FROM drinks", database="out/drinks.db")) == second
    viewed = project.sql("SELECT data_json FROM rows WHERE row_key = 'north|n3' ORDER BY run_id")
    assert [json.loads(r["data_json"])["seen_at"] for r in viewed] == [first["n3"], second["n3"]]

    market.stock("north", changed(NORTH[:-1], "n3", price="17.00"))
    market.next_day()

    events = project.csv("out/events.csv")[10:]
    assert dates(events) == {
        "n3": market.rows["n3"]["seen_at"],
        "011": market.rows["011"]["seen_at"],
        "n5": second["n5"],  # removed, and last seen the day before
    }
    project.winnow("fsck")


def test_ids_stay_when_a_shop_is_added_and_when_the_first_offer_leaves(market, project):
    market.run()
    ids = {key: row["product_id"] for key, row in market.rows.items()}

    market.open("east", [(f"e{offer[0]}", *offer[1:]) for offer in NORTH])
    project.edit("drinks", "[north,", "[east, north,")
    market.run()
    assert market.together("en1", "n1", "007")
    market.stock("north", NORTH[1:])
    market.next_day()

    del ids["n1"]
    assert {k: row["product_id"] for k, row in market.rows.items() if k[0] != "e"} == ids


def test_decisions_are_recorded_and_outrank_the_rules(market, project, tmp_path):
    market.run()
    old = market.rows["010"]["product_id"]
    assert "south:010  Tanqueray Gin 0.7 l  700 ml" in project.winnow("matches", "drinks").out

    project.winnow("merge", "drinks", "north:n4", "south:010", "--reason", "même bouteille")
    project.winnow("merge", "drinks", "north:n3", "south:009")
    project.winnow("split", "drinks", "south:007")
    assert project.ask("matches", "drinks") == []
    market.run(before=NO_MATCHING)

    assert market.together("n4", "010")
    assert not market.together("n1", "007")
    assert market.rows["010"]["matched_by"] == "decision"
    assert cheapest(market) & {"n3", "009"} == {"n3"}  # the litre costs more, but less a litre
    assert {row["shop_key"] for row in project.ask("matches", "drinks", "--product", old)} == {
        "n4",
        "010",
    }
    assert project.csv(DECISIONS)[0]["reason"] == "même bouteille"

    saved = project.read(DECISIONS).lstrip("\ufeff").replace(",", ";").replace("\n", "\r\n")
    project.write(DECISIONS, saved.encode("cp1252"))
    project.winnow("merge", "drinks", "south:007", "north:n1")
    market.run()
    assert market.together("n4", "010")
    assert market.together("n1", "007")

    project.winnow("export", tmp_path / "copy")
    assert list((tmp_path / "copy").rglob("drinks.decisions.csv"))


def test_an_offer_whose_merged_partner_has_left_gets_suggestions_again(market, project):
    project.write(DECISIONS, "decision,offer,other\nmerge,north:n4,south:old\n")
    market.run()
    assert [link["b"] for link in project.ask("matches", "drinks")] == [["south", "010"]]


def test_a_bad_decision_is_named_and_changes_nothing(market, project):
    market.run()
    for words, message in [
        (
            ("merge", "drinks", "north:n4", "south:10"),
            'south has no accepted row with the key "10"',
        ),
        (("merge", "drinks", "west:1", "south:010"), "it has north, south"),
        (("merge", "north", "north:n4", "south:010"), "north is no comparison"),
        (("split", "drinks", "n4"), "write an offer as SHOP:KEY"),
        (("split", "drinks", "north:n4"), "stands alone already"),
    ]:
        assert message in project.winnow(*words, code=1).err
    assert not (project.root / DECISIONS).exists()

    table = project.read("out/drinks.csv")
    project.write(DECISIONS, "decision,offer,other\nmarge,north:n4,south:010\n")
    assert f"{DECISIONS}:2" in market.run(code=1).err
    assert f"{DECISIONS}:2" in project.winnow("check", code=1).err
    assert project.read("out/drinks.csv") == table

    project.write(DECISIONS, "decision,offer,other\nmerge,north:n4,south:10\n")
    assert "names 1 offer that no shop has had, such as south:10" in market.run().out


def test_a_decision_made_during_a_run_is_applied_by_the_next(market, project, tmp_path):
    running = project.start("doit", before=paused_at(steps.SAVING_PRODUCT_IDS, tmp_path))
    wait_until((tmp_path / "paused").exists)
    project.write(DECISIONS, "decision,offer,other\nmerge,north:n4,south:010\n")
    (tmp_path / "go").touch()
    assert running.wait().code == 0

    market.run()
    assert market.together("n4", "010")


def test_a_killed_comparison_loses_no_id(market, project):
    market.run()
    ids = {key: row["product_id"] for key, row in market.rows.items()}
    project.winnow("merge", "drinks", "north:n4", "south:010")

    market.run(before=killed_at(steps.SAVING_PRODUCT_IDS, after=True), code=-9)
    market.run(before=killed_at(steps.PROFILING_ROWS), code=-9)
    market.run()

    assert {key: row["product_id"] for key, row in market.rows.items()} == ids | {"010": ids["n4"]}
    project.winnow("status")


def test_a_shop_that_is_down_stays_at_its_last_prices_but_is_not_cheapest(market, project, site):
    market.run()
    before = market.rows["007"]
    site["/south"] = Reply("No", 403)
    market.stock("north", changed(NORTH, "n1", price="31.00"))

    said = market.next_day(code=1)

    rows = market.rows
    assert f"south stays at its prices of {before['seen_at'][:10]}" in said.out
    assert rows["007"] == before | {"stale": "true", "cheapest": "false"}
    assert (rows["n1"]["converted"], rows["n1"]["cheapest"]) == ("31.00", "true")

    project.spec("south", "fetch: [")
    market.stock("north", changed(NORTH, "n1", price="30.00"))
    market.next_day(code=1)
    assert [market.rows[key]["converted"] for key in ("n1", "007")] == ["30.00", "29.25"]


def test_a_shop_with_no_table_is_left_out_and_a_disabled_one_is_not_asked(market, project, site):
    project.edit("south", "fetch:", "enabled: false\nfetch:")
    assert "south has no accepted table yet" in market.run().out
    assert site.paths == ["/north"]
    assert len(market.rows) == len(NORTH)


def test_unknown_stock_is_not_taken_for_in_stock_and_a_gtin_conflict_is_told(market, project):
    south = changed(SOUTH, "008", price="18.00", availability="ask us")
    market.stock("south", changed(south, "007", name="Hendrick's Gin 1 l", gtin=GIN))

    said = market.run()

    assert cheapest(market) & {"n2", "008"} == {"n2"}
    assert market.rows["008"]["in_stock"] == ""
    assert "the same GTIN, but the sizes differ: 700 ml and 1 l" in said.out
    assert not market.together("n1", "007")
    conflict, likely = project.ask("matches", "drinks")
    assert (conflict["a"], conflict["conflict"]) == (["north", "n1"], True)
    assert likely["score"] > conflict["score"]


def test_the_gate_holds_a_comparison(market, project):
    project.edit("drinks", "compare:", "drift: {numeric: [converted]}\ncompare:")
    market.run()
    table = project.read("out/drinks.csv")

    project.edit("drinks", "1.17", "117")
    said = market.run(code=1)

    assert "is quarantined" in said.err
    assert "winnow repair" not in said.err
    assert project.read("out/drinks.csv") == table
    project.winnow("approve", project.runs[-1]["id"], "--reason", "a devaluation")
    market.run()
    assert market.rows["007"]["converted"] == "2925.00"


ECB = """<?xml version="1.0" encoding="UTF-8"?>
<gesmes:Envelope xmlns:gesmes="http://www.gesmes.org/xml/2002-08-01"
 xmlns="http://www.ecb.int/vocabulary/2002-08-01/eurofxref">
<gesmes:subject>Reference rates</gesmes:subject>
<Cube><Cube time='{}'>
<Cube currency='USD' rate='1.125'/><Cube currency='JPY' rate='163.06'/>
<Cube currency='GBP' rate='0.80000'/><Cube currency='IDR' rate='16820.88'/>
</Cube></Cube></gesmes:Envelope>"""


def test_the_ecbs_rates_convert_until_they_are_a_week_old(market, project, site):
    today = f"{datetime.now(UTC):%Y-%m-%d}"
    site["/stats/eurofxref/eurofxref-daily.xml"] = Reply(ECB.format(today), type="text/xml")
    shipped = (REPOSITORY / "specs" / "ecb.yaml").read_text()
    project.spec("ecb", shipped.replace("https://www.ecb.europa.eu", site.url("")))
    project.edit("drinks", "{fixed: {GBP: 1.17}}", "{spec: ecb}")

    def money(key):
        return [market.rows[key][column] for column in ("rate", "rate_date", "converted")]

    market.run()
    assert (money("007"), money("n1")) == (["1.25", today, "31.25"], ["1", "", "32.00"])
    project.edit("drinks", "EUR", "USD")
    market.run()
    assert (money("007"), money("n1")) == (["1.40625", today, "35.16"], ["1.125", today, "36.00"])

    project.edit("drinks", "USD", "EUR")
    warning = f"prices in GBP are not converted: the last rate of ecb for GBP is of {today}"
    assert warning in market.next_day(7).out
    assert (money("007"), market.rows["007"]["price"]) == (["", "", ""], "25.00")
    assert warning in market.run().out
    assert warning in project.winnow("status").out


def test_a_shops_fields_may_have_other_names_and_a_size_may_be_a_quantity(market, project, site):
    site["/west"] = "<p><b>Hendricks Gin</b><i>70 cl</i><u>$30</u><p><b>Port</b><i>1125ml</i><u>$9"
    fields = "title: b, litres: {css: i, as: quantity, unit: l}, price: {css: u, as: money}"
    fetch = f"fetch: {{start: '{site.url('/west')}'}}"
    project.spec("west", f"{fetch}\nextract: {{rows: p, fields: {{{fields}}}, key: title}}")
    mapped = "{north: , west: {name: title, size: litres, currency: {const: usd}}}"
    project.edit("drinks", "[north, south]", mapped)
    project.edit("drinks", "{fixed: {GBP: 1.17}}", "{USD: 0.9}")

    market.run()

    assert market.together("n1", "Hendricks Gin")
    assert "Hendricks Gin" in cheapest(market)
    assert [market.rows["Port"][c] for c in ("size", "unit_price")] == ["1.125 l", "7.20"]


def test_what_is_wrong_with_a_comparison_is_said(market, project):
    cases = {
        "compare: {shops: [north]}": "name two specs or more",
        "compare: {shops: [north, soutth]}": "compare.shops.soutth: there is no spec named",
        "compare: {shops: [north, drinks]}": "drinks is a comparison itself",
        "compare: {shops: {north: {gtin: ean}, south: }}": "north has no field ean",
        "compare: {shops: {north: {title: name}, south: }}": "unknown key",
        "compare: {shops: [north, south], rates: {GBP: 1.1}}": "compare.currency: this is missing",
        "compare: {shops: [north, south], currency: euro}": "write a currency's code",
        "compare: {shops: [north, south], currency: EUR, rates: {GBP: 0}}": "a number above 0",
        "compare: {shops: [north, south], currency: EUR, rates: {spec: north}}": "no field rate",
        "compare: {shops: [north, south]}\nschedule: daily": "follows its shops' schedules",
        "compare:": "compare: found nothing",
    }
    for number, text in enumerate(cases):
        project.spec(f"bad{number:02}", text)

    checked = [one for one in project.ask("check", code=1) if one["name"].startswith("bad")]

    for found, message in zip(checked, cases.values(), strict=True):
        assert message in " ".join(found["errors"])
    lacking = market.run(before="import sys; sys.modules['scipy'] = None", code=1)
    assert "pip install 'winnow[compare]'" in lacking.err
    project.spec("drinks", "compare: {shops: [north, south]}")
    assert "its shops use EUR and GBP: set compare.currency" in market.run(code=1).err


def test_a_renamed_shop_keeps_its_ids_and_decisions_and_nothing_is_sent_again(market, project):
    market.run()
    project.winnow("merge", "drinks", "north:n4", "south:010")
    market.run()
    before = project.read("out/drinks.csv"), len(project.runs)

    project.winnow("rename", "north", "nord")
    project.winnow("rename", "drinks", "spirits")
    project.run("spirits")

    assert "{north: {spec: nord}, south: {}}" in project.read("specs/spirits.yaml")
    assert (project.read("out/drinks.csv"), len(project.runs)) == before
    project.winnow("split", "spirits", "north:n4")
    project.run("spirits")
    assert not market.together("n4", "010")


@pytest.mark.parametrize(
    "shops",
    [
        " [south, 'north']",
        "\n  - north  # the near one\n  - south",
        "\n    - south\n    - north",
        " {north, south}",
        " {north: , south: {}}",
        "\n    north:\n    south:",
        "\n    south:\n    north:\n      name: title",
        " {north: {name: title}, south: {spec: north-east}}",
        " {near: {spec: north}, south: {}}",
    ],
)
def test_a_rename_points_the_shop_at_its_spec_however_the_shops_are_written(shops, project):
    file = project.write("specs/drinks.yaml", f"compare:\n  shops:{shops}\n")
    before = parse_spec("drinks", file.read_text()).compare.shops

    file.write_bytes(mended(project.root, file, "north", "nord"))

    pointed = tuple(replace(shop, spec="nord") if shop.spec == "north" else shop for shop in before)
    assert parse_spec("drinks", file.read_text()).compare.shops == pointed
    assert ("# the near one" in file.read_text()) == ("#" in shops)
    assert mended(project.root, file, "north", "nord") == file.read_bytes()
