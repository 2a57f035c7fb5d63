"""Pairing the rows that two versions of the extractor read from the same pages."""

import random

from pipeline.extract.corrections import corrected
from pipeline.model.row import Row


def row(name, url="/", **values):
    return Row(name, {"name": name, **values}, True, (), url, "0")


def keys(old, new):
    return {was.key: now.key for was, now in corrected(lambda: old, new)}


def test_only_rows_that_differ_are_corrected():
    old = [row("a", price=450), row("b", price=5)]
    assert keys(old, [row("a", price=450_000), row("b", price=5)]) == {"a": "a"}


def test_a_corrected_key_goes_to_its_own_row_in_any_order():
    names = [f"Upper {a}{b}" for a in "abcdefghijklmnopqrst" for b in "abcdefghijklmnopqrst"]
    old = [row(f"{name}[{n}]", size=n % 3) for n, name in enumerate(names)]
    new = [row(name, size=n % 3) for n, name in enumerate(names)]
    random.Random(1).shuffle(new)
    assert keys(old, new) == {was.key: was.key.partition("[")[0] for was in old}


def test_a_key_that_was_mojibake_is_known_by_its_values():
    old = [row("ŽR“c", price=1), row("“c’†", price=2)]
    assert keys(old, [row("田中", price=2), row("山田", price=1)]) == {
        "ŽR“c": "山田",
        "“c’†": "田中",
    }


def test_no_row_becomes_one_of_another_page_or_one_that_is_nothing_like_it():
    old = [row("Chad[1]", "/1"), row("Peru[2]", "/1")]
    assert keys(old, [row("Chad", "/2"), row("Mali", "/1"), row("Togo", "/1")]) == {}
