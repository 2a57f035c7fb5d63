"""Writing what the picker made: the spec's file, and the contact in `.env`."""

import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from pipeline.commands import learn
from pipeline.commands.picker import editing
from pipeline.commands.picker.state import Sample
from pipeline.extract import problems
from pipeline.learn.repair.editing import find_node
from pipeline.learn.teach.text import HEAD
from pipeline.model.delivery import sink_kind
from pipeline.model.errors import SettingsError, SpecError, WinnowError
from pipeline.model.record import Record, digest_of
from pipeline.model.row import KEY_CONFLICT
from pipeline.model.spec import Spec
from pipeline.model.wording import printable
from pipeline.spec import is_example_agent, parse_spec, read_text
from pipeline.spec.agent import checked_agent
from pipeline.spec.catalog import MAX_SPEC_BYTES, name_problem, no_such_spec, spec_files
from pipeline.stages.run import locking
from pipeline.store.db import runs
from pipeline.store.db import specs as versions
from pipeline.store.files import disk
from pipeline.store.workspace import Workspace

_OWN_FOLDERS = ("specs", "state", "artifacts")
_REMINDERS = [line for line in HEAD.splitlines(keepends=True) if "permission" in line]


class Form(Record, frozen=True):
    name: str
    key: tuple[str, ...]
    schedule: str
    destination: str
    permission: str
    version: str = ""  # of the file's text, when it was opened


class SpecFile(Record, frozen=True):
    """A spec as it is written, whether or not that loads."""

    path: str  # in the workspace
    text: str
    version: str


def spec_file(workspace: Workspace, name: str) -> SpecFile:
    files = spec_files(workspace.root)
    if name not in files:
        raise no_such_spec(name, files)
    path = files[name][0]
    text = read_text(workspace.root / path, MAX_SPEC_BYTES, printable(path))
    return SpecFile(path, text, version_of(text))


def version_of(text: str) -> str:
    return digest_of(text)


def save(workspace: Workspace, sample: Sample, form: Form) -> Spec:
    name = sample.state.name or form.name.strip()
    if problem := name_problem(name):
        raise SpecError(problem)
    if not sample.extract.columns:
        raise WinnowError("The table has no column yet: click a value on the page")
    text = _filled_in(workspace, sample, form)
    if sample.state.name:
        return rewrite(workspace, name, text, form.version)
    spec = parse_spec(name, text, workspace.root)
    _check_sinks(workspace, spec, None)
    learn.create(workspace, spec)
    return spec


def rewrite(workspace: Workspace, name: str, text: str, version: str) -> Spec:
    """A spec's file gets a text that loads, unless it has left `version` meanwhile."""
    spec = parse_spec(name, text, workspace.root, spec_file(workspace, name).path)
    if not spec.compare and (wrong := problems(spec)):
        raise SpecError("\n".join(map(spec.locate, wrong)))
    with locking.holding(workspace, name):
        old = spec_file(workspace, name)
        if old.version != version:
            raise SpecError(f"{old.path} was edited meanwhile, and is left as it is: open it again")
        _check_sinks(workspace, spec, _last_sound(workspace, name, old.text))
        if spec.text != old.text:
            _overwrite((workspace.root / old.path).resolve(), spec.text)
    return spec


def _last_sound(workspace: Workspace, name: str, text: str) -> Spec | None:
    """The spec of that text or, if it describes none, that of the last run."""
    ran = runs.newest_first(workspace.db, name, 1)
    for one in (text, *(versions.get(workspace.db, run.spec_id).text for run in ran)):
        with suppress(SpecError):
            return parse_spec(name, one, workspace.root)
    return None


def _filled_in(workspace: Workspace, sample: Sample, form: Form) -> str:
    """Only what the form changes is written again."""
    spec, text = sample.spec, sample.state.text
    if form.key != spec.extract.key_fields:
        text = editing.put_key(text, form.key)
        _check_key(sample.with_(text=text))
    if form.schedule.strip() != spec.schedule.text:
        text = editing.put(text, ("schedule",), form.schedule.strip())
    to = form.destination.strip()
    if to and to != spec.deliver.to:
        sink = find_node(text, ("deliver",))[1] if editing.has(text, ("deliver",)) else None
        if sink and sink.items:
            raise WinnowError("This spec has a list of destinations: change them in its YAML")
        text = editing.put(text, ("deliver", "to") if sink and sink.pairs else ("deliver",), to)
    note = form.permission.strip()
    if note and note != (spec.permission and spec.permission.note):
        today = datetime.fromtimestamp(workspace.clock.now(), UTC).date().isoformat()
        text = editing.put(text, ("permission",), {"checked": today, "note": note})
        text = text.replace("".join(_REMINDERS), "")
    return text


def _check_key(sample: Sample) -> None:
    for row in sample.extraction.rows:
        if any(error.message.startswith(KEY_CONFLICT) for error in row.errors):
            raise WinnowError(
                f"Several rows have the key {printable(row.key or '', 80)}: tick another column"
            )


def _check_sinks(workspace: Workspace, spec: Spec, old: Spec | None) -> None:
    """Only someone who can edit the spec's file may send rows anywhere else."""
    root = workspace.real_paths[0]
    had = {sink.to for sink in old.sinks or (old.deliver,)} if old else set()
    for to in {sink.to for sink in spec.sinks or (spec.deliver,)} - had:
        path = Path(os.path.realpath(root / to))
        is_inside = path.is_relative_to(root) and not ("://" in to or "${" in to or to[0] == "~")
        if not is_inside or "/".join(path.relative_to(root).parts[:1]).lower() in _OWN_FOLDERS:
            raise WinnowError(
                f"{printable(to)} is not a place to deliver to from the browser: name a file in "
                f"the workspace, such as out/{spec.name}.csv, or write it in {spec.file} yourself"
            )
        takes_more_tables = sink_kind(to) == sink_kind("any.db")
        if path.exists() and not takes_more_tables:
            raise WinnowError(f"{printable(to)} already exists: name another file")


def _overwrite(path: Path, text: str) -> None:
    line_end = "\r\n" if b"\r\n" in path.read_bytes() else "\n"
    with disk.replacing(path, durable=True) as file:
        file.write(text.replace("\n", line_end).encode())
        os.fchmod(file.fileno(), path.stat().st_mode & 0o7777)


def set_contact(workspace: Workspace, contact: str) -> None:
    """In place of the example's. A real one is never replaced from here."""
    from dotenv import set_key

    agent, contact = workspace.settings.user_agent, contact.strip()
    if not is_example_agent(agent):
        return
    if "USER_AGENT" in os.environ:
        raise SettingsError("USER_AGENT is set in the environment: put your contact there")
    agent = f"{agent.partition(' ')[0]} (+{contact})"
    try:
        is_real = not is_example_agent(checked_agent(agent)) and "$" not in contact
    except ValueError:
        is_real = False
    if not is_real:
        raise SettingsError(
            f"{printable(contact, 80)} is no contact: give a real e-mail address that reaches you, "
            "or a web address that starts with https://"
        )
    set_key((workspace.root / ".env").resolve(), "USER_AGENT", agent)
