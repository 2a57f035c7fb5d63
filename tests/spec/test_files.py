"""Specs, schema files and URL lists, as people save and name them."""

from decimal import Decimal

import pytest

from pipeline.model.errors import NotFoundError, SpecError
from pipeline.spec import load_spec, parse_spec, read_text, read_url_list, spec_names, url_list

pytestmark = pytest.mark.disable_socket

SPEC = "fetch:\n  start: http://a.example/\nextract:\n  fields:\n    size: {label: Größe €}\n"
A, B = "https://a.example/1", "https://a.example/café"
COMMA, SEMICOLON = "https://a.example/map?at=1,2", "https://a.example/p;v=1"


def write(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_any_encoding_and_line_ending_give_the_same_spec(tmp_path, encoding, newline):
    write(tmp_path / "specs/a.yaml", SPEC.replace("\n", newline).encode(encoding))
    assert load_spec(tmp_path, "a") == parse_spec("a", SPEC)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (b"PK\x03\x04\x14\x00", r"an Excel workbook \(\.xlsx\)"),
        (b"{\\rtf1\\ansi", "a rich-text document"),
        ("a\nцена".encode("cp1251"), ":2: the text is damaged or in an unknown encoding"),
        ("é\n\n".encode() + b"\xe9", ":3: the text is damaged"),
        ("é\n\n".encode("utf-8-sig") + b"\xe9", ":3: the text is damaged"),
        ("abc".encode("utf-16")[:-1], ":1: the text is damaged"),
        (b"a long first line\n\x00", r":2: found the control character '\\x00'"),
        (b"a" * 101, "over the limit of 100 bytes"),
    ],
)
def test_a_file_that_is_not_readable_text_is_refused_with_the_cause(tmp_path, body, expected):
    with pytest.raises(SpecError, match=expected):
        read_text(write(tmp_path / "a.txt", body), 100)


def test_a_missing_file_and_a_folder_are_told_apart(tmp_path):
    with pytest.raises(SpecError, match="no such file"):
        read_text(tmp_path / "a.txt", 100)
    with pytest.raises(SpecError, match="not a file"):
        read_text(tmp_path, 100)


def test_only_spec_files_are_named(tmp_path):
    assert spec_names(tmp_path) == []
    others = [
        ".a.yaml",
        ".#a.yaml",
        "#a.yaml#",
        "a.yaml~",
        "a.yaml.bak",
        "row.schema.yaml",
        "u.csv",
    ]
    for file in ["a.yaml", "b.yml", "c.YAML", *others]:
        write(tmp_path / "specs" / file, SPEC)
    assert [load_spec(tmp_path, name).file for name in spec_names(tmp_path)] == [
        "specs/a.yaml",
        "specs/b.yml",
        "specs/c.YAML",
    ]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["My Shop.yaml"], "'My Shop' cannot name a spec.*rename the file"),
        (["snapshots.yaml"], "is reserved"),
        (["b.yaml", "b.yml"], "specs/b.yaml and specs/b.yml both define"),
    ],
)
def test_a_bad_file_name_fails_that_spec_only(tmp_path, files, expected):
    for file in ["good.yaml", *files]:
        write(tmp_path / "specs" / file, SPEC)
    [bad] = set(spec_names(tmp_path)) - {"good"}
    with pytest.raises(SpecError, match=expected):
        load_spec(tmp_path, bad)
    assert load_spec(tmp_path, "good").name == "good"


def test_an_unknown_name_gets_a_suggestion(tmp_path):
    write(tmp_path / "specs/mugs.yaml", SPEC)
    with pytest.raises(NotFoundError, match="did you mean 'mugs'"):
        load_spec(tmp_path, "mug")


@pytest.mark.parametrize(
    ("file", "body"),
    [
        ("row.json", '{\r\n\t"title":"\\ud83d\\ude00",\r\n\t"minimum": 0.10\r\n}'.encode("utf-16")),
        ("specs/row.json", '// One row\n{"title": "😀", "minimum": 1e-1}'),
        ("specs/row.schema.yml", "title: 😀\nminimum: 0.1\n"),
    ],
)
def test_a_schema_file_is_read_into_the_spec(tmp_path, spec, file, body):
    parsed = spec(extract=f"schema: {write(tmp_path / file, body).name}")
    assert parsed.extract.schema == {"title": "😀", "minimum": Decimal("0.1")}
    assert parsed.includes == (file,)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('{\n"requird": []}', "row.json:2: requird: 'requird' is not a JSON Schema keyword"),
        ('{"required": [\n"name",\n"sku"]}', "row.json:3: required.1: 'sku' is not a field"),
        ('{"required": ["name"]\n "title": "x"}', "row.json:2: this is not valid"),
        ("[]", "row.json:1: this is not a JSON Schema"),
    ],
)
def test_a_problem_in_a_schema_file_has_that_files_line(tmp_path, refusal, body, expected):
    write(tmp_path / "row.json", body)
    assert f"specs/mugs.yaml:7: extract.schema: {expected}" in refusal(extract="schema: row.json")


def test_a_bare_null_in_a_schema_names_the_type(spec):
    schema = spec(extract="schema: {properties: {name: {type: [string, null]}}}").extract.schema
    assert schema["properties"]["name"]["type"] == ["string", "null"]


@pytest.mark.parametrize(
    ("suffix", "text", "urls"),
    [
        ("txt", f"{A}\n{B}", [A, B]),
        ("txt", f'# mine\n\nMugs, 2026\n  {A}\xa0\n# {COMMA}\n"{B}" # new\n', [A, B]),
        ("txt", f"{COMMA}\n{COMMA}", [COMMA, COMMA]),
        ("txt", f"{A}#top\n{SEMICOLON}\n{COMMA}", [f"{A}#top", SEMICOLON, COMMA]),
        ("txt", f"{A}\tMug\n{B}\tPan", [A, B]),
        ("csv", f"URL\n{COMMA}\n{SEMICOLON}", [COMMA, SEMICOLON]),
        ("csv", f"{A}\n{COMMA}", [A, COMMA]),
        ("csv", f'"{COMMA}"\n"{COMMA}"', [COMMA, COMMA]),
        ("csv", f"{A},Mug\n{B},Pan", [A, B]),
        ("csv", f"{A};1,50\n{B};2,00", [A, B]),
        ("csv", f"#1,{A}\n#2,{B}", [A, B]),
        ("csv", f'name, Url \n"Mug, big", "{COMMA}"\nSold out,\nPan , {B} ', [COMMA, B]),
        ("csv", f"Export;;\n;;\nName;Adresse;Preis\nMug;{COMMA};1,50\nPan;{B};2", [COMMA, B]),
        ("csv", f"sep=;\nurl;name\n{COMMA};Mug", [COMMA]),
        ("csv", f"image,url\n{A},{B}\nimage,url\n{B},{A}", [B, A]),
        ("csv", f'url,note\n{A},"two\n# lines"\n{B},12" pan', [A, B]),
        ("tsv", f"name\tLink\nMug, big\t{COMMA}", [COMMA]),
    ],
)
def test_a_url_list_is_read_however_it_is_laid_out(tmp_path, suffix, text, urls):
    assert read_url_list(write(tmp_path / f"urls.{suffix}", text)) == urls


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "no URL was found"),
        ("url\n", "no URL was found"),
        (f"{A}\n\nsoon\n{B}", ":3: found 'soon'; write a full URL"),
        (f"a.example/1\n{B}", ":1: found 'a.example/1'"),
        (f"url\nMug\n{B}", ":2: found 'Mug'"),
        (f"{A}\nhttps://me:hunter2@a.example/", ":2: credentials in a URL are refused"),
        (f"url\n{A},{B}", ":2: .*one URL at a time"),
        (f"{A} {B}", ":1: .*one URL at a time"),
        (f"name,url\nMug,{COMMA}", ":2: this row has more cells than the header"),
        (f"{COMMA}\n{COMMA}", "',' may separate columns or be part of the URLs"),
        (f"photo,shop\n{A},{B}", ":2: several columns hold URLs"),
        (f'name,url\nCup,{A}\n"Mug,{A}\nPan,{B}', ":3: a quote that opens in this row"),
    ],
)
def test_a_doubtful_url_list_is_refused_with_the_line(tmp_path, text, expected):
    with pytest.raises(SpecError, match=expected) as caught:
        read_url_list(write(tmp_path / "urls.csv", text))
    assert "hunter2" not in str(caught.value)


def test_a_url_list_has_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(url_list, "MAX_LIST_URLS", 2)
    with pytest.raises(SpecError, match="over the limit of 2 URLs"):
        read_url_list(write(tmp_path / "urls.txt", f"{A}\n" * 3))
