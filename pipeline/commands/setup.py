"""Making a workspace, and finding one."""

from pathlib import Path

from pipeline.model.errors import NotFoundError, WinnowError
from pipeline.spec import env_example, schema_text
from pipeline.store.files import disk

DODO = '''\
"""This file makes its folder a Winnow workspace. Run `doit` here, or `doit -f` it from anywhere."""

from pipeline.tasks import graph

globals().update(graph(__file__))
'''

EXAMPLE = """\
# yaml-language-server: $schema=spec.schema.json
# Copy this file to specs/<name>.yaml, make it yours, and run `doit run spec:<name>`.
permission:  # {checked: 2026-01-31, note: Public catalogue; its terms and robots.txt allow this.}
schedule: daily
fetch:
  start: https://shop.example/mugs
  next: a[rel=next]
extract:
  rows: li.product
  fields:
    sku: "::attr(data-sku)"
    name: h3
    price: {css: .price, as: money}
    url: {css: "h3 a::attr(href)", as: url}
  key: sku
drift:
  settle: 2  # a new row count that three crawls agree on needs no approval
"""


def find_root(chosen: Path | None) -> Path:
    """The chosen workspace, or else the nearest one from the current folder upwards."""
    start = (chosen or Path.cwd()).resolve()
    for folder in (start,) if chosen else (start, *start.parents):
        if (folder / "dodo.py").is_file():
            return folder
    raise NotFoundError(
        f"{start} is not a workspace, as it has no dodo.py. Change to one, name one with "
        "`winnow -C DIR`, or make one with `winnow init DIR`"
    )


def init(folder: Path) -> list[str]:
    """Add what a workspace lacks, and give the names of those files. No user's file is replaced."""
    dodo = folder / "dodo.py"
    if dodo.exists() and b"pipeline.tasks" not in dodo.read_bytes():
        raise WinnowError(f"{dodo} belongs to another project: choose another folder")
    for name in ("specs", "artifacts", "state"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    contents = {
        "dodo.py": DODO,
        ".env": env_example(),
        ".gitignore": ".env\n__pycache__/\n/artifacts/\n/state/\n",
        "specs/example.yaml.sample": EXAMPLE,
    }
    made = [name for name in contents if not (folder / name).exists()]
    for name in made:
        disk.write(folder / name, contents[name].encode())
    if ".env" in made:
        (folder / ".env").chmod(0o600)  # it will hold the secrets of sinks
    disk.write(folder / "specs" / "spec.schema.json", schema_text().encode())
    return made
