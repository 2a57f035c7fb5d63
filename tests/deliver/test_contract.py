"""What every sink promises, in every mode that it has."""

import json
from decimal import Decimal

import pytest

from pipeline.stages import deliver
from tests.deliver.depot import DAYS, FIELDS, mugs
from tests.deliver.targets import EVERY

every = pytest.mark.parametrize(("kind", "mode"), EVERY)
readable = pytest.mark.parametrize(("kind", "mode"), [c for c in EVERY if c[0] != "webhook"])


def only(mode):
    return pytest.mark.parametrize("kind", [kind for kind, has in EVERY if has == mode])


@every
def test_each_run_arrives_once_and_as_the_dry_run_listed_it(depot_for, kind, mode):
    depot = depot_for(kind, mode)
    assert not depot.owed
    for prices in DAYS:
        run = depot.day(prices)
        before, listed = depot.facts, depot.dry_run()
        assert depot.facts == before
        assert depot.owed
        assert deliver.state(depot.workspace, depot.spec, run).owed

        sent = depot.deliver()

        depot.assert_right()
        assert sent.listed == listed.listed
        keys = sorted(entry.key for entry in sent.listed)
        assert [key for run_id, key in depot.ledger() if run_id == run.id] == keys
        for folder in ("", f"runs/{run.id}/"):
            lines = depot.project.jsonl(f"artifacts/mugs/{folder}ledger.jsonl")
            assert sorted(line["row_key"] for line in lines) == keys
        state = deliver.state(depot.workspace, depot.spec, run)
        assert (state.sent, state.owed) == (len(keys), False)
        assert depot.deliver().sent == 0
    depot.assert_right()


@every
def test_runs_that_waited_arrive_in_order(depot_for, kind, mode):
    depot = depot_for(kind, mode)
    depot.play(DAYS[0])
    for prices in DAYS[1:]:
        depot.day(prices)

    listed, sent = depot.dry_run(), depot.deliver()

    depot.assert_right()
    assert listed.listed == sent.listed
    assert sent.runs == ((4,) if depot.mode == "upsert" and kind != "webhook" else (2, 3, 4))


@readable
def test_a_sink_that_was_deleted_is_written_anew(depot_for, kind, mode):
    depot = depot_for(kind, mode)
    depot.play(*DAYS[:2])
    depot.target.destroy()
    # A tick sees that a file is gone, but connects to no server just to look.
    assert depot.owed is (kind != "postgres")

    listed, sent = depot.dry_run(), depot.deliver()

    assert listed.listed == sent.listed
    depot.assert_right()
    assert len(depot.ledger()) == len(set(depot.ledger()))
    depot.play(DAYS[2])
    depot.assert_right()


@every
def test_an_invalid_row_is_neither_sent_nor_removed(depot_for, kind, mode):
    depot = depot_for(kind, mode)
    depot.play(DAYS[0])
    depot.accept(mugs(DAYS[0] | {"A": "0.00"}), invalid={"A"})
    depot.deliver()
    assert [row["price"] for row in depot.target.rows() if row["sku"] == "A"] in (["18.50"], [18.5])


@every
def test_an_old_crawl_accepted_late_joins_only_a_history(depot_for, kind, mode):
    depot = depot_for(kind, mode)
    depot.play(DAYS[0])
    late = depot.accept(mugs(DAYS[3]), applied=False)
    depot.history += [(late.id, DAYS[3])] if mode == "append" else []
    assert depot.owed == (mode == "append")
    depot.deliver()
    depot.assert_right()


@every
def test_a_field_that_comes_and_goes_changes_no_other(depot_for, kind, mode):
    depot = depot_for(kind, mode)
    depot.play(DAYS[0])
    depot.configure(FIELDS | {"sale": "money"})
    second = depot.accept([mug | {"sale": Decimal("3.00")} for mug in mugs(DAYS[0])])
    sent = depot.deliver()
    sales = [Decimal(str(row["sale"])) for row in depot.target.rows() if row.get("sale")]
    assert (sent.sent, sales) == ((0, []) if mode == "changes" else (3, [3] * 3))

    depot.configure(FIELDS)
    depot.history.append((second.id, DAYS[0]))
    depot.play(DAYS[1])
    depot.assert_right()
    assert sum(bool(row.get("sale")) for row in depot.target.rows()) == 3 * (mode == "append")


@only("upsert")
def test_a_field_that_comes_back_has_its_value_in_a_row_not_seen_since(depot_for, kind):
    depot = depot_for(kind)
    on_sale = [mug | {"sale": Decimal("3.00")} for mug in mugs(DAYS[0])]
    for fields, rows in [({"sale": "money"}, on_sale), ({}, mugs(DAYS[0])[:1])]:
        depot.configure(FIELDS | fields)
        depot.accept(rows, complete=len(rows) > 1)
        depot.deliver()

    depot.configure(FIELDS | {"sale": "money"})
    depot.accept(on_sale[:1], complete=False)
    depot.deliver()
    assert [Decimal(str(row["sale"] or 0)) for row in depot.target.rows()] == [3] * 3


@only("upsert")
def test_a_changed_key_leaves_each_row_once(depot_for, kind):
    depot = depot_for(kind)
    depot.play(DAYS[0])
    depot.configure(key=["name", "sku"])
    depot.play(DAYS[0], DAYS[1])
    depot.assert_right()


@only("upsert")
def test_rows_not_seen_since_the_key_changed_stay_until_a_complete_crawl(depot_for, kind):
    depot = depot_for(kind)
    depot.accept([mug | {"name": "Mug"} for mug in mugs(DAYS[0])])
    depot.deliver()
    depot.configure(key=["name"])
    depot.accept(mugs({"E": "1.00"}), complete=False)
    depot.deliver()
    assert [sku for sku, _ in depot.facts] == ["A", "B", "C", "E"]
    depot.play({"E": "2.00"})
    depot.assert_right()


@only("upsert")
def test_a_key_may_have_a_null_part(depot_for, kind):
    depot = depot_for(kind)
    depot.configure(key=["sku", "name"])
    for prices in DAYS:
        depot.accept([m | {"name": None} if m["sku"] < "D" else m for m in mugs(prices)])
        depot.deliver()
        depot.history = [(0, prices)]
        depot.assert_right()


@only("upsert")
def test_a_spec_without_a_key_is_mirrored_too(depot_for, kind):
    depot = depot_for(kind)
    depot.configure(key=[])
    for prices in DAYS:
        depot.play(prices)
        depot.assert_right()


@every
def test_a_field_that_changes_its_type_keeps_every_digit(depot_for, kind, mode):
    depot = depot_for(kind, mode)
    for number, (kind_of_code, code) in enumerate([("integer", 42), ("gtin", "00123457")]):
        depot.configure(FIELDS | {"code": kind_of_code})
        depot.accept([mug | {"code": code} for mug in mugs({"A": f"{number}.00"})])
        depot.deliver()
    codes = [str(row["code"]) for row in depot.target.rows()]
    assert sorted(codes) == ["00123457", "42"][: 1 if mode == "upsert" else 2]


@every
def test_values_arrive_exactly(depot_for, kind, mode):
    depot = depot_for(kind, mode)
    odd = 'a "b", c; DROP TABLE mugs; --%s ? ü'
    depot.configure(FIELDS | {"ean": "gtin", "big": "integer", "tags": ["text"], odd: "text"})
    text = 'Robert\'); DROP TABLE mugs;--\n"two", lines \\N 日本 🙂'
    rest = {"ean": "0012345678905", "big": 10**30 + 1, "tags": ["a", "b,c"], odd: text}
    prices = {"A": "-4.50", "B": "12345678901234567.89", "C": "2400.125", "D": "0.07"}
    for day in ({"A": "1.00"}, prices):
        depot.history.append((depot.accept([mug | rest for mug in mugs(day)]).id, day))
        depot.deliver()

    depot.assert_right()
    for row in depot.target.rows():
        tags = json.loads(row["tags"]) if isinstance(row["tags"], str) else row["tags"]
        assert {name: row[name] for name in rest} | {"tags": tags, "big": int(row["big"])} == rest


@only("changes")
def test_a_change_carries_the_old_values(depot_for, kind):
    depot = depot_for(kind, "changes")
    depot.play(*DAYS[:2])
    (row,) = (row for row in depot.target.rows() if row["_change"] == "changed")
    old = json.loads(row["_old"]) if isinstance(row["_old"], str) else row["_old"]
    assert (old, Decimal(str(row["price"]))) == ({"price": 18.5}, 19)


@only("append")
def test_extracting_a_crawl_again_appends_only_what_differs(depot_for, kind):
    depot = depot_for(kind, "append")
    first = depot.day(DAYS[0])
    depot.deliver()
    for prices, news in [
        (DAYS[0] | {"A": "1.00", "F": "2.00"}, {"A": "1.00", "F": "2.00"}),
        ({"A": "18.50"}, {"A": "18.50"}),
        (DAYS[0], {}),
    ]:
        depot.history.append((depot.accept(mugs(prices), again=first).id, news))

    assert depot.dry_run().listed == depot.deliver().listed
    depot.assert_right()
    assert len({row["_observed_at"] for row in depot.target.rows()}) == 1


@readable
def test_a_run_without_rows_still_makes_the_sink(depot_for, kind, mode):
    depot = depot_for(kind, mode)
    depot.play({})
    depot.assert_right()
    depot.target.destroy()
    depot.play(DAYS[0], {})
    depot.assert_right()


@readable
def test_a_second_spec_is_refused_the_first_ones_sink(depot_for, kind, mode):
    depot = depot_for(kind, mode)
    depot.play(DAYS[0])
    rival = depot_for(kind, mode, name="cups", target=depot.target)
    rival.day(DAYS[1])
    assert "the spec mugs delivers to" in rival.refusal()
    deliver.after_restore(rival.workspace)
    assert "the spec mugs delivers to" in rival.refusal()
    depot.play(DAYS[2])
    depot.assert_right()


@pytest.mark.parametrize("kind", ["csv", "jsonl", "sqlite", "postgres"])
@pytest.mark.parametrize(("mode", "other"), [("append", "upsert"), ("upsert", "changes")])
def test_a_sink_is_not_turned_to_another_mode(depot_for, kind, mode, other):
    depot = depot_for(kind, mode)
    depot.play(DAYS[0])
    depot.configure(mode=other)
    assert f"written in {mode} mode" in depot.refusal()
    depot.configure(mode=mode)
    depot.assert_right()
