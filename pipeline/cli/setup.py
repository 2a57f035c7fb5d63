"""`winnow init` and `winnow check`."""

import shlex
from pathlib import Path

import click

from pipeline.cli.context import echo_json, echo_lines, json_option, workspace_root
from pipeline.commands import setup
from pipeline.model.errors import SettingsError, WinnowError
from pipeline.model.record import Record
from pipeline.model.settings import Settings
from pipeline.model.spec import Chain, Spec
from pipeline.spec import is_example_agent, load_settings, spec_names
from pipeline.spec.catalog import spec_name_in
from pipeline.spec.headers import secret_headers
from pipeline.stages.run import decisions, seeds, specs
from pipeline.store.workspace import Workspace
from pipeline.upkeep import notifier


class _Checked(Record, frozen=True):
    name: str
    ok: bool
    errors: list[str]
    notes: list[str]


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Make a workspace. Files that are already there stay as they are."""
    made = setup.init(folder)
    click.echo(f"Made {', '.join(made)} in {folder}" if made else f"{folder} is a workspace")
    click.echo(
        f"\nNext:\n  cd {shlex.quote(str(folder))}\n"
        "  winnow serve\n"
        "and click the values that you want on a page. Or, by hand:\n"
        "  put your own contact address into USER_AGENT in .env\n"
        "  write specs/NAME.yaml, from specs/example.yaml.sample or with `winnow learn NAME URL`\n"
        "  winnow try NAME\n"
        "  doit run spec:NAME"
    )


@click.command()
@click.argument("names", metavar="[SPEC]...", nargs=-1)
@json_option
def check(names: tuple[str, ...], as_json: bool) -> None:
    """Validate the settings and the specs, without any request."""
    root = workspace_root()
    try:
        settings = load_settings(root)
        notifier.check(Workspace(root, settings))
        results = [_Checked("settings", True, [], _settings_notes(settings))]
    except SettingsError as error:
        settings = Settings(user_agent="")
        results = [_Checked("settings", False, str(error).splitlines(), [])]
    with Workspace(root, settings) as workspace:
        names = tuple(map(spec_name_in, names)) or tuple(spec_names(root))
        results += [_check_spec(workspace, name) for name in names]
    if as_json:
        echo_json(results)
    for result in results:
        if result.ok and not as_json:
            echo_lines([f"{result.name}: ok", *(f"  {note}" for note in result.notes)])
        echo_lines(result.errors, err=True)
    if not names:
        click.echo("There is no spec yet: specs/ has no file that ends in .yaml", err=True)
    if not all(result.ok for result in results):
        raise SystemExit(1)


def _settings_notes(settings: Settings) -> list[str]:
    if is_example_agent(settings.user_agent):
        return ["USER_AGENT has the example address, which serves loopback hosts only"]
    return []


def _check_spec(workspace: Workspace, name: str) -> _Checked:
    try:
        spec = specs.load(workspace, name)
        if spec.compare:
            decisions.read(workspace, name)
        elif not isinstance(spec.fetch.urls, Chain):
            seeds.seeds_of(workspace, spec)
        secret_headers(spec, workspace.root)
    except WinnowError as error:
        return _Checked(name, False, str(error).splitlines(), [])
    return _Checked(name, True, [], _spec_notes(spec))


def _spec_notes(spec: Spec) -> list[str]:
    notes = [] if spec.enabled else ["`enabled: false`, so it runs only when it is named"]
    if spec.permission is None and not spec.compare:
        notes.append("no `permission`, so it serves loopback hosts only")
    return notes
