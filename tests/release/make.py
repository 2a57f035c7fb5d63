"""Makes `fixtures/`. Run it with the release's code, commit 280d0f5, and with no other.

Copy this folder into a checkout of that commit, install that checkout, and run there:

    python -m tests.release.make

The fixtures stand for what users already have. When a test of them fails, mend the code.
"""

import gzip
import json
import lzma
import pkgutil
import shutil
import subprocess
import tarfile
import tempfile
import tomllib
import zipfile
from importlib import import_module
from pathlib import Path

import msgspec

import pipeline
from tests.release import surface, world
from tests.release.world import FIXTURES, HELD, LAST_DAY
from tests.support.data import REPOSITORY
from tests.support.project import Project

RELEASE = "280d0f5"

# What README.md, docs/ and the entry points name, as modules and as names in them.
DOCUMENTED = {
    "cli": "main COMMANDS",
    "deliver.sink": "Sink",
    "deliver.sinks": "KINDS",
    "deliver.sinks.dialect": "Dialect",
    "deliver.sinks.file": "Format",
    "deliver.sinks.sqlite": "connect",
    "extract": "EXTRACTOR_VERSION",
    "fetch.fetcher": "Fetcher",
    "fetch.gate": "Gate Order BarredError StopError",
    "fetch.revisit": "revisiting",
    "fetch.single": "fetch_page page_at",
    "fetch.stops": "BarredError StopError",
    "model.spec": "ValueType",
    "parse.values.registry": "TYPES",
    "quality.checks": "FIELD_CHECKS",
    "quality.reading": "Limit Reading",
    "quality.views": "FieldView",
    "store.database": "FORMAT_VERSION",
    "tasks": "graph",
    "tasks.backend": "TaskState",
}
DOCUMENTED_MODULES = """
    deliver extract.auto extract.auto.markup extract.auto.vocabulary extract.schema fetch
    fetch.media.kinds fetch.media.transfer fetch.render fetch.robots learn model model.record net
    net.client parse parse.encoding parse.urls parse.values quality report spec spec.environment
    spec.shape spec.yaml_tree stages store tasks.console web
"""


def main():
    compare = ["git", "diff", "--quiet", RELEASE, "--", "pipeline", "dodo.py", "pyproject.toml"]
    subprocess.run(compare, cwd=REPOSITORY, check=True)
    assert Path(pipeline.__file__).is_relative_to(REPOSITORY), "another checkout is installed"
    FIXTURES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="winnow-", dir="/tmp") as name:
        folder = Path(name)
        project = Project(folder / "workspace")
        project.winnow("init", ".")
        live(project)
        project.winnow("backup", folder / "backup.zip")
        project.winnow("export", folder / "export", "--warc")
        shutil.copyfile(folder / "backup.zip", FIXTURES / "backup.zip")
        pack(folder / "export", "export.tar.xz")
        pack(project.root, "workspace.tar.xz")
        contents = json.dumps(recorded(project), indent=1).encode()
        (FIXTURES / "contents.json.xz").write_bytes(lzma.compress(contents))
        (FIXTURES / "surface.json").write_text(json.dumps(offered(project), indent=1) + "\n")
        check_for_paths(REPOSITORY, Path.home(), folder)


def live(project):
    project.write(".env", project.read(".env") + "HOOK_KEY=not-a-real-key\n")
    for name in world.SINKS:
        project.spec(name, world.spec_text(name))
    with world.FixedSite() as site:
        for day in range(1, LAST_DAY + 1):
            site.show(day)
            world.set_clock(project, day, 6)
            project.doit(code="fail" if day in (2, LAST_DAY) else 0)
            if day == 2:
                world.set_clock(project, day, 9)
                project.winnow("approve", runs_of(project)[-1]["id"], "--reason", world.REASON)
                project.doit()
        assert len(site.events) == 44
    assert [run["spec"] for run in project.runs if run["state"] != "succeeded"] == [HELD]


def runs_of(project):
    return [run for run in project.runs if run["spec"] == HELD]


def pack(folder, name):
    def anonymous(member):
        member.uid = member.gid = 0
        member.uname = member.gname = ""
        return None if "__pycache__" in member.name else member

    with tarfile.open(FIXTURES / name, "w:xz") as archive:
        for path in sorted(folder.iterdir()):
            archive.add(path, path.name, filter=anonymous)


def recorded(project):
    _, approved, _, held = (run["id"] for run in runs_of(project))
    questions = [
        "runs",
        f"show {approved}",
        f"show {held}",
        *(f"history prices {key}" for key in ("K-101", "K-102", "K-103")),
    ]
    return {
        "approved": approved,
        "held": held,
        "answers": {each: world.answer(project, *each.split()) for each in questions},
        "tables": world.tables(project),
    }


def offered(project):
    from pipeline.spec import load_settings
    from pipeline.tasks.invocation import _VARIABLES
    from pipeline.web.app import create_app

    package = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    tasks = project.doit("list", "--all", "--quiet").out.split()
    return {
        "commands": surface.commands(),
        "tasks": [task for task in tasks if task.partition(":")[2] in ("", "prices")],
        "variables": _VARIABLES,
        "settings": [name.upper() for name in msgspec.structs.asdict(load_settings(project.root))],
        "spec_keys": sorted(surface.spec_keys(project.json("specs/spec.schema.json"))),
        "routes": sorted(
            f"{method} {rule.rule}"
            for rule in create_app(project.root).url_map.iter_rules()
            for method in rule.methods - {"HEAD", "OPTIONS"}
        ),
        "entry_points": {"console_scripts": package["scripts"], **package["entry-points"]},
        "extras": sorted(set(package["optional-dependencies"]) - {"bench", "lint", "test"}),
        "python": python_names(),
    }


def python_names():
    names = {f"pipeline.{path}": set() for path in DOCUMENTED_MODULES.split()}
    names |= {f"pipeline.{path}": set(listed.split()) for path, listed in DOCUMENTED.items()}
    for module in pkgutil.walk_packages(pipeline.__path__, "pipeline."):
        if module.name.endswith("__main__"):
            continue
        if listed := getattr(import_module(module.name), "__all__", ()):
            names.setdefault(module.name, set()).update(listed)
    modules = {path: import_module(path) for path in sorted(names)}
    return {
        path: {name: surface.describe(getattr(module, name)) for name in sorted(names[path])}
        for path, module in modules.items()
    }


def check_for_paths(*paths):
    for file in FIXTURES.iterdir():
        for name, content in opened(file):
            for path in paths:
                assert f"{path}/".encode() not in content, f"{file.name}: {name} holds {path}"


def opened(file):
    if file.name.endswith(".tar.xz"):
        with tarfile.open(file) as archive:
            for member in filter(tarfile.TarInfo.isfile, archive):
                data = archive.extractfile(member).read()
                yield member.name, gzip.decompress(data) if member.name.endswith(".gz") else data
    elif file.suffix == ".zip":
        with zipfile.ZipFile(file) as archive:
            yield from ((name, archive.read(name)) for name in archive.namelist())
    else:
        data = file.read_bytes()
        yield file.name, lzma.decompress(data) if file.suffix == ".xz" else data


if __name__ == "__main__":
    main()
