"""A value is valid only if all that bears on it was understood: scale words, savings and eras."""

from decimal import Decimal

import pytest
from babel.numbers import format_compact_decimal

from pipeline.model.errors import BadValueError
from pipeline.model.spec import Field, Source
from pipeline.parse.values import Context, converter, find_amounts
from pipeline.parse.values.locales import COMMON_LANGUAGES, scale_words
from pipeline.parse.values.scales import scale_in


def read(text, kind="money", locale=None, name="price"):
    return converter(Field(name, Source(), kind))([text], Context("https://shop.example/", locale))


@pytest.mark.parametrize(
    ("text", "locale", "amount"),
    [
        ("450 tys. zł", None, 450_000),
        ("450 tys. zł", "pl_PL", 450_000),
        ("1,2 mln zł", None, 1_200_000),
        ("Rp 85rb", None, 85_000),
        ("Rp 1,5 jt", None, 1_500_000),
        ("Rp1,2M", None, 1_200_000_000),
        ("€127.4 million", None, 127_400_000),
        ("$5 million-plus", None, 5_000_000),
        ("€ 3 mln", None, 3_000_000),
        ("450 tūkst. €", "lt_LT", 450_000),
        ("£5m", None, 5_000_000),
        ("$1.2M", None, 1_200_000),
        ("US$3bn", None, 3_000_000_000),
        ("45 k€", None, 45_000),
        ("12,5 Mio. €", None, 12_500_000),
        ("2 millions d'euros", None, 2_000_000),
        ("R$ 450 mil", None, 450_000),
        ("2,5 mil. Kč", None, 2_500_000),
        ("2 mil millones €", "es_ES", 2_000_000_000),
        ("₹2 Cr", None, 20_000_000),
        ("₹45 Lakhs", None, 4_500_000),
        ("1.5万円", None, 15_000),
        ("3천원", None, 3_000),
        ("от 5 млн руб.", None, 5_000_000),
        ("35 tuh €", "et_EE", 35_000),
        ("$1-2 million", None, 1_000_000),
        ("450–500 tys. zł", None, 450_000),
        ("$900k - $1.2M", None, 900_000),
        ("-$4.5 million", None, -4_500_000),
        ("Was $2M, now $1.5M", None, 1_500_000),
        # Not scale words.
        ("$20 bill", None, 20),
        ("€3 Bio", "de_DE", 3),
        ("$5 T-shirt", None, 5),
        ("$12 L", None, 12),
        ("€12 m²", None, 12),
        ("500 L", None, 500),
        ("5 T$", None, 5),
        ("12 € M", None, 12),
    ],
)
def test_a_scale_word_multiplies_an_amount(text, locale, amount):
    assert read(text, locale=locale) == amount


@pytest.mark.parametrize(
    "text",
    [
        "€5 mil",
        "$5 M",
        "$5 m",
        "₹12.5 L",
        "$5MM",
        "£2.50 bin bags",
        "450 tūkst. €",
        "€1,250 million",
        "1万5000円",
        "3千万円",
        "1tr2 ₫",
        "$900-1.2k",
        "Mio. € 12",
        "12 € million",
        "о 5 миллионах руб.",
    ],
)
def test_an_amount_whose_scale_is_not_certain_is_refused(text):
    with pytest.raises(BadValueError):
        read(text)


@pytest.mark.parametrize(
    ("text", "locale", "number"),
    [
        ("3 million views", None, 3_000_000),
        ("1,2 тыс. отзывов", None, 1_200),
        ("1,2 rb terjual", "id_ID", 1_200),
        ("5 mi", "pt_BR", 5_000_000),
        ("$1.2k", None, 1_200),
        ("5 mi", None, 5),
        ("5m", None, 5),
        ("5 mm", None, 5),
        ("2 t", "da_DK", 2),
        ("3000 K", None, 3000),
        ("250 milliliter", None, 250),
    ],
)
def test_a_scale_word_multiplies_a_number_and_a_unit_does_not(text, locale, number):
    assert read(text, "number", locale) == read(text, "integer", locale) == number


@pytest.mark.parametrize("text", ["4K", "12 k", "100M", "85rb terjual", "3 mil", "1.234 million"])
def test_a_number_whose_scale_is_not_certain_is_refused(text):
    with pytest.raises(BadValueError):
        read(text, "integer")


@pytest.mark.parametrize("locale", "en de fr es pt pl cs tr ru id hi ja ko th vi el lt sr".split())  # noqa: SIM905
def test_what_a_locale_abbreviates_is_read_or_refused(locale):
    for number in (12_000, 3_500_000, 42_000_000, 7_000_000_000):
        for width in ("short", "long"):
            text = format_compact_decimal(
                number, format_type=width, locale=locale, fraction_digits=3
            )
            try:
                assert read(text, "number", locale) == number, text
            except BadValueError:
                assert width == "short" or locale == "th", text


@pytest.mark.parametrize("locale", COMMON_LANGUAGES)
def test_no_common_language_needs_a_locale_for_its_scale_words_to_be_noticed(locale):
    assert [word for word, _ in scale_words(locale) if not scale_in(f" {word}")] == []


def test_an_amount_that_is_found_in_a_text_keeps_its_scale_word():
    found = find_amounts("From 450 tys. zł, or $1.2M")
    assert [amount.text for amount in found] == ["450 tys. zł", "$1.2M"]


@pytest.mark.parametrize(
    "text",
    [
        "$5 off $22.00",
        "$22.00 $5 off",
        "Save $5 $22.00",
        "You save: $5.00 (19%) Now $22.00",
        "$22 Discount: $5",
        "Sie sparen 5,00 € 22,00 €",
        "5 € de réduction 22 €",
        "Free shipping over $75 $22.00",
        "Versandkostenfrei ab 50 € 22,00 €",
        "Regular price $27.00 Sale price $22.00",
        "Regular price 27.00 Sale price 22.00",
        "-5 € 22 €",
        "Was $20 Now $22",
        "Standard $22 Premium $30",
        "Before tax $22 After tax $24",
        "Discount price $22",
        "Save 20% $22",
        "$22 off-white",
        "Offers over $22",
        "$22/month or $200 a year",
    ],
)
def test_a_saving_a_threshold_or_a_former_price_is_passed_over(text):
    assert read(text) == Decimal(22)


@pytest.mark.parametrize("text", ["$5 off", "Save $5", "Free shipping on orders $5+", "Spend $5"])
def test_alone_it_is_no_price_but_a_field_may_ask_for_it(text):
    with pytest.raises(BadValueError, match="a saving or a threshold"):
        read(text)
    assert read(text, name="saving") == read(text, name="price_discount") == 5


@pytest.mark.parametrize(
    ("text", "locale", "day"),
    [
        ("R6.3.5", "ja_JP", "2024-03-05"),
        ("H31/04/30", "ja_JP", "2019-04-30"),
        ("更新日：令和6年3月5日", None, "2024-03-05"),
        ("令和元年5月1日", None, "2019-05-01"),
        ("民國113年3月5日", None, "2024-03-05"),
        ("พ.ศ. 2567/03/05", None, "2024-03-05"),
        ("5 มีนาคม พ.ศ. 2567", "th_TH", "2024-03-05"),
        ("W 25/12/24", "en_GB", "2024-12-25"),
        ("2567-03-05", "th_TH", "2024-03-05"),
        ("中華民國 113 年 3 月 5 日", None, "2024-03-05"),
    ],
)
def test_a_year_of_an_era_is_converted(text, locale, day):
    assert read(text, "date", locale) == day


@pytest.mark.parametrize(
    ("text", "locale"),
    [
        ("H31.04.30", None),
        ("R06.03.05", "en_GB"),
        ("X06.03.05", "ja_JP"),
        ("15 March 1200 BC", None),
        ("1445/08/24 AH", None),
    ],
)
def test_an_era_that_is_not_certain_is_refused(text, locale):
    with pytest.raises(BadValueError, match="era"):
        read(text, "date", locale)
