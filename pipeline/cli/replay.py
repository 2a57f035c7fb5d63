"""`winnow replay`."""

import shutil
import sys
import tempfile

import click
import msgspec

from pipeline.cli.context import echo_lines, json_option, pass_workspace, run_argument
from pipeline.commands.replay import replay_run
from pipeline.model.delivery import Delivered, Entry
from pipeline.model.record import to_json
from pipeline.model.wording import count, printable
from pipeline.store.workspace import Workspace


@click.command()
@run_argument
@click.option("--dry-run", is_flag=True, help="List what would be sent, and send nothing.")
@click.option(
    "--skip", multiple=True, metavar="KEY", help="Leave out a row that a webhook refuses."
)
@json_option
@pass_workspace
def replay(
    workspace: Workspace, run_id: int, dry_run: bool, skip: tuple[str, ...], as_json: bool
) -> None:
    """Send what did not arrive.

    Runs reach a sink in order, so this sends all that the accepted runs of RUN's spec still owe.
    """
    (_replay_as_json if as_json else _replay_as_text)(workspace, run_id, dry_run, skip)


def _replay_as_text(
    workspace: Workspace, run_id: int, dry_run: bool, skip: tuple[str, ...]
) -> None:
    delivered = replay_run(workspace, run_id, dry_run=dry_run, listener=_list, skip=skip)
    for part in delivered.sinks or (delivered,):
        echo_lines([*(f"{part.sink}: {note}" for note in part.notes), _total(part)])


def _list(entry: Entry) -> None:
    sink = f"  to {entry.sink}" if entry.sink else ""
    sys.stdout.write(f"run {entry.run}  {entry.change:<7}  {printable(entry.key)}{sink}\n")


def _total(delivered: Delivered) -> str:
    if not delivered.sent:
        return f"nothing to send: {delivered.sink} is up to date"
    kinds = {"added": delivered.added, "changed": delivered.changed, "removed": delivered.removed}
    parts = ", ".join(f"{number:,} {kind}" for kind, number in kinds.items() if number)
    verb = "would send" if delivered.dry_run else "sent"
    return f"{verb} {count(delivered.sent, 'row')} to {delivered.sink} ({parts})"


def _counts(delivered: Delivered) -> dict[str, object]:
    counts = msgspec.structs.asdict(delivered)
    del counts["listed"], counts["sinks"]
    return counts | ({"sinks": list(map(_counts, delivered.sinks))} if delivered.sinks else {})


def _replay_as_json(
    workspace: Workspace, run_id: int, dry_run: bool, skip: tuple[str, ...]
) -> None:
    """The rows wait in a file: they may not fit in memory, and a failure must print no half."""
    with tempfile.TemporaryFile() as rows:

        def keep(entry: Entry) -> None:
            row = msgspec.structs.asdict(entry)
            del row["cause"]
            if not entry.sink:
                del row["sink"]
            rows.write((b",\n" if rows.tell() else b"\n") + to_json(row))

        delivered = replay_run(workspace, run_id, dry_run=dry_run, listener=keep, skip=skip)
        head = {"run": run_id, **_counts(delivered)}
        sys.stdout.buffer.write(to_json(head)[:-1] + b',"rows":[')
        rows.seek(0)
        shutil.copyfileobj(rows, sys.stdout.buffer)
        sys.stdout.buffer.write(b"]}\n")
