from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.extract.schema import RowSchema
from pipeline.model.errors import SpecError

pytestmark = pytest.mark.disable_socket


@pytest.mark.parametrize(
    ("rule", "good", "bad", "message"),
    [
        (
            {"multipleOf": 0.01},
            Decimal("19.99"),
            Decimal("19.995"),
            "19.995 is not a multiple of 0.01",
        ),
        ({"minimum": 0.1}, Decimal("0.10"), Decimal("0.09999999999999999999"), "minimum of 0.1"),
        ({"type": "integer"}, Decimal("3.00"), Decimal("3.50"), "3.50 is not of type"),
        ({"type": "string"}, None, 3, "3 is not of type"),
        ({"enum": ["a"]}, None, "b", "not one of"),
        ({"format": "uri"}, "http://a.test/", "no url", "not a valid uri"),
        ({"format": "date-time"}, "2026-01-02T03:04:05Z", "soon", "not a valid date-time"),
        ({"format": "date"}, "2026-02-28", "2026-02-30", "not a valid date"),
        ({"pattern": "^(a+)+$"}, "aa", "a" * 60 + "!", "does not match"),
        ({"items": {"maxLength": 1}}, ["a"], ["a", "b" * 999], "too long"),
    ],
)
def test_a_rule_is_applied_exactly_and_its_error_names_the_field(rule, good, bad, message):
    schema = RowSchema({"properties": {"v": rule}})
    assert schema.errors({"v": good}) == []
    (error,) = schema.errors({"v": bad})
    assert error.field == "v"
    assert message in error.message


@pytest.mark.parametrize(
    ("schema", "fields"),
    [
        ({"required": ["a", "b", "c"]}, ["b", "c"]),
        ({"dependentRequired": {"a": ["b"]}}, ["b"]),
        ({"anyOf": [{"required": ["b"]}, {"required": ["c"]}]}, ["b", "c"]),
        ({"if": {"required": ["a"]}, "then": {"required": ["c"]}}, ["c"]),
        ({"additionalProperties": False}, ["a"]),
        ({"$ref": "#/$defs/row", "$defs": {"row": {"required": ["b"]}}}, ["b"]),
        (
            {"$schema": "http://json-schema.org/draft-07/schema#", "dependencies": {"a": ["c"]}},
            ["c"],
        ),
    ],
)
def test_a_rule_on_the_whole_row_names_fields_too(schema, fields):
    errors = RowSchema(schema).errors({"a": 1, "b": None, "c": None})
    assert [error.field for error in errors] == fields


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ({"$ref": "http://127.0.0.1/row.json"}, "nothing outside the schema is loaded"),
        ({"$ref": "#/$defs/none"}, "none"),
        ({"minimum": "low"}, "properties.v.minimum"),
        ({"format": "emial"}, "emial"),
        ({"pattern": "("}, "regex"),
    ],
)
def test_a_faulty_schema_is_refused(rule, reason):
    with pytest.raises(SpecError, match=reason):
        RowSchema({"properties": {"v": rule}})


NUMBERS = st.integers(-3, 3) | st.integers() | st.decimals(-3, 3, places=2)
SCALARS = NUMBERS | st.booleans() | st.text("aé1 \n😀", max_size=3)
KEYWORDS = {
    "type": st.sampled_from(["string", "integer", "number", "boolean", "array"]),
    "enum": st.lists(SCALARS, min_size=1, max_size=3),
    "const": SCALARS,
    "multipleOf": st.sampled_from([2, Decimal("0.05")]),
    "pattern": st.sampled_from([r"^\w+$", r"\d", "a$"]),
    "format": st.sampled_from(["date", "uri"]),
    "uniqueItems": st.just(True),
    **dict.fromkeys(["minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum"], NUMBERS),
    **dict.fromkeys(["minLength", "maxLength", "minItems"], st.integers(0, 3)),
}
RULES = st.recursive(
    st.one_of(st.fixed_dictionaries({name: value}) for name, value in KEYWORDS.items()),
    lambda rules: (
        st.dictionaries(st.sampled_from(["not", "items"]), rules, min_size=1)
        | st.dictionaries(
            st.sampled_from(["allOf", "anyOf", "oneOf"]), st.lists(rules, min_size=1, max_size=2)
        )
    ),
    max_leaves=3,
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(RULES, st.lists(SCALARS | st.lists(SCALARS, max_size=3), min_size=4, max_size=4))
def test_the_fast_screen_and_jsonschema_agree(rule, values):
    schema = RowSchema({"properties": {"v": rule}})
    for value in values:
        assert schema.errors({"v": value}) == schema.explain({"v": value})
