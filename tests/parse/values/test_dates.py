from datetime import date

import pytest
from babel.dates import format_date

from pipeline.model.errors import BadValueError
from pipeline.parse.values import read_date, read_datetime

pytestmark = pytest.mark.disable_socket

SEEN = "2021-03-10T08:30:00.250Z"


@pytest.mark.parametrize(
    ("text", "locale"),
    [
        ("2024-03-05", "de_DE"),
        ("2024-03-05T23:30:00-08:00", None),
        ("20240305", None),
        ("2024/3/5", None),
        ("2024年3月5日", None),
        ("March 5th, 2024", None),
        ("Published on Tue, 5 Mar 2024.", None),
        ("05-Mar-24", None),
        ("5. März 2024", None),
        ("mar. 5 mars 2024", "fr_FR"),
        ("5 de marzo de 2024", None),
        ("5 марта 2024 г.", None),
        ("5 March 2024", "de_DE"),
        ("03/05/2024", "en_US"),
        ("05/03/2024", "en_GB"),
        ("5.3.24", "de_DE"),
        ("٠٥/٠٣/٢٠٢٤", "ar_EG"),
        ("1709640000", None),
    ],
)
def test_a_day_is_read_however_it_is_written(text, locale):
    assert read_date(text, locale) == "2024-03-05"


@pytest.mark.parametrize("width", ["short", "medium", "long", "full"])
@pytest.mark.parametrize(
    "locale", ["en_US", "en_GB", "de", "fr", "es", "pt", "pl", "cs", "hu", "ru", "fi", "ja", "ko"]
)
def test_what_a_locale_prints_is_read_back(locale, width):
    for month in range(1, 13):
        day = date(2024, month, 7)
        assert read_date(format_date(day, width, locale), locale) == day.isoformat()


@pytest.mark.parametrize(
    ("text", "day"),
    [("25/12/2024", "2024-12-25"), ("12/25/2024", "2024-12-25"), ("2.2.2024", "2024-02-02")],
)
def test_digits_with_one_reading_need_no_locale(text, day):
    assert read_date(text) == day


@pytest.mark.parametrize(
    ("text", "locale", "reason"),
    [
        ("01/02/2024", None, r"2024-01-02 or 2024-02-01: set `extract\.locale`"),
        ("24/02/13", None, "ambiguous"),
        ("5 listopada 2024", None, "ambiguous"),
        ("25/12/2024", "en_US", "not a date in en_US"),
        ("2023-02-29", None, "not a day of the calendar"),
        ("March 2024", None, "a day, a month and a year"),
        ("5 March", "en", "a day, a month and a year"),
        ("Monday", "en", "a day, a month and a year"),
        ("10:30", None, "a day, a month and a year"),
        ("2024", None, "a day, a month and a year"),
        ("1 May 2024 to 3 May 2024", None, "more than one date"),
        ("3 days ago", None, "when the page was fetched is not known"),
    ],
)
def test_a_date_is_never_guessed_or_completed(text, locale, reason):
    with pytest.raises(BadValueError, match=reason):
        read_date(text, locale)


@pytest.mark.parametrize(
    ("text", "locale", "day"),
    [
        ("3 days ago", None, "2021-03-07"),
        ("Posted yesterday", None, "2021-03-09"),
        ("2 months ago", None, "2021-01-10"),
        ("in 2 weeks", None, "2021-03-24"),
        ("vor 3 Tagen", "de_DE", "2021-03-07"),
        ("il y a 3 jours", None, "2021-03-07"),
    ],
)
def test_a_relative_date_counts_from_when_the_page_was_seen(text, locale, day):
    assert read_date(text, locale, SEEN) == day


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2024-03-05T14:30:00Z", "2024-03-05T14:30:00+00:00"),
        ("2024-03-05 14:30:00.000+0100", "2024-03-05T14:30:00+01:00"),
        ("2024-03-05", "2024-03-05T00:00:00"),
        ("Tue, 05 Mar 2024 14:30:00 GMT", "2024-03-05T14:30:00+00:00"),
        ("Tue, 05 Mar 2024 14:30:00 -0500", "2024-03-05T14:30:00-05:00"),
        ("March 5, 2024 at 2:30 p.m. EST", "2024-03-05T14:30:00-05:00"),
        ("March 5, 2024 12am", "2024-03-05T00:00:00"),
        ("5 mars 2024 à 14h30", "2024-03-05T14:30:00"),
        ("5. März 2024, 14.30 Uhr", "2024-03-05T14:30:00"),
        ("2024年3月5日 午後2時30分", "2024-03-05T14:30:00"),
        ("1709649000000", "2024-03-05T14:30:00+00:00"),
        ("2 hours ago", "2021-03-10T06:30:00+00:00"),
    ],
)
def test_a_moment_has_an_offset_only_where_the_text_does(text, moment):
    assert read_datetime(text, None, SEEN) == moment


@pytest.mark.parametrize(
    ("text", "reason"),
    [("2024-03-05 25:00", "not a time of day"), ("5 March 2024 10:00 IST", "zone IST")],
)
def test_a_doubtful_time_is_refused(text, reason):
    with pytest.raises(BadValueError, match=reason):
        read_datetime(text)


@pytest.mark.parametrize(
    ("text", "locale", "moment"),
    [
        ("Tue Mar 5 14:30:00 +0000 2024", None, "2024-03-05T14:30:00+00:00"),
        ("Tue Mar  5 14:30:00 2024", None, "2024-03-05T14:30:00"),
        ("/Date(1709649000000)/", None, "2024-03-05T14:30:00+00:00"),
        ("March 5 '24 at noon", None, "2024-03-05T12:00:00"),
        ("5 March 2024 - 14:30", None, "2024-03-05T14:30:00"),
        ("5 fevrier 2024", "fr", "2024-02-05T00:00:00"),
        ("29/02/2567", "th_TH", "2024-02-29T00:00:00"),
    ],
)
def test_rarer_spellings_of_a_moment_are_read(text, locale, moment):
    assert read_datetime(text, locale) == moment


@pytest.mark.parametrize(
    ("text", "locale", "reason"),
    [
        ("March 5, 2024 7-9pm", None, "more than one time"),
        ("March 5, 2024 10:00 - 12:00", None, "more than one time"),
        ("March 5, 2024 10:00-12:00", None, "more than one time"),
        ("March 5, 2024 2:30 PM Eastern Time", None, "zone"),
        ("۱۴۰۲/۱۲/۱۵", "fa_IR", "Hijri"),
    ],
)
def test_a_span_a_named_zone_or_another_calendar_is_not_misread(text, locale, reason):
    with pytest.raises(BadValueError, match=reason):
        read_datetime(text, locale)
