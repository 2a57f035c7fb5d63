"""The decisions file, as Winnow writes it and as spreadsheets give it back."""

import pytest

from pipeline.compare.decisions import read_decisions, with_decisions
from pipeline.model.comparison import Decision
from pipeline.model.errors import SpecError

MERGE = Decision(
    "merge", ("north", "007"), ("south", "a:b, c"), "2026-12-25T09:00:00.000Z", "é; ok"
)
SPLIT = Decision("split", ("north", "007"), ("south", "1e5"), "2026-12-25T10:00:00.000Z", 'a "b"')
HEADINGS = "decision,offer,other,date,reason\n"


def test_what_is_written_reads_back_in_order_of_time_even_once_sorted():
    heading, *rows = with_decisions("", "f", [MERGE, SPLIT]).splitlines(keepends=True)
    assert heading == HEADINGS
    assert read_decisions("".join([heading, *reversed(rows)]), "f") == [MERGE, SPLIT]


@pytest.mark.parametrize(
    ("date", "first"),
    [
        ("2026-12-25 08:59", "split"),
        ("2026-12-25T13:00:00+05:30", "split"),
        ("2026-12-25T08:00:00-05:00", "merge"),
        ("0001-01-01T00:00+05:00", "split"),
        ("2026-12-25", "merge"),
        ("yesterday: 8", "merge"),
    ],
)
def test_a_time_may_be_respelled_and_a_row_without_one_follows_those_above(date, first):
    text = with_decisions("", "f", [MERGE]) + f"split,north:007,,{date}\n"
    assert read_decisions(text, "f")[0].action == first


def test_a_spreadsheets_file_reads_and_keeps_its_own_columns():
    text = "sep=;\nMy decisions;;\n\nOffer;Other;Decision ;Who\nNorth:1; south:2;Merge;me\n;;;\n"
    own = Decision("merge", ("north", "1"), ("south", "2"))
    longer = with_decisions(text, "f", [MERGE])
    assert read_decisions(longer, "f") == [own, MERGE]
    assert "North:1;south:2;Merge;me" in longer


def test_a_reason_stays_text_on_one_line():
    text = with_decisions("", "f", [Decision("split", ("a", "1"), None, "", "=1+1\n\x00")])
    assert text.splitlines()[1:] == ["split,a:1,,,'=1+1 \\x00"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("merge,a:1,b:2\n", "f:1: no row names the columns"),
        (HEADINGS + "\nmarge,a:1,b:2\n", 'f:3: decision: found "marge"; write merge or split'),
        (HEADINGS + "merge,a:1\n", 'f:2: found ""; write an offer as SHOP:KEY'),
        (HEADINGS + "split,12\n", 'f:2: found "12"; write an offer as SHOP:KEY'),
        (HEADINGS + "merge,a:1,a:1\n", "f:2: offer and other are the same"),
        (HEADINGS + 'merge,a:1,b:2,,"why\nsplit,a:1,b:2\n', "f:3: a quote is out of place"),
    ],
)
def test_a_row_that_cannot_be_read_is_named(text, message):
    with pytest.raises(SpecError, match=message):
        read_decisions(text, "f")
