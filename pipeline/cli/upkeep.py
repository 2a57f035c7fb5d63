"""`winnow rename`, `prune`, `fsck`, `backup`, `restore`, `export` and `import`."""

from pathlib import Path

import click

from pipeline.cli.context import echo_json, echo_lines, json_option, pass_workspace
from pipeline.commands.rename import rename
from pipeline.model.wording import count
from pipeline.spec.catalog import spec_name_in
from pipeline.stages.run import problems
from pipeline.store.workspace import Workspace
from pipeline.upkeep import backup, export, fsck, importing, prune, restore

_LISTED = 50


@click.command("rename")
@click.argument("old")
@click.argument("new")
@pass_workspace
def rename_command(workspace: Workspace, old: str, new: str) -> None:
    """Give a spec another name. It keeps its history and its sinks, and makes no request."""
    old, new = spec_name_in(old), spec_name_in(new)
    notes = rename(workspace, old, new)
    echo_lines([f"Renamed {old} to {new}", *(f"  {note}" for note in notes)])


@click.command("prune")
@click.option("--dry-run", is_flag=True, help="Only say what would be dropped.")
@json_option
@pass_workspace
def prune_command(workspace: Workspace, dry_run: bool, as_json: bool) -> None:
    """Drop the snapshots and run folders that are past SNAPSHOT_RETENTION_DAYS."""
    pruned = prune.prune(workspace, dry_run=dry_run)
    if as_json:
        echo_json(pruned)
    else:
        click.echo(str(pruned))
    echo_lines(map(str, problems.of_disk(workspace)), err=True)


@click.command("fsck")
@click.option("--write-off", is_flag=True, help="First accept the loss of bad and lost snapshots.")
@json_option
@pass_workspace
def fsck_command(workspace: Workspace, write_off: bool, as_json: bool) -> None:
    """Check every hash and reference. Exits with 1 if anything is damaged."""
    if write_off:
        click.echo(f"Wrote off {count(fsck.write_off(workspace), 'snapshot')}.", err=as_json)
    checked = fsck.fsck(workspace)
    if as_json:
        echo_json(checked)
    else:
        echo_lines(damage.message for damage in checked.damage[:_LISTED])
        if len(checked.damage) > _LISTED:
            click.echo(f"and {len(checked.damage) - _LISTED:,} more, which --json lists")
        if checked.absent_media:
            absent = count(checked.absent_media, "media file")
            click.echo(f"{absent} not here: the next crawl downloads those that are still linked")
        verdict = "all is sound" if checked.ok else count(len(checked.damage), "fault")
        click.echo(f"Checked the database and {count(checked.snapshots, 'snapshot')}: {verdict}.")
        echo_lines(dict.fromkeys(damage.mend for damage in checked.damage))
    if not checked.ok:
        raise click.ClickException("the workspace is damaged")


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@pass_workspace
def backup_command(workspace: Workspace, file: Path) -> None:
    """Save the database, the snapshots and the specs in one file. Runs may go on meanwhile."""
    _tell("Saved {} in {}", backup.backup(workspace, file), file)


@click.command("restore")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@pass_workspace
def restore_command(workspace: Workspace, file: Path) -> None:
    """Verify a backup and put it in place. What it replaces is kept, and no sink is touched."""
    _tell("Restored {} from {}", restore.restore(workspace, file), file)


@click.command("export")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--warc", is_flag=True, help="Add the stored pages as a WARC file.")
@pass_workspace
def export_command(workspace: Workspace, folder: Path, warc: bool) -> None:
    """Write all runs, rows and deliveries as JSON Lines."""
    _tell("Exported {} to {}", export.export(workspace, folder, with_pages=warc), folder)


@click.command("import")
@click.argument(
    "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@pass_workspace
def import_command(workspace: Workspace, folder: Path) -> None:
    """Load an export into this workspace, which must have no runs."""
    _tell("Imported {} from {}", importing.import_(workspace, folder), folder)


def _tell(sentence: str, copied: backup.Copied, path: Path) -> None:
    echo_lines([sentence.format(copied, path), *(f"  {note}" for note in copied.notes)])
    if copied.warning:
        click.echo(copied.warning, err=True)
