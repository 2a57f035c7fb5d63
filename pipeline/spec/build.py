"""From a spec's text to its record, section by section."""

from datetime import date
from pathlib import Path
from typing import Any

from pipeline.model.spec import Drift, Fetch, Permission, Schedule, Spec
from pipeline.spec import units
from pipeline.spec.compare import TABLE, build_compare, ignoring_rates
from pipeline.spec.deliver import build_sinks
from pipeline.spec.extract import build_extract, field_names
from pipeline.spec.fetch import build_fetch
from pipeline.spec.problems import Problems
from pipeline.spec.schedule import read_schedule
from pipeline.spec.shape import check_shape, spec_schema
from pipeline.spec.text import plain_lines
from pipeline.spec.yaml_values import read_yaml

_DRIFT_LISTS = ("numeric", "constant", "stable", "sparse", "volatile")
_DRIFT_RATIOS = ("row_count", "numeric_shift")


def build_spec(name: str, text: str, root: Path | None, file: str) -> Spec:
    text = plain_lines(text)
    problems = Problems(file)
    data = read_yaml(text, spec_schema(), problems)
    if not isinstance(data, dict):
        found = "is empty" if data is None else "is not a mapping of keys"
        problems.stop(f"the spec {found}; it needs a fetch: and an extract: section")
    compares = "compare" in data
    check_shape(data, problems)
    compare = build_compare(data, problems) if compares else None
    extract, includes = (
        (TABLE, ()) if compare else build_extract(data.get("extract"), root, problems)
    )
    columns = [column.name for column in extract.columns]
    sinks = build_sinks(data.get("deliver") or {}, name, extract, problems)
    sinks = tuple(map(ignoring_rates, sinks)) if compare else sinks
    spec = Spec(
        name=name,
        file=file,
        text=text,
        fetch=Fetch() if compare else build_fetch(data.get("fetch"), name, problems),
        extract=extract,
        deliver=sinks[0],
        sinks=sinks if len(sinks) > 1 else (),
        drift=_drift(data.get("drift") or {}, columns, problems),
        schedule=problems.read("schedule", data.get("schedule"), read_schedule) or Schedule(),
        permission=_permission(data.get("permission") or {}, problems),
        enabled=data.get("enabled", True),
        includes=includes,
        lines=problems.lines,
        compare=compare,
    )
    if extract.detail and not spec.fetch.follow:
        message = "there is no detail page to read; add fetch.follow, with the link in each row"
        problems.lacks("extract.detail", message, within="fetch")
    problems.check()
    return spec


def _drift(data: dict[str, Any], columns: list[str], problems: Problems) -> Drift:
    values: dict[str, Any] = {}
    for key, value in data.items():
        path = f"drift.{key}"
        if key in _DRIFT_LISTS:
            values[key] = field_names(value, path, columns, problems)
        elif key == "settle":
            values[key] = int(value)
        else:
            values[key] = problems.read(
                path, value, units.ratio if key in _DRIFT_RATIOS else units.share
            )
    return Drift(**values)


def _permission(data: dict[str, Any], problems: Problems) -> Permission | None:
    checked, note = data.get("checked"), (data.get("note") or "").strip()
    if not checked and not note:
        return None
    if not checked:
        message = "this is missing; write the day on which you checked the terms, as YYYY-MM-DD"
        problems.lacks("permission.checked", message, within="permission")
    if not note:
        message = "this is missing; say why you may collect this data"
        problems.lacks("permission.note", message, within="permission")
    return Permission(problems.read("permission.checked", checked or None, _day) or "", note)


def _day(text: str) -> str:
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        raise ValueError("write a real date, as YYYY-MM-DD") from None
