"""The `deliver` section. No message repeats `to` or `secret`, which may hold a password."""

import re
from pathlib import PurePath
from typing import Any
from urllib.parse import unquote

from pipeline.model.delivery import KIND_BY_MARK
from pipeline.model.spec import Deliver
from pipeline.spec import units
from pipeline.spec.extract import field_names
from pipeline.spec.hints import quoted, suggest
from pipeline.spec.problems import Problems

_REFERENCE = re.compile(r"\$\{[A-Za-z_][A-Za-z0-9_]*\}")
_EXTENSIONS = [mark for mark in KIND_BY_MARK if mark.startswith(".")]
_SCHEMES = [mark for mark in KIND_BY_MARK if mark.endswith("://")]
_PASSWORD = (
    "a password is written in the spec, which is stored with every run; "
    "put it in .env and write ${NAME} in its place"
)


def build_deliver(
    value: str | dict[str, Any], name: str, columns: list[str], problems: Problems
) -> Deliver:
    data: dict[str, Any] = {"to": value} if isinstance(value, str) else value
    options: dict[str, Any] = {k: int(data[k]) for k in ("removed_after", "batch") if k in data}
    timeout = problems.read("deliver.timeout", data.get("timeout"), units.positive(units.seconds))
    if timeout:
        options["timeout"] = timeout
    deliver = Deliver(
        to=data.get("to", f"out/{name}.csv").strip(),
        table=data.get("table", name),
        mode=data.get("mode"),
        watch=field_names(data.get("watch"), "deliver.watch", columns, problems),
        ignore=field_names(data.get("ignore"), "deliver.ignore", columns, problems),
        secret=data.get("secret"),
        **options,
    )
    if problem := _destination_problem(deliver.to):
        problems.add("deliver.to", problem)
    kind = None if "://" in deliver.to else KIND_BY_MARK.get(PurePath(deliver.to).suffix.lower())
    if kind and deliver.mode not in (None, *kind.modes):
        only = f"an {kind.marks[0]} file takes {' or '.join(kind.modes)} only"
        problems.add("deliver.mode", f"{only}; use .csv, .jsonl or .db")
    if deliver.secret and not _REFERENCE.fullmatch(deliver.secret):
        problems.add(
            "deliver.secret", "a secret stays out of the spec; put it in .env and write ${NAME}"
        )
    for field in sorted(set(deliver.watch) & set(deliver.ignore)):
        problems.add("deliver.ignore", f"{quoted(field)} is in watch too; keep it in one list")
    return deliver


def _destination_problem(to: str) -> str | None:
    if _has_password(to):
        return _PASSWORD
    if "${" in _REFERENCE.sub("", to) or re.fullmatch(r"\$\w+", to):
        return "write a variable as ${NAME}, with letters, digits and _"
    scheme, is_url, rest = to.partition("://")
    if is_url:
        if f"{scheme.lower()}://" in _SCHEMES or _REFERENCE.search(scheme):
            return None if rest else "this URL has no host"
        return f"this kind of URL is not a sink; use {', '.join(_SCHEMES)} or a file path"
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
    return any(_REFERENCE.sub("", password) for password in passwords)
