"""An edit changes one value of a spec, and no other character."""

import pytest
import yaml

from pipeline.learn.repair.editing import edited
from pipeline.learn.repair.proposal import SpecEdit
from pipeline.learn.writing import scalar
from pipeline.model.errors import SpecError
from pipeline.model.spec import Field, Source

OLD = Field("price", Source(css=(".a",)), "money", pattern="x")
NEW = Field("price", Source(label=("Our price",)), "money", null_if=("n/a",))


def change(text, new=NEW):
    return edited(text, [SpecEdit(("fields", "price"), OLD, new, "", on_json=False)])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "fields: {price: {as: money, css: .a, re: x}, name: h3}  # both\n",
            "fields: {price: {as: money, null_if: [n/a], label: Our price}, name: h3}  # both\n",
        ),
        (
            "fields:\r\n  price:\r\n    css: .a # où\r\n    re: x\r\n    as: money\r\n",
            "fields:\r\n  price:\r\n    label: Our price # où\r\n"
            "    null_if: [n/a]\r\n    as: money\r\n",
        ),
        (
            "fields:\n  price:\n    as: money\n"
            "    css:\n      - .a  # sale\n      - .b\n  name: h3",
            "fields:\n  price:\n    as: money\n    null_if: [n/a]\n"
            "    label: Our price\n      # sale\n  name: h3",
        ),
    ],
)
def test_a_field_keeps_its_style_its_other_keys_and_its_comments(before, after):
    assert change(before) == after


def test_a_bare_selector_stays_bare():
    new = Field("price", Source(css=("#now",)))
    assert change("fields:\n  price:   '.a'  # 😀\n", new) == 'fields:\n  price:   "#now"  # 😀\n'


def test_a_value_that_comes_from_an_alias_is_left_to_the_user():
    with pytest.raises(SpecError, match="alias"):
        change("shared: &all {price: .a}\nfields: *all\n")


@pytest.mark.parametrize("in_flow", [False, True])
def test_any_text_from_a_page_is_read_back_as_that_text(in_flow):
    texts = [
        "no",
        "12",
        "a: b",
        "a #b",
        "[x]",
        'it\'s "so"',
        "\\d+",
        "a,b",
        "x\u2028y",
        "*a",
        "~",
        "a:",
    ]
    for text in texts:
        written = scalar(text, in_flow=in_flow)
        assert yaml.safe_load(f"{{k: {written}}}" if in_flow else f"k: {written}") == {"k": text}
