"""Markup as sites write it, from the page to the typed value."""

from decimal import Decimal

import pytest

from tests.support.pages import rows_of, values_of

pytestmark = pytest.mark.disable_socket


def value(field, body, **page):
    ((found,),) = values_of(f"fields:\n  v: {field}", body, **page)
    return found


@pytest.mark.parametrize(
    ("markup", "amount"),
    [
        ("$12<sup>99</sup>", "12.99"),
        ("<span>$</span><span>1,212</span><span>99</span>", "1212.99"),
        ("<span>12<span>.</span></span><span>99</span>", "12.99"),
        ("<del>$30.00</del><ins>$20.00</ins>", "20.00"),
        ("<s>30</s><b>20</b> €", "20.00"),
        ("<i style='text-decoration: line-through'>$30</i><!-- 1 --> $20", "20.00"),
        ("<del>$30.00</del>", "30.00"),
        ("<span style='display: none'>0007</span>7.50<sup><a>[1]</a></sup>", "7.50"),
    ],
)
def test_digits_that_markup_sets_apart_do_not_run_together(markup, amount):
    assert value("{css: p, as: money}", f"<p>{markup}</p>") == Decimal(amount)


@pytest.mark.parametrize("kind", ["integer", "number", "money"])
def test_a_raised_digit_is_not_the_last_digit_of_a_number(kind):
    (row,) = rows_of(f"fields: {{v: {{css: p, as: {kind}}}}}", "<p>120<sup>1</sup></p>")
    assert row.errors[0].raw == "120¹"


@pytest.mark.parametrize(
    ("label", "markup", "expected"),
    [
        ("品牌", "<li>品牌：无</li>", "无"),
        ("ASIN", "<li><span>ASIN &rlm; : &lrm;</span> <span>B01</span></li>", "B01"),
        ("Maker's code", "<dl><dt>Maker’s code<dd>1</dl>", "1"),
        ("Size", "<label>Size <input value=1></label>", "1"),
        ("Size", "<label for=s>Size</label><select id=s><option>1<option selected>2</select>", "2"),
        ("Size", "<h4>Size</h4><h4>Weight</h4><p>2</p>", None),
    ],
)
def test_a_label_is_found_in_any_typography(label, markup, expected):
    assert value(f'{{label: "{label}"}}', markup) == expected


@pytest.mark.parametrize(
    "field", ["p::attr(data-skuId)", "'p:not(.a, .b) i'", "{xpath: '//p[3]/text()'}"]
)
def test_selectors_work_as_written_from_the_source(field):
    body = "<p class=a><i>1</i><p class=b><i>2</i><p data-skuId=x> <i>x</i> x"
    assert value(field, body) == "x"


def test_a_feed_with_a_bare_ampersand_or_a_control_character_loses_nothing():
    feed = "<rss><title>A & B\x0b&amp; <![CDATA[& C]]> ?a=1&b=2 &#233;</title></rss>"
    assert value("title", feed, type="text/xml") == "A & B & & C ?a=1&b=2 é"


def test_a_query_is_spelt_in_the_encoding_of_its_page():
    body = "<meta charset=latin1><a href='/é?q=é'>x</a>".encode("latin-1")
    assert value("{css: a, as: url}", body).endswith("/%C3%A9?q=%E9")


def test_microdata_that_people_read_needs_a_locale_like_any_text():
    body = "<p itemscope itemtype=https://schema.org/Offer><b itemprop=price>1.299</b>"
    (row,) = rows_of("{rows: {item: Offer}, fields: {v: {json: price, as: money}}}", body)
    assert "locale" in row.errors[0].message


def test_json_ld_may_write_its_type_without_the_at_sign():
    body = '<script type=application/ld+json>{"@context": "", "type": "Product", "name": "Mug"}'
    assert value("{item: Product, json: name}", body + "</script>") == "Mug"


def test_a_position_counts_inside_the_row_wherever_the_row_stands():
    cards = (
        "<div class=card><div>Mug</div><div>4</div></div>" * 2 + "<div class=card><i>Pan</i></div>"
    )
    extract = "{rows: .card, fields: {a: 'div:first-child', b: 'div:nth-child(2)'}}"
    assert values_of(extract, cards) == [("Mug", "4"), (None, None)]


def test_values_that_a_script_computes_do_not_hide_the_others():
    script = "var s = {at: new Date(1), user: app.user, x: void 0, ok: true, p: {n: 0}};"
    assert value(
        "{css: script, json: '[at, ok, p.n]', all: true}", f"<script>{script}</script>"
    ) == [
        "true",
        "0",
    ]
