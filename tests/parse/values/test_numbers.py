from decimal import Decimal

import pytest

from pipeline.model.errors import BadValueError
from pipeline.parse.values import read_boolean, read_gtin, read_integer, read_number

pytestmark = pytest.mark.disable_socket


@pytest.mark.parametrize(
    ("text", "locale", "number"),
    [
        ("4.5", None, Decimal("4.5")),
        ("4,50", None, Decimal("4.5")),
        ("100.00", None, 100),
        ("-0.0", None, 0),
        ("−3.5 °C", None, Decimal("-3.5")),
        ("(3.5)", None, Decimal("-3.5")),
        ("15%", None, 15),
        ("1.5e3", None, 1500),
        ("1.234E-2", None, Decimal("0.01234")),
        ("1 234 567,8", None, Decimal("1234567.8")),
        ("12 m²", None, 12),
        ("Model A-12", None, 12),
        ("٣٫١٤", None, Decimal("3.14")),
        ("1.234", "de_DE", 1234),
        ("1.234", "en_GB", Decimal("1.234")),
    ],
)
def test_a_number_is_an_int_or_a_decimal_without_padding(text, locale, number):
    assert repr(read_number(text, locale)) == repr(number)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("007", 7),
        ("In stock (22 available)", 22),
        ("(22)", 22),
        ("1,234 reviews", 1234),
        ("12.0", 12),
        ("-5", -5),
        ("४२", 42),
    ],
)
def test_an_integer_is_found_among_words(text, number):
    assert repr(read_integer(text)) == repr(number)


@pytest.mark.parametrize(
    ("read", "text", "reason"),
    [
        (read_number, "1.234", r"1234 or 1\.234: set `extract\.locale`"),
        (read_number, "1,234", r"extract\.locale"),
        (read_number, "4.5 out of 5", "more than one number"),
        (read_number, "1½", "abbreviated"),
        (read_number, "Infinity", "no number"),
        (read_number, "1e999", "more than 40 digits"),
        (read_integer, "9" * 41, "more than 40 digits"),
        (read_integer, "1.2k", "abbreviated"),
        (read_integer, "4.5", "not a whole number"),
        (read_gtin, "4006381333932", "check digit should be 1"),
        (read_gtin, "12345", "8, 12, 13 or 14 digits"),
        (read_gtin, "0000000000000", "not a GTIN"),
        (read_gtin, "4.00638E+12", "not a GTIN"),
        (read_boolean, "maybe", "`map`"),
    ],
)
def test_a_doubtful_value_is_refused_with_the_reason(read, text, reason):
    with pytest.raises(BadValueError, match=reason):
        read(text)


@pytest.mark.parametrize(
    ("text", "gtin"),
    [
        ("036000291452", "036000291452"),
        ("00036000291452", "00036000291452"),
        ("96385074", "96385074"),
        ("EAN-13: 4 006381 333931", "4006381333931"),
        ("ISBN 978-0-306-40615-7", "9780306406157"),
    ],
)
def test_a_gtin_keeps_its_zeros(text, gtin):
    assert read_gtin(text) == gtin


@pytest.mark.parametrize(
    ("yes", "no"),
    [("Yes", "No"), ("TRUE", "0"), ("✔️", "✗"), ("https://schema.org/InStock", "Sold out")],
)
def test_a_boolean_is_read_from_common_words(yes, no):
    assert (read_boolean(yes), read_boolean(no)) == (True, False)
