import os

import pytest

from pipeline.model.errors import SpecError
from pipeline.model.settings import Settings
from pipeline.spec import parse_spec


@pytest.fixture(autouse=True)
def _no_settings_in_the_environment(monkeypatch):
    for name in os.environ.keys() & {field.upper() for field in Settings.__struct_fields__}:
        monkeypatch.delenv(name)


@pytest.fixture
def spec(tmp_path):
    """Parses a small valid spec, with further lines in any of its parts."""

    def parse(top="", fetch="", fields="", extract="", start="https://shop.example/"):
        def indented(text, depth):
            return [" " * depth + line for line in text.splitlines()]

        lines = [
            "fetch:",
            *([f"  start: {start}"] if start else []),
            *indented(fetch, 2),
            "extract:",
            "  fields:",
            "    name: h1",
            "    price: .price",
            *indented(fields, 4),
            *indented(extract, 2),
            top,
        ]
        return parse_spec("mugs", "\n".join(lines), tmp_path)

    return parse


@pytest.fixture
def refusal(spec):
    """The message for such a spec, which must have exactly one problem."""

    def message(**parts):
        with pytest.raises(SpecError) as caught:
            spec(**parts)
        [line] = str(caught.value).splitlines()
        return line

    return message
