from collections import Counter
from decimal import Decimal

import pytest
from babel.numbers import format_currency
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.model.errors import BadValueError
from pipeline.model.row import as_text
from pipeline.parse.values import read_currency, read_money
from tests.benchmarks.prices import outcomes

pytestmark = pytest.mark.disable_socket

AMOUNTS = {
    "£51.77": "51.77",
    "18.5": "18.50",
    "18.500000": "18.50",
    "007.50": "7.50",
    "12": "12.00",
    "12,99 €": "12.99",
    "$.75": "0.75",
    "Rs.750": "750.00",
    "Free!": "0.00",
    "99¢": "0.99",
    "50p": "0.50",
    "$2,400.125": "2400.125",
    "0.125": "0.125",
    "1234.567": "1234.567",
    "CHF 1’250.00": "1250.00",
    "1\u202f234,56\xa0zł": "1234.56",
    "₹1,23,456.50": "123456.50",
    "1.234.567": "1234567.00",
    "$1,299": "1299.00",
    "1.299 €": "1299.00",
    "€1,299": "1299.00",
    "Rp 31.500": "31500.00",
    "¥1,200": "1200.00",
    "12.500 KD": "12.50",
    "1.899,-": "1899.00",
    "12,-": "12.00",
    "Fr. 12.–": "12.00",
    "129:-": "129.00",
    "-$4.50": "-4.50",
    "$-4.50": "-4.50",
    "−4,50 €": "-4.50",
    "–4,50 €": "-4.50",
    "($4.50)": "-4.50",
    "$(4.50)": "-4.50",
    "(4,50 €)": "-4.50",
    "4.50-": "-4.50",
    "Discount: -£4.50": "-4.50",
    "-0.00": "0.00",
    "Mug - $4.50": "4.50",
    "Mug ($4.50)": "4.50",
    "١٬٢٣٤٫٥٠ ر.س": "1234.50",
    "۱۵۷,۰۰۰ تومان": "157000.00",
    "１，２００円": "1200.00",
    "₹१२३.५०": "123.50",
    "35€ 99": "35.99",
    "$119. 95": "119.95",
    "$1,299⁹⁹": "1299.99",
    "15% off: 20.40": "20.40",
    "129,00 € (-15%)": "129.00",
    "3 for $10": "10.00",
    "Pack of 2 $10": "10.00",
    "Was $120.00 Now $60.00": "60.00",
    "£6.95 - £9.95": "6.95",
    "26 to 50 €": "26.00",
    "12345678901234567890123456789012.34": "12345678901234567890123456789012.34",
}


@pytest.mark.parametrize(("text", "amount"), AMOUNTS.items())
def test_an_amount_is_exact_and_has_one_spelling(text, amount):
    assert str(read_money(text)) == amount


@pytest.mark.parametrize(
    "text", ["1.234", "1,234", "$3.499", "£1.299", "1,799 €", "R$ 5,499", "KD 1,250"]
)
def test_an_amount_with_two_readings_asks_for_a_locale(text):
    with pytest.raises(BadValueError, match=r"ambiguous.*extract\.locale"):
        read_money(text)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Call us", "holds no amount"),
        ("Free shipping", "holds no amount"),
        ("15% off", "holds no amount"),
        ("10-20 %", "holds no amount"),
        ("%15", "holds no amount"),
        ("NaN", "holds no amount"),
        ("€5 mil", "abbreviated"),
        ("15.08.2017", "not grouped"),
        ("1,23,4.00", "not grouped"),
        ("2024-03-05", "not one amount"),
        ("12 99", "not one amount"),
        ("9" * 41, "more than 40 digits"),
        ("1 " * 2000, "too long"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_not_a_price_is_refused_with_the_reason(text, reason):
    with pytest.raises(BadValueError, match=reason):
        read_money(text)


@pytest.mark.parametrize(
    ("text", "locale", "amount"),
    [
        ("1.234", "de_DE", "1234.00"),
        ("1,234", "de-DE", "1.234"),
        ("$3.499", "en_US", "3.499"),
        ("$3.499", "es_CL", "3499.00"),
        ("1.299 €", "fr_FR", "1299.00"),
        ("1.299,50 €", "fr_FR", "1299.50"),
        ("35€99", "fr_FR", "35.99"),
    ],
)
def test_a_locale_settles_the_marks(text, locale, amount):
    assert str(read_money(text, locale)) == amount


@pytest.mark.parametrize(
    ("text", "locale"),
    [("12.99", "de_DE"), ("1,234.56", "de_DE"), ("12,99 €", "en_US"), ("1.234", "fr_FR")],
)
def test_text_that_contradicts_the_locale_is_refused(text, locale):
    with pytest.raises(BadValueError, match=f"not written as in {locale}"):
        read_money(text, locale)


@pytest.mark.parametrize(
    ("text", "amount"), [("12.99", "12.99"), ("1.234", "1.234"), ("12,99", "12.99")]
)
def test_machine_text_ignores_the_locale(text, amount):
    assert str(read_money(text, "de_DE", machine=True)) == amount


@settings(derandomize=True, database=None, max_examples=300, deadline=None)
@given(
    st.integers(-(10**11), 10**11),
    st.sampled_from(
        ["en_US", "de_DE", "de_CH", "fr_FR", "nl_NL", "en_IN", "pt_BR", "sv_SE", "ar_EG", "he_IL"]
    ),
    st.sampled_from(["USD", "EUR", "GBP", "CHF", "INR", "BRL", "SEK"]),
)
def test_what_a_locale_prints_is_read_back_with_or_without_it(cents, locale, currency):
    amount = Decimal(cents).scaleb(-2)
    text = format_currency(amount, currency, locale=locale, numbering_system="default")
    assert read_money(text, locale) == read_money(text) == amount


def test_the_real_prices_meet_the_target():
    assert Counter(outcome for _, outcome, _ in outcomes())["right"] >= 1022


@pytest.mark.parametrize(
    ("text", "locale", "code"),
    [
        ("£51.77", None, "GBP"),
        ("$5", None, "USD"),
        ("$5", "en_CA", "CAD"),
        ("$5", "de_DE", "USD"),
        ("US$5", "en_CA", "USD"),
        ("AU $59.95", None, "AUD"),
        ("$5.00 CAD", None, "CAD"),
        ("R$ 5,00", None, "BRL"),
        ("eur", None, "EUR"),
        ("isk", None, "ISK"),
        ("12 Euro", None, "EUR"),
        ("EUR29.66 (inc VAT)", None, "EUR"),
        ("ALL SIZES €5", None, "EUR"),
        ("Prices in GBP", None, "GBP"),
        ("50,- Kč", None, "CZK"),
        ("3200 руб.", None, "RUB"),
        ("99 kr", "sv_SE", "SEK"),
        ("kr. 99", "da", "DKK"),
        ("¥1,200", None, "JPY"),
        ("￥1,200", "zh_CN", "CNY"),
        ("1,200円(税込)", None, "JPY"),
        ("100 soʻm", "uz_UZ", "UZS"),
    ],
)
def test_a_currency_is_its_iso_code(text, locale, code):
    assert read_currency(text, locale) == code


@pytest.mark.parametrize(
    ("text", "reason"),
    [("99 kr", r"extract\.locale"), ("12.50", "no currency"), ("ABC", "no currency")],
)
def test_a_currency_is_never_guessed(text, reason):
    with pytest.raises(BadValueError, match=reason):
        read_currency(text)


@pytest.mark.parametrize(
    "text", ["19 99 €", "$ 12 99", "Only 3 left at 4.50", "5 x 4.50", "1e3", "$5 M", "$9¹"]
)
def test_a_part_of_an_amount_never_passes_for_the_whole(text):
    with pytest.raises(BadValueError, match="`re`"):
        read_money(text)


def test_a_tiny_amount_is_shown_without_an_exponent():
    assert as_text(read_money("0.00000001 BTC")) == "0.00000001"
