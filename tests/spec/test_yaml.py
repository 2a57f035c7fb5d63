from decimal import Decimal

import pytest
import yaml

from pipeline.model.errors import SpecError
from pipeline.spec import parse_spec, yaml_tree

pytestmark = pytest.mark.disable_socket


@pytest.fixture(autouse=True, params=["CSafeLoader", "SafeLoader"])
def _either_parser(request, monkeypatch):
    monkeypatch.setattr(yaml_tree, "_LOADER", getattr(yaml, request.param, yaml.SafeLoader))


@pytest.mark.parametrize(
    "word", ["on", "no", "Yes", "OFF", "true", "0123", "12:30", "1.50", "2026-02-30", "1e3", ".nan"]
)
def test_a_bare_word_stays_text_where_text_is_meant(spec, word):
    field = spec(fields=f"{word}:\n  label: {word}\n  null_if:\n  - {word}").extract.fields[-1]
    assert (field.name, field.source.label, field.null_if) == (word, (word,), (word,))


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("no", "no"),
        ("0123", "0123"),
        ("12:30", "12:30"),
        ("12E4", "12E4"),
        ("0x1F", "0x1F"),
        ("1_000", "1_000"),
        (".inf", ".inf"),
        ("2026-12-25", "2026-12-25"),
        ("'12'", "12"),
        ("!!str 12", "12"),
        ("12", 12),
        ("0", 0),
        ("false", False),
        ("19.90", Decimal("19.90")),
    ],
)
def test_a_value_has_the_type_that_it_appears_to_have(spec, written, value):
    text = f"x:\n  const: {written}\n  default: {written}\n  map:\n    1: {written}"
    field = spec(fields=text).extract.fields[-1]
    assert repr((field.source.const, field.default, field.map)) == repr(
        (value, value, {"1": value})
    )


@pytest.mark.parametrize(
    ("word", "meaning"), [("no", False), ("Off", False), ("FALSE", False), ("yes", True)]
)
def test_a_switch_takes_the_usual_words(spec, word, meaning):
    assert spec(f"enabled: {word}").enabled is meaning


def test_null_in_a_list_of_texts_is_a_text(spec):
    field = spec(fields="x: {css: b, null_if: [null, N/A], map: {none: null}}").extract.fields[-1]
    assert (field.null_if, field.map) == (("null", "N/A"), {"none": None})


@pytest.mark.parametrize(
    "line",
    [
        "x: #id",
        "x: div #id",
        "x: div #main span.a",
        "x: div #main > b  # the total",
        "x: {css: #id}",
        "x: {css: div #id, as: money}",
        "x: [itemprop=name]",
        "x: [data-sku]",
        "x: [itemprop=name] b",
        "x: {css: a[rel=next]}",
        "x: {xpath: @href}",
        "x: *",
        "x: * b",
        "x: > b",
        "x: Price: now",
        'x: {css: b, re: "\\d+"}',
        "x: “h1”",
        "x: {css: h1, h2}",
        "x: !important",
    ],
)
def test_a_value_that_yaml_would_misread_gets_advice_on_quotes(refusal, line):
    message = refusal(fields=line)
    assert message.startswith("specs/mugs.yaml:7: ")
    assert "quote" in message


@pytest.mark.parametrize("line", ["re: Order #(\\d+)", "label: Part #", "const: #fff"])
def test_a_hash_that_cuts_any_source_short_is_noticed(refusal, line):
    source = "css: b\n  " if line.startswith("re") else ""
    assert "as a comment; put the whole value in quotes" in refusal(fields=f"x:\n  {source}{line}")


@pytest.mark.parametrize(
    ("written", "selector"),
    [
        ("h3 # the name", "h3"),
        ("h3    #the product name", "h3"),
        ("h3 ## name", "h3"),
        ("div#id", "div#id"),
        ("'div #id' #main", "div #id"),
        ("[h3]", "h3"),
        ("::attr(data-sku)", "::attr(data-sku)"),
    ],
)
def test_ordinary_comments_and_selectors_are_left_alone(spec, written, selector):
    parsed = spec("schedule: daily #nightly", fields=f"x: {written}")
    assert parsed.extract.fields[-1].source.plain == (selector,)


@pytest.mark.parametrize(
    ("top", "expected"),
    [
        ("enabled: true\nenabled: false", ":8: the key 'enabled' is repeated from line 7"),
        (
            "drift:\n\tnumeric: price",
            ":8: this is not valid YAML: this line is indented with a tab",
        ),
        ("drift:\n\xa0\xa0numeric: price", ":8: this line is indented with '\\xa0'"),
        ("```", ":7: this is not valid YAML: remove the Markdown fence"),
        ("schedule:\xa0daily\nenabled: true", ":7: this is not valid YAML: a no-break space"),
        ("---\nenabled: true", ":8: a second document"),
        ("schedule: 'daily\nenabled: true", ":7: this is not valid YAML: a quote is not closed"),
        ("schedule:daily\nenabled: true", ":7: this is not valid YAML: write key: value"),
        ("deliver: {to: ${DB}}", ":7: this is not valid YAML: [ and { are special"),
        ("schedule: */5 * * * *", ":7: this is not valid YAML: its first character is special"),
        ("drift:\n    numeric: price\n  stable: name", ":9: this is not valid YAML"),
        ("schedule: a\x7fb", ":7: this is not valid YAML: remove the control character"),
        ("schedule: !!python/object/apply:os.getcwd []", ":7: YAML tags (!) are not supported"),
        ("drift: &a [*a]", ":7: * refers to an anchor that is not defined"),
        ("drift: " + "[" * 500, ":7: this is nested over the limit of 40 levels"),
        ("#" * 1_000_001, ":1: the file is over the limit of 1 MB"),
    ],
    ids=lambda text: text[:30],
)
def test_broken_yaml_is_refused_with_its_line_and_cause(refusal, top, expected):
    assert expected in refusal(top=top)


def test_an_alias_bomb_is_refused(refusal):
    levels = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(12)]
    assert "aliases expanded" in refusal(top="\n".join(["a0: &a0 x", *levels]))


def test_anchors_and_merges_share_options_between_fields(spec):
    fields = spec(fields="a: &m {css: .a, as: money}\nb: {<<: *m, css: .b}\nc: *m").extract.fields
    assert [(f.source.css, f.type) for f in fields[2:]] == [
        ((".a",), "money"),
        ((".b",), "money"),
        ((".a",), "money"),
    ]


@pytest.mark.parametrize("text", ["", "# later\n", "---\n", "- a\n", "words"])
def test_a_file_without_keys_says_what_a_spec_needs(text):
    with pytest.raises(SpecError, match=r"specs/a\.yaml:1: .* a fetch: and an extract: section"):
        parse_spec("a", text)


def test_every_key_and_item_knows_its_line(spec):
    lines = spec(fetch="follow:\n  - a.one\n  - a.two").lines
    assert (lines["fetch.follow"], lines["fetch.follow.1"], lines["extract.fields.price"]) == (
        3,
        5,
        9,
    )
