"""The `extract` section."""

from pathlib import Path
from typing import Any

from msgspec.structs import replace

from pipeline.model.spec import Extract, Field
from pipeline.spec.computed import with_computed
from pipeline.spec.hints import closest, quoted, suggest
from pipeline.spec.patterns import checked_pattern
from pipeline.spec.problems import Problems
from pipeline.spec.row_schema import load_row_schema
from pipeline.spec.sources import build_source, entries, listed, optional_source

MAX_FIELD_NAME_LENGTH = 200
RESERVED_FIELDS = ("_run", "_change", "_observed_at")


def build_extract(
    data: dict[str, Any] | None, root: Path | None, problems: Problems
) -> tuple[Extract, tuple[str, ...]]:
    """The section, and the further files that were read for it."""
    if data is None:
        return Extract(), ()
    extract = Extract(
        rows=optional_source(data.get("rows"), "extract.rows", problems),
        fields=_fields(data, "extract.fields", problems),
        detail=_fields(data.get("detail", {}), "extract.detail.fields", problems),
        auto=data.get("auto"),
        total=_total(data.get("total"), problems),
        exclude=listed(data.get("exclude")),
        encoding=data.get("encoding"),
        locale=problems.read("extract.locale", data.get("locale"), _locale),
    )
    columns = [column.name for column in extract.columns]
    if not columns:
        problems.lacks("extract", "there is nothing to extract; add fields, or auto: product")
    _check_names(extract, problems)
    _check_columns(extract, problems)
    extract = with_computed(extract, data, problems)
    key = field_names(data.get("key"), "extract.key", columns, problems)
    schema, includes = load_row_schema(data.get("schema"), root, columns, problems)
    return replace(extract, key=key, schema=schema), includes


def field_names(value: Any, path: str, columns: list[str], problems: Problems) -> tuple[str, ...]:
    """One name or a list of them, each of which must be a field."""
    for place, name in entries(value, path):
        if columns and name not in columns:
            problems.add(place, f"{quoted(name)} is not a field; {suggest(name, columns)}")
    return tuple(dict.fromkeys(listed(value)))


def _total(value: Any, problems: Problems) -> Field | None:
    if value is None:
        return None
    field = _field("total", value, "extract.total", problems)
    if field.all or field.expr or field.type not in ("text", "integer"):
        problems.add("extract.total", "this reads one whole number; remove as, all or expr")
    return replace(field, type="integer")


def _fields(section: dict[str, Any], path: str, problems: Problems) -> tuple[Field, ...]:
    fields = section.get("fields", {})
    return tuple(_field(name, fields[name], f"{path}.{name}", problems) for name in fields)


def _field(name: str, value: Any, path: str, problems: Problems) -> Field:
    source = build_source(value, path, problems)
    options = value if isinstance(value, dict) else {}
    if source.item and not source.json:
        problems.lacks(path, "item needs json, the path to the value in that item; add it")
    kind = options.get("as", "text")
    if kind == "quantity" and "unit" not in options:
        problems.lacks(path, "as: quantity needs a unit, such as l, ml, kg or g; add it")
    elif kind != "quantity" and "unit" in options:
        problems.lacks(f"{path}.unit", "a unit goes with as: quantity; add that", within=path)
    if kind == "media" and "expr" in options:
        problems.add(path, "a file is found by a selector, not by expr")
    return Field(
        name=name,
        source=source,
        type=kind,
        pattern=problems.read(f"{path}.re", options.get("re"), checked_pattern),
        map=options.get("map"),
        null_if=listed(options.get("null_if")),
        default=options.get("default"),
        all=options.get("all", False),
        locale=problems.read(f"{path}.locale", options.get("locale"), _locale),
        exclude=listed(options.get("exclude")),
        unit=options.get("unit"),
        optional=options.get("optional", False),
        current=options.get("current", False),
        expr=options.get("expr"),
    )


def _check_names(extract: Extract, problems: Problems) -> None:
    """Databases and spreadsheets take `Price` and `price` for one column."""
    automatic = {column.name for column in Extract(auto=extract.auto).columns}
    seen: dict[str, str] = {}
    places = [("extract.fields", field.name) for field in extract.fields]
    places += [("extract.detail.fields", field.name) for field in extract.detail]
    for section, name in places:
        path, folded = f"{section}.{name}", name.casefold()
        twin = seen.get(folded) or (folded if folded in automatic and folded != name else None)
        if not (name.strip() and name.isprintable() and len(name) <= MAX_FIELD_NAME_LENGTH):
            problems.add(path, f"a name has 1 to {MAX_FIELD_NAME_LENGTH} visible characters")
        elif folded in RESERVED_FIELDS:
            problems.add(path, "delivery adds a column of this name; rename the field")
        elif twin == name:
            problems.add(path, "this field is in extract.fields too; rename or remove one")
        elif twin:
            problems.add(path, f"this differs from {quoted(twin)} only by case; rename one")
        seen[folded] = name


def _check_columns(extract: Extract, problems: Problems) -> None:
    rows = extract.rows
    may_be_table_rows = rows is not None and (
        rows.css or not (rows.json or rows.item or rows.hydration)
    )
    for field in extract.fields:
        if field.source.column and not may_be_table_rows:
            message = "column reads a table; set extract.rows to {table: SELECTOR}, or use label"
            problems.lacks(f"extract.fields.{field.name}.column", message, within="extract.rows")
    for field in extract.detail:
        if field.source.column:
            message = "column reads table rows, which a detail page does not make; use label"
            problems.add(f"extract.detail.fields.{field.name}.column", message)


def _locale(text: str) -> str:
    from babel import Locale, UnknownLocaleError, localedata

    name = text.strip().replace("-", "_")
    try:
        return str(Locale.parse(name))
    except (ValueError, UnknownLocaleError):
        near = closest(name, localedata.locale_identifiers(), 0.8)
        advice = f"did you mean '{near}'?" if near else "write one such as de_DE or en_US"
        raise ValueError(f"there is no such locale; {advice}") from None
