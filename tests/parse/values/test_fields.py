import subprocess
import sys
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.model.errors import BadValueError, PageError
from pipeline.model.record import from_json, to_json
from pipeline.model.spec import Field, Source
from pipeline.parse.values import TYPES, Context, converter, field_problems

pytestmark = pytest.mark.disable_socket

FILES = {"https://shop.example/a.pdf": "media/a.pdf"}
GERMAN = Context("https://shop.example/mugs/", "de_DE", "2024-03-05T00:00:00.000Z", FILES.get)


def field(**options):
    return Field("value", Source(), **options)


@pytest.mark.parametrize(
    ("options", "matches", "value"),
    [
        ({}, [], None),
        ({}, [""], None),
        ({}, ["Mug", "Pan"], "Mug"),
        ({}, [12], "12"),
        ({}, [False], "false"),
        ({}, [{"a": 1}], '{"a":1}'),
        ({"type": "html"}, ["<b>Mug</b>"], "<b>Mug</b>"),
        ({"type": "money"}, [Decimal("1.234")], Decimal("1.234")),
        ({"type": "money"}, [0], Decimal("0.00")),
        ({"type": "money"}, ["1.234"], Decimal("1234.00")),
        ({"type": "money", "locale": "en"}, ["1.234"], Decimal("1.234")),
        ({"type": "number"}, [Decimal("1E+3")], 1000),
        ({"type": "boolean", "default": True}, [False], False),
        ({"type": "boolean"}, ["In stock (22 available)"], True),
        ({"type": "boolean"}, ["Not in stock"], False),
        ({"null_if": ("Épuisé",)}, ["E\u0301puise\u0301"], None),
        ({"type": "integer", "pattern": r"\d+", "all": True}, ["38, 40", "S", "42"], [38, 40, 42]),
        ({"type": "gtin"}, [4006381333931], "4006381333931"),
        ({"type": "date"}, [1709640000], "2024-03-05"),
        ({"type": "url"}, ["../a b#top"], "https://shop.example/a%20b#top"),
        ({"type": "media"}, ["/a.pdf#page=2"], "media/a.pdf"),
        ({"type": "media"}, ["/b.pdf"], None),
        ({"type": "money", "null_if": ("Call us",)}, ["CALL US"], None),
        ({"type": "money", "null_if": ("-",), "default": "1.5"}, ["-"], Decimal("1.50")),
        ({"type": "integer", "default": 0}, [], 0),
        ({"pattern": r"SKU: (\S+)"}, ["Blue", "SKU: M-1", "SKU: M-2"], "M-1"),
        ({"pattern": r"\d+"}, ["no. 12"], "12"),
        ({"pattern": r"a(\d)|b(\d)"}, ["b2"], "2"),
        ({"pattern": r"\d+", "default": "none"}, ["Mug"], "none"),
        ({"pattern": r": (.*)", "null_if": ("n/a",)}, ["Size: n/a"], None),
        ({"pattern": r".+", "type": "number"}, [Decimal("1.5")], Decimal("1.5")),
        ({"pattern": r"star (\w+)", "map": {"Three": 3}, "type": "integer"}, ["star three"], 3),
        ({"map": {"Gratis": "0.5"}, "type": "money"}, ["Gratis"], Decimal("0.50")),
        ({"map": {"a": "b"}}, ["c"], "c"),
        ({"map": {"a": None}}, ["a"], None),
        ({"map": {"true": "yes"}}, [True], "yes"),
        ({"all": True, "type": "integer"}, ["1", "", "3"], [1, 3]),
        ({"all": True}, [["a", None, "b"]], ["a", "b"]),
        ({"all": True, "pattern": r"\d"}, ["a1", "b", "c3"], ["1", "3"]),
        ({"all": True}, [], []),
        ({"all": True, "default": "none"}, [], ["none"]),
    ],
)
def test_modifiers_apply_in_the_documented_order(options, matches, value):
    assert repr(converter(field(**options))(matches, GERMAN)) == repr(value)


@pytest.mark.parametrize(
    ("options", "match", "reason"),
    [
        ({"type": "money", "default": 0}, "Call us", '"Call us" holds no amount'),
        ({"type": "money"}, {"amount": 1}, "JSON structure"),
        ({"type": "money"}, True, "no amount"),
        ({"type": "money"}, Decimal("1E+999999"), "more than 40 digits"),
        ({"type": "number", "default": Decimal("NaN")}, "", "not a finite number"),
        ({"type": "url"}, "http://[oops/", "not a well-formed URL"),
        ({"type": "url"}, "JavaScript:void(0)", "is a script"),
        ({"type": "integer"}, "\x1b[mred", r"\\x1b"),
        ({"pattern": r"(a|aa)+$"}, "a" * 80 + "!", "simplify the pattern"),
    ],
)
def test_a_bad_value_is_an_error_that_says_why(options, match, reason):
    with pytest.raises(BadValueError, match=reason):
        converter(field(**options))([match], GERMAN)


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"pattern": "("}, "not a regular expression"),
        ({"locale": "xx_YY"}, "not a known locale"),
        ({"type": "money", "default": "none"}, "`default` does not suit"),
        ({"type": "integer", "map": {"One": "x"}}, "`map` does not suit"),
    ],
)
def test_a_faulty_field_is_found_without_a_page(options, problem):
    [found] = field_problems(field(**options))
    assert problem in found


PIECES = [*"0123456789.,-:/ '()%$€eT+²٣٫\x00", "kr", "000", "2024", "May", "pm", "EUR"]


@settings(derandomize=True, database=None, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_gives_a_value_that_survives_json_or_a_refusal(text):
    for kind in TYPES:
        with suppress(BadValueError):
            value = converter(field(type=kind))([text], GERMAN)
            assert from_json(to_json(value), object) == value


def test_common_values_load_no_slow_library():
    script = (
        "import sys; from pipeline.parse.values import *;"
        "read_money('$1,299.00'); read_date('5 March 2024'); read_currency('£5');"
        "print({'babel', 'dateparser', 'regex'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_a_pattern_that_is_slow_on_row_after_row_fails_the_page(monkeypatch):
    monkeypatch.setattr("pipeline.parse.values.fields.PATTERN_SECONDS", 0.01)
    convert = converter(field(pattern="(a|aa)+$"))
    for _ in range(4):
        with pytest.raises(BadValueError):
            convert(["a" * 60 + "!"], GERMAN)
    with pytest.raises(PageError, match="simplify the pattern"):
        convert(["a" * 60 + "!"], GERMAN)
