"""`winnow verify`."""

from collections import Counter
from collections.abc import Iterator
from typing import get_args

import click

from pipeline.cli.context import echo_json, echo_lines, json_option, pass_workspace, spec_argument
from pipeline.commands.verify import Verification, verify
from pipeline.commands.verify.comparison import FieldCheck, RowCheck, Status
from pipeline.model.wording import contrasted, count, shown
from pipeline.stages.run import specs
from pipeline.store.workspace import Workspace

MAX_SAMPLE = 1000
_DIFFERS = 3


@click.command("verify")
@spec_argument
@click.option(
    "--sample",
    type=click.IntRange(1, MAX_SAMPLE),
    default=5,
    show_default=True,
    help="How many random rows to check.",
)
@click.option("--key", "keys", multiple=True, help="Check this row instead. May be repeated.")
@json_option
@pass_workspace
def verify_command(
    workspace: Workspace, name: str, sample: int, keys: tuple[str, ...], as_json: bool
) -> None:
    """Read a few delivered rows' pages again, and compare. Delivers nothing.

    Exits with 0 if all are the same, 3 if one changed or is gone, and else 1.
    """

    def echo_row(row: RowCheck) -> None:
        if not as_json:
            echo_lines(_lines(row))

    spec = specs.load_crawled(workspace, name)
    result = verify(workspace, spec, sample, keys, echo_row)
    if as_json:
        echo_json(result)
    else:
        echo_lines([*(f"note: {note}" for note in result.notes), _total(result)])
    if not result.ok:
        differs = any(row.status in ("changed", "gone") for row in result.rows)
        raise SystemExit(_DIFFERS if differs else 1)


def _lines(row: RowCheck) -> Iterator[str]:
    yield f"{row.key}: {row.status}  {row.url}"
    if row.note:
        yield f"  ({row.note})"
    width = max((len(field.field) for field in row.fields), default=0)
    for field in row.fields:
        yield f"  {field.field:{width}}  {field.status:9}  {_values(field)}"


def _values(field: FieldCheck) -> str:
    changed = field.status == "changed"
    values = " -> ".join(contrasted(field.old, field.new)) if changed else shown(field.old)
    return values + (f"  (invalid: {field.error})" if field.error else "")


def _total(result: Verification) -> str:
    counts = Counter(row.status for row in result.rows)
    parts = ", ".join(f"{counts[s]:,} {s}" for s in get_args(Status) if counts[s])
    return (
        f"{len(result.rows):,} of {count(result.table_rows, 'row')}, "
        f"with {count(result.requests, 'request')}: {parts}"
    )
