"""What the commands share: finding the workspace, and printing."""

import sys
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from pathlib import Path
from typing import Concatenate, ParamSpec

import click

from pipeline.commands.setup import find_root
from pipeline.model.record import to_document
from pipeline.model.row import Row, as_text
from pipeline.model.wording import printable, shown
from pipeline.spec.catalog import spec_name_in
from pipeline.store.workspace import Workspace

P = ParamSpec("P")

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
run_argument = click.argument("run_id", metavar="RUN", type=int)
spec_argument = click.argument("name", metavar="SPEC", type=spec_name_in)


def workspace_root() -> Path:
    return find_root(click.get_current_context().find_root().params.get("workspace"))


def pass_workspace(command: Callable[Concatenate[Workspace, P], None]) -> Callable[P, None]:
    """Hands a command the open workspace, its settings validated, as its first argument."""

    @wraps(command)
    def with_workspace(*arguments: P.args, **options: P.kwargs) -> None:
        with Workspace.open(workspace_root()) as workspace:
            command(workspace, *arguments, **options)

    return with_workspace


def echo_json(value: object) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(to_document(value))


def echo_lines(lines: Iterable[str], *, err: bool = False) -> None:
    """Lines that may hold a site's text."""
    for line in lines:
        click.echo(printable(line), err=err)


def echo_section(title: str, lines: Sequence[str], limit: int | None = None) -> None:
    if lines:
        more = [f"  and {len(lines) - limit:,} more"] if limit and len(lines) > limit else []
        echo_lines(["", title, *(f"  {line}" for line in lines[:limit]), *more])


def row_errors(rows: Iterable[Row]) -> list[str]:
    return [
        f"{row.key or row.url}: {error.field or 'row'}: {error.message}"
        + (f" (raw text: {shown(error.raw)})" if error.raw is not None else "")
        for row in rows
        for error in row.errors
    ]


def echo_table(header: Sequence[str], rows: Iterable[Sequence[object]], width: int = 60) -> None:
    """Aligned columns, each cell cut to `width` characters."""
    table = [[printable(as_text(cell), width) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for number, row in enumerate(table):
        line = "  ".join(cell.ljust(size) for cell, size in zip(row, widths, strict=True))
        click.secho(line.rstrip(), bold=number == 0 or None)
