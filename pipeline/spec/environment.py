"""The workspace's `.env` file, under the process's environment."""

import io
import os
import re
from pathlib import Path

from pipeline.model.errors import SettingsError, SpecError
from pipeline.model.record import Record
from pipeline.spec.text import read_text

MAX_ENV_BYTES = 1_000_000
REFERENCE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")


class EnvFile(Record, frozen=True):
    values: dict[str, str]
    lines: dict[str, int]
    problems: tuple[str, ...]


def env_example() -> str:
    """The commented template of `.env`."""
    return Path(__file__).with_name("env.example").read_text(encoding="utf-8")


def load_environment(root: Path) -> dict[str, str]:
    """What `${NAME}` may refer to: `.env`, overlaid by the environment."""
    file = read_env_file(root)
    if file.problems:
        raise SettingsError("\n".join(file.problems))
    return file.values | dict(os.environ)


def read_env_file(root: Path) -> EnvFile:
    path = root / ".env"
    # A folder of that name is somebody's virtual environment.
    if not os.path.lexists(path) or path.is_dir():
        return EnvFile({}, {}, ())
    try:
        return _parse(read_text(path, MAX_ENV_BYTES, ".env"))
    except SpecError as error:
        raise SettingsError(str(error)) from None


def _parse(text: str) -> EnvFile:
    """No problem quotes its line, which may hold a secret."""
    from dotenv.parser import parse_stream
    from dotenv.variables import parse_variables

    values: dict[str, str] = {}
    lines: dict[str, int] = {}
    problems = []
    known = dict(os.environ)
    for name, value, (source, first), broken in parse_stream(io.StringIO(text)):
        line = first + source.removesuffix(source.lstrip()).count("\n")
        if broken or (name and value is None):
            problems.append(f".env:{line}: this line is not NAME=value; check its = and its quotes")
        elif name and value is not None:
            if value.startswith(tuple("“”„‘’")):
                problems.append(f'.env:{line}: the value is in curly quotes; use straight ones (")')
            values[name] = "".join(part.resolve(known) for part in parse_variables(value))
            if len(values[name]) > MAX_ENV_BYTES:
                raise SettingsError(f".env:{line}: the value grows too long when it is filled in")
            lines[name] = line
            known[name] = os.environ.get(name, values[name])
    return EnvFile(values, lines, tuple(problems))
