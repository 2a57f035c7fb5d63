"""The specs of a workspace: their names, and the way from a file to a record."""

import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from pipeline.model.errors import NotFoundError, SpecError
from pipeline.model.spec import Spec
from pipeline.model.wording import printable
from pipeline.spec.hints import quoted, suggest
from pipeline.spec.text import read_text

MAX_SPEC_BYTES = 1_000_000
MAX_NAME_LENGTH = 100
RESERVED_NAMES = {"snapshots": "artifacts/snapshots holds the stored pages"}
_SUFFIXES = (".yaml", ".yml")


def schema_text() -> str:
    """The JSON Schema of spec files, which editors and validation share."""
    return Path(__file__).with_name("spec.schema.json").read_text(encoding="utf-8")


def spec_names(root: Path) -> list[str]:
    """Every spec's name. A bad one is listed too, so that loading it can say what is wrong."""
    return sorted(spec_files(root))


def spec_name_in(argument: str) -> str:
    """The name that `mugs`, `spec:mugs` or `specs/mugs.yaml` gives on a command line."""
    path = Path(argument)
    return path.stem if path.suffix.lower() in _SUFFIXES else argument.removeprefix("spec:")


def load_spec(root: Path, name: str) -> Spec:
    files = spec_files(root)
    if name not in files:
        raise no_such_spec(name, files)
    file, *others = files[name]
    if others:
        twins = printable(" and ".join(files[name]))
        raise SpecError(f"{twins} both define the spec {quoted(name)}; remove or rename one")
    return parse_spec(name, read_text(root / file, MAX_SPEC_BYTES, printable(file)), root, file)


def no_such_spec(name: str, names: Collection[str]) -> NotFoundError:
    hint = suggest(name, sorted(names)) if names else "specs/ has no .yaml file yet"
    return NotFoundError(f"there is no spec named {quoted(name)}; {hint}")


def parse_spec(name: str, text: str, root: Path | None = None, file: str | None = None) -> Spec:
    """The spec that `text` describes. `root` is where a schema file that it names is found."""
    from pipeline.spec.build import build_spec

    file = printable(file or f"specs/{name}.yaml")
    if problem := name_problem(name):
        raise SpecError(f"{file}:1: {problem}; rename the file")
    return build_spec(name, text, root, file)


def name_problem(name: str) -> str | None:
    if name in RESERVED_NAMES:
        return f"the name {quoted(name)} is reserved, since {RESERVED_NAMES[name]}"
    if len(name) > MAX_NAME_LENGTH or not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", name):
        return (
            f"{quoted(name)} cannot name a spec: a name has up to {MAX_NAME_LENGTH} lower-case "
            "letters, digits, - and _, and starts with a letter or a digit"
        )
    return None


def spec_files(root: Path) -> dict[str, list[str]]:
    """By name. A name with more than one file is an error once it is loaded."""
    try:
        paths = sorted((root / "specs").iterdir())
    except OSError:
        return {}
    files = defaultdict(list)
    for path in paths:
        ignored = path.name.startswith((".", "#", "~")) or path.stem.lower().endswith(".schema")
        if path.suffix.lower() in _SUFFIXES and not ignored:
            files[path.stem].append(f"specs/{path.name}")
    return dict(files)
