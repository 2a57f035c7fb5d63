"""The edits that a rename makes in a spec's text."""

import pytest

from pipeline.model.errors import SpecError
from pipeline.spec.renaming import mended


def edited(root, text, name="a", encoding="utf-8"):
    file = root / "specs" / f"{name}.yaml"
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(text.encode(encoding))
    file.write_bytes(once := mended(root, file, "a", "b"))
    assert mended(root, file, "a", "b") == once
    return once.decode(encoding)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x: 1 # a", "x: 1 # a\ndeliver: out/a.csv\n"),
        ("x: 1\n...\n", "deliver: out/a.csv\nx: 1\n...\n"),
        ('{"x": 1}', '{deliver: out/a.csv, "x": 1}'),
        ("deliver: # later\n", "deliver: out/a.csv # later\n"),
        ("deliver: {}", "deliver: {to: out/a.csv}"),
        ("deliver:\n  mode: append\nx: 1", "deliver:\n  to: out/a.csv\n  mode: append\nx: 1"),
        ("deliver: x.db  # mine", 'deliver: {to: "x.db", table: "a"}  # mine'),
        ("deliver: ${PG}", 'deliver: {to: "${PG}", table: "a"}'),
        ("deliver:\n  to: x.db\n", 'deliver:\n  to: x.db\n  table: "a"\n'),
        ("deliver: [x.csv, {to: x.db}]", 'deliver: [x.csv, {table: "a", to: x.db}]'),
        ("deliver: {to: x.db, table: t}", None),
        ("deliver: {<<: {to: x.csv}}", None),
        ("deliver: http://127.0.0.1/a.db", None),
    ],
)
def test_what_the_name_implied_is_written_out(tmp_path, before, after):
    assert edited(tmp_path, before) == (after or before)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_keeps_its_encoding_and_its_line_ends(tmp_path, encoding):
    text = "# café a\r\nfetch:\r\n  urls: {spec: 'a', field: a}  # a\r\n"
    assert edited(tmp_path, text, "c", encoding) == text.replace("'a'", "'b'")
    assert edited(tmp_path, "# café\r\nx: 1", "a", encoding).endswith("1\r\ndeliver: out/a.csv\r\n")


def test_only_paths_of_files_that_move_are_changed(tmp_path):
    (tmp_path / "specs").mkdir()
    (tmp_path / "specs/a.schema.json").touch()
    text = "fetch: {urls: lists/a.txt}\nextract: {schema: ./specs/a.schema.json}"
    assert edited(tmp_path, text, "c") == text.replace("a.schema", "b.schema")


def test_a_comparison_follows_its_rates(tmp_path):
    text = "compare: {shops: [x, y], rates: {spec: a}}"
    assert edited(tmp_path, text, "c") == text.replace("spec: a", "spec: b")


def test_a_value_that_is_used_elsewhere_is_refused(tmp_path):
    with pytest.raises(SpecError, match="line 1 has an anchor"):
        edited(tmp_path, "fetch: {urls: {spec: &n a, field: *n}}", "c")
