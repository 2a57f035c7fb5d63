"""The published schema, the records and the manual agree."""

import json
import re
from pathlib import Path
from typing import get_args

import pytest
from jsonschema import Draft202012Validator

from pipeline.model.settings import Settings
from pipeline.model.spec import Deliver, Drift, Render, ValueType
from pipeline.spec import parse_spec, schema_text

pytestmark = pytest.mark.disable_socket

DOCS = Path(__file__).parents[2] / "docs"
SCHEMA = json.loads(schema_text())


def keys(node):
    if isinstance(node, dict):
        yield from node.get("properties", {}).items()
        for child in node.values():
            yield from keys(child)


def test_the_published_schema_is_valid_and_describes_every_key():
    Draft202012Validator.check_schema(SCHEMA)
    assert [name for name, key in keys(SCHEMA) if not key.get("description")] == []


def test_the_schema_offers_what_the_records_hold():
    offered = dict(keys(SCHEMA))
    for name, record in [("drift", Drift), ("render", Render)]:
        assert set(offered[name]["properties"]) == set(record.__struct_fields__)
    assert set(SCHEMA["$defs"]["sink"]["properties"]) ^ set(Deliver.__struct_fields__) == {
        "with",
        "extras",
        "label",
    }


def test_every_key_and_type_is_documented():
    documented = set(re.findall(r"`(?:\w+\.)*(\w+)`", (DOCS / "spec.md").read_text()))
    assert {name for name, _ in keys(SCHEMA)} | set(get_args(ValueType)) <= documented


def test_every_setting_is_documented():
    documented = re.findall(r"(?m)(?:^\| |<br>)`([A-Z_]+)=", (DOCS / "settings.md").read_text())
    assert documented == [field.upper() for field in Settings.__struct_fields__]


def test_the_manuals_example_is_a_valid_spec():
    example = re.search(r"```yaml\n(.*?)```", (DOCS / "spec.md").read_text(), re.DOTALL)[1]
    assert parse_spec("mugs", example).extract.key == ("sku",)
