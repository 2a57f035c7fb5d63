"""The `winnow` command. Each subcommand is a thin shell, imported when it is used."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from pipeline.stages.run.errors import EXPECTED, explain

COMMANDS = {
    "init": "cli.setup:init",
    "demo": "cli.demo:demo",
    "shop": "cli.demo:serve_shop",
    "check": "cli.setup:check",
    "robots": "cli.hosts:robots",
    "learn": "cli.learn:learn",
    "repair": "cli.learn:repair",
    "try": "cli.preview:try_spec",
    "runs": "cli.runs:list_runs",
    "show": "cli.runs:show",
    "status": "cli.status:status",
    "approve": "cli.runs:approve",
    "expire": "cli.status:expire",
    "reextract": "cli.runs:reextract",
    "replay": "cli.replay:replay",
    "diff": "cli.changes:diff",
    "history": "cli.changes:history",
    "matches": "cli.matches:list_matches",
    "merge": "cli.matches:merge",
    "split": "cli.matches:split",
    "verify": "cli.verify:verify_command",
    "rename": "cli.upkeep:rename_command",
    "export": "cli.upkeep:export_command",
    "import": "cli.upkeep:import_command",
    "backup": "cli.upkeep:backup_command",
    "restore": "cli.upkeep:restore_command",
    "prune": "cli.upkeep:prune_command",
    "fsck": "cli.upkeep:fsck_command",
    "unblock": "cli.hosts:unblock",
    "serve": "web.command:serve",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, name = COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(import_module(f"pipeline.{module}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has had enough
        except EXPECTED as error:
            raise click.ClickException(explain(error)) from error
        except UnicodeEncodeError as error:
            if error.encoding != "utf-8" or not any(error.object in word for word in sys.argv):
                raise
            message = f"{error.object!a} is not UTF-8: check the terminal's encoding"
            raise click.ClickException(message) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "-C",
    "--workspace",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The workspace. By default, the nearest folder from here upwards that has a dodo.py.",
)
@click.version_option(package_name="winnow", prog_name="winnow")
def main(workspace: Path | None) -> None:
    """Turn public web pages into a table that can be trusted unattended.

    `doit run spec:NAME` crawls, checks and delivers. These commands do everything else.
    """
