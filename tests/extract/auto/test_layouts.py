"""Whole pages in the manner of common shop software, in many languages."""

import pytest

from tests.extract.auto.layouts import layouts, read, tally

pytestmark = pytest.mark.disable_socket

KNOWN_WRONG = {"1-13 price", "2-42 price", "3-17 price", "3-37 price"}
KNOWN_NULL = {
    *("2-04 price", "2-12 price", "2-23 price", "3-13 price"),
    *("1-13 sku", "1-26 sku", "1-34 sku", "2-04 sku", "2-21 sku", "2-23 sku"),
    *("3-19 sku", "4-17 sku", "4-23 sku"),
}


def test_every_price_and_sku_is_right_but_for_the_known_misses():
    wrong, null = set(), set()
    for case, document in layouts():
        row = read(document)
        for field, expected in case["expected"].items():
            counts = tally(field, row.get(field), expected)
            if counts["fp"] or counts["fn"]:
                (wrong if counts["fp"] else null).add(f"{case['id']} {field}")
    assert (wrong, null) == (KNOWN_WRONG, KNOWN_NULL)
