"""Files in ordinary life: opened, edited, replaced, and on a disk that fills."""

import fcntl
from datetime import datetime
from decimal import Decimal

import openpyxl
import pytest

from pipeline.deliver.sinks import excel
from tests.deliver.depot import DAYS, FIELDS, mugs
from tests.deliver.targets import EVERY, FILES

files = pytest.mark.parametrize(("kind", "mode"), [c for c in EVERY if c[0] in FILES])
texts = pytest.mark.parametrize(("kind", "mode"), [c for c in EVERY if c[0] in ("csv", "jsonl")])


@files
@pytest.mark.parametrize("content", [b"sku,name,price\r\nZ,Mine,1\r\n", b'{"a": 1}\n', b"\xff\0"])
def test_a_file_that_is_not_ours_is_never_overwritten(depot_for, kind, mode, content):
    depot = depot_for(kind, mode)
    depot.project.write(depot.target.to, content)
    depot.day(DAYS[0])

    assert "did not write" in depot.refusal()

    assert depot.target.path.read_bytes() == content
    depot.target.destroy()
    depot.deliver()
    depot.assert_right()


@texts
@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace(b"7.00", b"8.00"),
        lambda text: text + b"my own note\n",
        lambda text: text + b"my own note",
        lambda text: text + text.splitlines(keepends=True)[-1],
        lambda text: b"".join(text.splitlines(keepends=True)[:-1]),
    ],
    ids=["value", "line", "half a line", "copied row", "deleted row"],
)
def test_an_edit_is_kept_and_explained(depot_for, kind, mode, edit):
    depot = depot_for(kind, mode)
    depot.play(DAYS[0])
    edited = edit(depot.target.path.read_bytes())
    depot.target.path.write_bytes(edited)
    assert depot.owed
    depot.day(DAYS[1])

    assert "the next run writes it anew" in depot.refusal()

    assert depot.target.path.read_bytes() == edited
    depot.target.destroy()
    depot.deliver()
    depot.assert_right()


@texts
def test_a_file_that_was_only_saved_again_is_still_ours(depot_for, kind, mode):
    depot = depot_for(kind, mode)
    depot.play(DAYS[0])
    path = depot.target.path
    text = path.read_bytes()
    resaved = b"\xef\xbb\xbf" + text.replace(b"\r\n", b"\n").replace(b"Mug A", b'"Mug A"')
    path.write_bytes((resaved if kind == "csv" else text.replace(b"\n", b"\r\n")).rstrip())
    for prices in DAYS[1:]:
        depot.play(prices)
        depot.assert_right()
        path.write_bytes(path.read_bytes())


@files
@pytest.mark.parametrize("lock", ["~${}", ".~lock.{}#"])
def test_a_file_open_in_a_spreadsheet_waits(depot_for, kind, mode, lock):
    depot = depot_for(kind, mode)
    depot.play(DAYS[0])
    before, mark = depot.facts, depot.project.write("out/" + lock.format(f"mugs.{kind}"), "me")
    depot.day(DAYS[1])
    assert "open in a spreadsheet" in depot.refusal()
    assert depot.facts == before
    mark.unlink()
    depot.deliver()
    depot.assert_right()


def test_a_file_that_another_program_has_locked_waits(depot_for):
    depot = depot_for("csv")
    depot.play(DAYS[0])
    depot.day(DAYS[1])
    with depot.target.path.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        assert "locked by another program" in depot.refusal()


@pytest.mark.parametrize(
    ("kind", "mode"),
    [("csv", "upsert"), ("csv", "append"), ("xlsx", "upsert"), ("sqlite", "upsert")],
)
def test_a_disk_that_fills_leaves_the_file_as_it_was(depot_for, kind, mode):
    depot = depot_for(kind, mode)
    depot.play(DAYS[0])
    before, prices = depot.target.path.read_bytes(), {f"K{n}": "1.00" for n in range(50)}
    run = depot.accept([mug | {"name": "x" * 30_000} for mug in mugs(prices)])
    depot.history.append((run.id, prices))
    depot.workspace.close()
    room = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))\n"

    result = depot.project.winnow("replay", run.id, before=room, code=1)

    assert f"cannot deliver to {depot.target.to}" in result.err
    assert [path.read_bytes() for path in depot.target.path.parent.iterdir()] == [before]
    depot.deliver()
    depot.assert_right()


def test_a_link_and_its_files_permissions_survive(depot_for):
    depot = depot_for("csv")
    real = depot.project.write("shared/prices.csv", "")
    real.chmod(0o640)
    depot.target.path.parent.mkdir()
    depot.target.path.symlink_to(real)
    depot.play(*DAYS[:2])
    depot.assert_right()
    assert (depot.target.path.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)


def test_a_folder_in_the_files_place_is_explained(depot_for):
    depot = depot_for("csv")
    depot.target.path.mkdir(parents=True)
    depot.day(DAYS[0])
    assert "not a file" in depot.refusal()


@pytest.mark.parametrize(
    ("mode", "rows"), [("upsert", ["B", "A", "D"]), ("changes", ["B", "A", "D"]), ("append", 6)]
)
def test_a_new_destination_gets_the_table_and_the_old_one_can_be_resumed(depot_for, mode, rows):
    depot = depot_for("csv", mode)
    depot.play(*DAYS[:2])
    depot.configure(to="out/other.csv")
    assert depot.owed
    depot.deliver()
    other = [row["sku"] for row in depot.project.csv("out/other.csv")]
    assert len(other) == rows if mode == "append" else sorted(other) == sorted(rows)
    depot.play(DAYS[2])

    depot.configure(to=depot.target.to)
    depot.deliver()
    depot.assert_right()


def test_a_csv_history_gains_a_column_under_one_header(depot_for):
    depot = depot_for("csv", "append")
    depot.configure({"name": "text"}, ["name"])
    depot.accept([{"name": "Mug"}, {"name": "=Pan"}])
    depot.deliver()
    depot.configure({"name": "text", "sale": "money"})
    depot.accept([{"name": "Mug", "sale": None}, {"name": "=Pan", "sale": Decimal("3.00")}])
    depot.deliver()
    assert [(row["name"], row["sale"]) for row in depot.target.rows()] == [
        ("Mug", None),
        ("'=Pan", None),
        ("Mug", None),
        ("'=Pan", "3.00"),
    ]


def test_no_csv_cell_is_a_formula_and_negative_numbers_stay_numbers(depot_for):
    depot = depot_for("csv")
    depot.configure(FIELDS | {"=head": "text"})
    risky = ["=1+1", "+49 30", "-2+3", "@SUM(A1)", "\t=1", " =1", "-5\n=1", "'=1", "-"]
    safe = ["-5", "-4.50", "a=b", "'tis"]
    table = [{"sku": t, "name": None, "price": Decimal("-4.50")} for t in risky + safe]
    depot.accept(table)
    depot.deliver()
    rows = depot.target.rows()
    assert [row["sku"] for row in rows] == [f"'{text}" for text in risky] + safe
    assert {row["price"] for row in rows} == {"-4.50"}
    assert "'=head" in rows[0]


def test_money_keeps_its_cents_in_text_files(depot_for):
    for kind, line in [
        ("csv", b"sku,name,price\r\nA,Mug A,18.50\r\n"),
        ("jsonl", b'{"sku":"A","name":"Mug A","price":18.50}\n'),
    ]:
        depot = depot_for(kind)
        depot.play({"A": "18.50"})
        assert depot.target.path.read_bytes() == line


def test_excel_cells_are_typed_under_a_frozen_header(depot_for):
    depot = depot_for("xlsx")
    given = {
        "sku": ("text", "=1+1", "=1+1", "s"),
        "error": ("text", "#N/A", "#N/A", "s"),
        "bell": ("text", "a\x07b", "a_x0007_b", "s"),
        "price": ("money", Decimal("-4.50"), -4.5, "n"),
        "stock": ("integer", 3, 3, "n"),
        "sold": ("boolean", False, False, "b"),
        "day": ("date", "2026-03-01", datetime.fromisoformat("2026-03-01"), "d"),
        "old": ("date", "1850-03-01", "1850-03-01", "s"),
        "at": ("datetime", "2026-03-01T10:00:00+02:00", datetime.fromisoformat("20260301T08"), "d"),
    }
    depot.configure({name: case[0] for name, case in given.items()})
    depot.accept([{name: case[1] for name, case in given.items()}])
    depot.deliver()
    sheet = openpyxl.load_workbook(depot.target.path).active
    assert [(cell.value, cell.data_type) for cell in sheet[2]] == [c[2:] for c in given.values()]
    assert (sheet.freeze_panes, sheet.title, sheet["D2"].number_format) == ("A2", "mugs", "0.00")


def test_what_excel_cannot_hold_is_refused_and_not_cut(depot_for, monkeypatch):
    depot = depot_for("xlsx")
    depot.accept([mug | {"name": "x" * 32_768} for mug in mugs(DAYS[0])])
    assert "a value of name has 32,768 characters" in depot.refusal()
    depot.day(DAYS[0])
    monkeypatch.setattr(excel, "MAX_ROWS", 2)
    assert "at most 2 rows" in depot.refusal()
    assert list(depot.target.path.parent.iterdir()) == []


@files
def test_a_file_that_moved_along_with_the_spec_is_still_ours(depot_for, kind, mode):
    depot = depot_for(kind, mode)
    depot.play(*DAYS[:2])
    depot.target.path = depot.target.path.rename(depot.project.root / f"moved.{kind}")
    depot.configure(to=f"moved.{kind}")
    assert depot.deliver().sent == 0
    depot.play(DAYS[2])
    depot.assert_right()


@pytest.mark.parametrize(
    ("options", "events"),
    [({"watch": ["price"]}, ["B"]), ({"ignore": ["price"]}, ["A", "B"]), ({}, ["A", "B"])],
)
def test_watch_and_ignore_choose_what_counts_as_a_change(depot_for, options, events):
    depot = depot_for("jsonl", "changes")
    depot.configure(**options)
    depot.play(DAYS[0])
    a, b, c = mugs(DAYS[0])
    depot.accept([a | {"name": "New"}, b | {"name": "New", "price": Decimal("1.00")}, c])
    assert [entry.key for entry in depot.deliver().listed] == events
    assert depot.target.rows()[-1]["_old"] == {"name": "Mug B", "price": 7}
    depot.accept([a | {"name": "New"}, b | {"name": "New", "price": Decimal("2.00")}, c])
    assert depot.deliver().sent == ("ignore" not in options)
    assert not depot.owed


def test_excel_counts_an_emoji_as_two_and_keeps_a_sheets_name_for_itself(depot_for):
    depot = depot_for("xlsx")
    depot.configure(table="History")
    depot.play(DAYS[0])
    assert openpyxl.load_workbook(depot.target.path).sheetnames == ["History_"]
    depot.accept([mug | {"name": "🍮" * 20_000} for mug in mugs(DAYS[0])])
    assert 'where sku is "A", a value of name has 40,000 characters' in depot.refusal()
