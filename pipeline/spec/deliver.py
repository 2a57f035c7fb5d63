"""The `deliver` section. No message repeats `to` or `secret`, which may hold a password."""

import re
from functools import lru_cache
from pathlib import PurePath
from posixpath import normpath
from typing import Any
from urllib.parse import unquote

from msgspec.structs import replace

from pipeline.expr.message import parse_message
from pipeline.expr.syntax import OLD, parse, scope_of
from pipeline.model.delivery import KIND_BY_MARK, WITH_COLUMNS, sink_kind
from pipeline.model.record import Record
from pipeline.model.spec import Deliver, Extract
from pipeline.spec import units
from pipeline.spec.environment import REFERENCE
from pipeline.spec.extract import field_names
from pipeline.spec.hints import quoted, suggest
from pipeline.spec.problems import Problems
from pipeline.spec.shape import spec_schema
from pipeline.spec.sources import entries, listed
from pipeline.spec.yaml_values import read_yaml

_EXTENSIONS = [mark for mark in KIND_BY_MARK if mark.startswith(".")]
_SCHEMES = [mark for mark in KIND_BY_MARK if mark.endswith("://")]
_PASSWORD = (
    "a password is written in the spec, which is stored with every run; "
    "put it in .env and write ${NAME} in its place"
)


class Written(Record, frozen=True):
    """What a spec's text says, for a past version whose other files may be gone."""

    fetch: dict[str, Any]  # without the pace, and without `urls`, whose pages come and go anyway
    rules: tuple[tuple[str | None, str | None], ...]  # each sink's `to` and `when`


@lru_cache(maxsize=64)
def written(text: str) -> Written:
    data = read_yaml(text, spec_schema(), Problems(""))
    sinks = map(_mapping, listed(data.get("deliver")))
    fetch = {k: v for k, v in data.get("fetch", {}).items() if k not in ("rate", "urls")}
    return Written(fetch, tuple((sink.get("to"), sink.get("when")) for sink in sinks))


def build_sinks(value: Any, name: str, extract: Extract, problems: Problems) -> tuple[Deliver, ...]:
    sinks, waits = {}, {}
    for path, item in entries(value, "deliver"):
        data = _mapping(item)
        sinks[path] = _sink(data, path, name, extract, problems)
        if "removed_after" in data:
            waits[int(data["removed_after"])] = f"{path}.removed_after"
    for path in list(waits.values())[1:]:
        problems.add(path, "all sinks follow one table, so give this once or the same for each")
    labelled = (_labelled(path, sinks, problems) for path in sinks)
    return tuple(replace(sink, removed_after=next(iter(waits), 1)) for sink in labelled)


def _mapping(item: Any) -> dict[str, Any]:
    data = item if isinstance(item, dict) else {"to": item}
    return data | {key: data[key].strip() for key in ("to", "when") if key in data}


def _sink(
    data: dict[str, Any], path: str, name: str, extract: Extract, problems: Problems
) -> Deliver:
    names = [column.name for column in extract.columns]
    options: dict[str, Any] = {"batch": int(data["batch"])} if "batch" in data else {}
    timeout = problems.read(f"{path}.timeout", data.get("timeout"), units.positive(units.seconds))
    if timeout:
        options["timeout"] = timeout
    deliver = Deliver(
        to=data.get("to", f"out/{name}.csv"),
        table=data.get("table", name),
        mode=data.get("mode", "changes" if "when" in data else None),
        watch=field_names(data.get("watch"), f"{path}.watch", names, problems),
        ignore=field_names(data.get("ignore"), f"{path}.ignore", names, problems),
        secret=data.get("secret"),
        extras=_extras(data.get("with"), f"{path}.with", names, problems),
        when=data.get("when"),
        message=data.get("message"),
        **options,
    )
    if problem := _destination_problem(deliver.to):
        problems.add(f"{path}.to", problem)
    _check_mode(deliver, path, problems)
    scope = scope_of([*WITH_COLUMNS.values(), *extract.columns], event=True)
    when = problems.read(f"{path}.when", deliver.when, lambda text: parse(text, scope))
    keyless = extract.rows and not extract.key_fields
    if keyless and when and any(operand.startswith(OLD) for operand in when.operands):
        message = "a row's old values are found by its key; add extract.key"
        problems.lacks(f"{path}.when", message, within="extract.key")
    problems.read(f"{path}.message", deliver.message, lambda text: parse_message(text, scope))
    if deliver.secret and not REFERENCE.fullmatch(deliver.secret):
        problems.add(
            f"{path}.secret", "a secret stays out of the spec; put it in .env and write ${NAME}"
        )
    for field in sorted(set(deliver.watch) & set(deliver.ignore)):
        problems.add(f"{path}.ignore", f"{quoted(field)} is in watch too; keep it in one list")
    return deliver


def _check_mode(deliver: Deliver, path: str, problems: Problems) -> None:
    kind = None if "://" in deliver.to else sink_kind(deliver.to)
    if (deliver.when or deliver.message) and deliver.mode not in (None, "changes"):
        problems.add(f"{path}.mode", "when and message are about changes; remove this")
    elif kind and deliver.mode not in (None, *kind.modes):
        only = f"{kind.marks[0]} files take {' or '.join(kind.modes)} only"
        problems.add(
            f"{path}.{'when' if deliver.when else 'mode'}", f"{only}; use .csv, .jsonl or .db"
        )
    if kind and deliver.message:
        problems.add(f"{path}.message", "only an Apprise URL takes a message; remove it")


def _extras(value: Any, path: str, fields: list[str], problems: Problems) -> tuple[str, ...]:
    for place, name in entries(value, path):
        if name not in WITH_COLUMNS:
            problems.add(place, f"found {quoted(name)}; {suggest(name, WITH_COLUMNS)}")
        elif name in map(str.casefold, fields):
            problems.add(place, "a field has this name; rename the field")
    return tuple(name for name in dict.fromkeys(listed(value)) if name in WITH_COLUMNS)


def _labelled(path: str, sinks: dict[str, Deliver], problems: Problems) -> Deliver:
    """The ledger knows a sink by its shown name, so two at one address say how they differ."""
    sink = sinks[path]
    twins = {p: other for p, other in sinks.items() if normpath(other.to) == normpath(sink.to)}
    if len(twins) == 1:
        return sink
    labels = {}
    for place, twin in twins.items():
        table = f"table {twin.table}" if len({t.table for t in twins.values()}) > 1 else None
        labels[place] = table or (f"when {twin.when}" if twin.when else twin.mode)
    first = next(place for place in labels if labels[place] == labels[path])
    if first != path or (path != next(iter(twins)) and _is_one_file(sink, labels[path])):
        problems.add(path, "an earlier sink goes there too; give this one its own file or table")
    return replace(sink, label=labels[path])


def _is_one_file(sink: Deliver, label: str | None) -> bool:
    kind = None if "://" in sink.to else sink_kind(sink.to)
    return kind is not None and not (kind.tables and label == f"table {sink.table}")


def _is_for_apprise(scheme: str) -> bool:
    try:
        from apprise.plugins import N_MGR
    except ImportError:
        return False
    return scheme.lower() in N_MGR


def _destination_problem(to: str) -> str | None:
    if _has_password(to):
        return _PASSWORD
    if "${" in REFERENCE.sub("", to) or re.fullmatch(r"\$\w+", to):
        return "write a variable as ${NAME}, with letters, digits and _"
    scheme, is_url, rest = to.partition("://")
    if is_url:
        if f"{scheme.lower()}://" in _SCHEMES or REFERENCE.search(scheme):
            return None if rest else "this URL has no host"
        if _is_for_apprise(scheme):
            return None
        return (
            f"this kind of URL is not a sink; use {', '.join(_SCHEMES)}, a file path, "
            "or one of Apprise's after pip install 'winnow[notify]'"
        )
    if not to.isprintable():
        return "this path holds a control character; in double quotes, write / and not \\"
    suffix = PurePath(to).suffix.lower()
    if suffix in _EXTENSIONS or "${" in suffix or (not suffix and "${" in to):
        return None
    found = (
        f"the extension {quoted(suffix[:12])} is not known" if suffix else "there is no extension"
    )
    return f"{found}; {suggest(suffix, _EXTENSIONS)}"


def _has_password(to: str) -> bool:
    passwords = re.findall(r"(?i)(?:^|[?&;\s])(?:ssl)?password\s*=\s*([^&\s]*)", unquote(to))
    # A database password may hold an unescaped /, ? or #; in a web URL those end the host.
    end = "/?#" if to.lower().startswith("http") else "@"
    if userinfo := re.match(rf"[^/]*://[^:/\[]*:(?!\d{{2,5}}/)([^{end}]*)@", to):
        passwords.append(userinfo[1])
    return any(REFERENCE.sub("", password) for password in passwords)
