"""Loading a spec with every check, once for each text that its file has had."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec

import pipeline
from pipeline.model.errors import NotFoundError, SpecError, WinnowError
from pipeline.model.record import Record, digest_of, from_json, to_json
from pipeline.model.spec import Chain, Problem, Spec
from pipeline.spec import load_spec, spec_names
from pipeline.store.files import disk
from pipeline.store.workspace import Workspace

RATE_FIELDS = ("currency", "rate", "date")


class _Checked(Record, frozen=True):
    files: str
    includes: str
    spec: Spec


def load(workspace: Workspace, name: str) -> Spec:
    """A spec whose file, selectors and chain are sound. SpecError says what is not."""
    spec = _load_alone(workspace, name)
    if problem := _chain_problem(workspace, spec):
        raise SpecError(spec.locate(Problem("fetch.urls", problem)))
    if found := list(_source_problems(workspace, spec)):
        raise SpecError("\n".join(map(spec.locate, found)))
    return spec


def load_crawled(workspace: Workspace, name: str) -> Spec:
    """For a command that works on a spec's pages."""
    spec = load(workspace, name)
    if spec.compare:
        shops = ", ".join(shop.spec for shop in spec.compare.shops)
        raise WinnowError(f"{name} is a comparison, and has no pages: name one of {shops}")
    return spec


def load_all(workspace: Workspace) -> dict[str, Spec | WinnowError]:
    """Every spec of the workspace, or what is wrong with it."""
    found: dict[str, Spec | WinnowError] = {}
    for name in spec_names(workspace.root):
        try:
            found[name] = load(workspace, name)
        except WinnowError as error:
            found[name] = error
    return found


def _load_alone(workspace: Workspace, name: str) -> Spec:
    # Validation needs libraries that take longer to import than an idle `doit` takes to run.
    folder = workspace.root / "specs"
    own_files = [folder / entry for entry in disk.names_in(folder) if entry.startswith(f"{name}.")]
    if not own_files:
        return _check(workspace, name)
    saved = workspace.state / "cache" / f"{name}.spec.json"
    own = _fingerprint(own_files)
    with suppress(OSError, msgspec.DecodeError):
        checked = from_json(saved.read_bytes(), _Checked)
        includes = _fingerprint(map(workspace.path, checked.spec.includes))
        if (checked.files, checked.includes) == (own, includes):
            return checked.spec
    spec = _check(workspace, name)
    if not workspace.db.read_only:
        with suppress(OSError):
            includes = _fingerprint(map(workspace.path, spec.includes))
            disk.write(saved, to_json(_Checked(own, includes, spec)))
    return spec


def _check(workspace: Workspace, name: str) -> Spec:
    from pipeline.extract import problems

    spec = load_spec(workspace.root, name)
    if not spec.compare and (found := problems(spec)):
        raise SpecError("\n".join(map(spec.locate, found)))
    return spec


def _fingerprint(paths: Iterable[Path]) -> str:
    """Changes when one of the files does, and when Winnow's own do."""
    marks: list[tuple[str, str | None]] = [("", _source_code())]
    for path in sorted(paths):
        with suppress(OSError):
            marks.append((path.name, disk.signature(path)))
    return ascii(marks)


@cache
def _source_code() -> str:
    """After a `git pull` into an editable install, any of its files may be new."""
    marks = []
    for folder, folders, names in os.walk(pipeline.__path__[0]):
        folders[:] = (name for name in folders if name != "__pycache__")
        marks += [disk.signature(f"{folder}/{name}") or "" for name in names]
    return digest_of(sorted(marks))


def _chain_problem(workspace: Workspace, spec: Spec) -> str | None:
    trail = [spec.name]
    chain = spec.fetch.urls
    while isinstance(chain, Chain):
        if chain.spec in trail:
            return f"these specs wait for each other: {' -> '.join([*trail, chain.spec])}"
        try:
            source = _load_alone(workspace, chain.spec)
        except WinnowError as error:
            return f"the spec {chain.spec} cannot be used: {error}"
        if source.compare:
            return f"{chain.spec} is a comparison; take the URLs from one of its shops"
        fields = [column.name for column in source.extract.columns]
        if chain.field not in fields:
            return f"{chain.spec} has no field {chain.field}; it has {', '.join(fields)}"
        trail.append(chain.spec)
        chain = source.fetch.urls
    return None


def _source_problems(workspace: Workspace, spec: Spec) -> Iterator[Problem]:
    """A shop whose own spec is broken is none of them: its last table still counts."""
    if spec.compare is None:
        return
    needs = [
        (f"compare.shops.{shop.name}", shop.spec, {"name": "name", **shop.fields}.values())
        for shop in spec.compare.shops
    ]
    rates = [("compare.rates.spec", spec.compare.rates, RATE_FIELDS)] if spec.compare.rates else []
    for path, name, wanted in (*needs, *rates):
        try:
            source = _load_alone(workspace, name)
        except NotFoundError as error:
            yield Problem(path, str(error))
            continue
        except WinnowError:
            continue
        fields = [column.name for column in source.extract.columns]
        if source.compare:
            yield Problem(path, f"{name} is a comparison itself; name its shops")
        elif missing := [field for field in wanted if field not in fields]:
            yield Problem(path, f"{name} has no field {missing[0]}; it has {', '.join(fields)}")
