"""`winnow learn` and `winnow repair`."""

import shlex
from collections.abc import Callable, Iterator

import click

from pipeline.cli.context import echo_lines, pass_workspace, spec_argument
from pipeline.cli.preview import check_base, echo_rows
from pipeline.commands import learn as learning
from pipeline.commands import repair as repairing
from pipeline.learn.teach.doubts import Doubt
from pipeline.model.errors import WinnowError
from pipeline.model.wording import printable
from pipeline.store.workspace import Workspace

PREVIEW_ROWS = 10

_COLOURS = {"+": "green", "-": "red"}


def _pairs(
    ctx: click.Context, param: click.Parameter, given: tuple[str, ...]
) -> list[tuple[str, str]]:
    parts = [example.partition("=") for example in given]
    for example, (name, equals, _) in zip(given, parts, strict=True):
        if not (name.strip() and equals) or any("\ud800" <= c <= "\udfff" for c in example):
            raise click.BadParameter(f'write FIELD=VALUE, not "{printable(example, 60)}"')
    return [(name.strip(), value) for name, _, value in parts]


def _example_option(help: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    names = "-e", "--example", "examples"
    return click.option(*names, metavar="FIELD=VALUE", multiple=True, callback=_pairs, help=help)


def _lines(doubt: Doubt) -> Iterator[str]:
    yield f"- {doubt.message}"
    pairs = ((name, "VALUE" if text is None else text) for name, text in doubt.example.items())
    if flags := " ".join(f"-e {shlex.quote(f'{name}={text}')}" for name, text in pairs):
        yield f"  To settle it, add: {flags}"


@click.command()
@click.argument("name")
@click.argument("targets", metavar="URL or FILE...", nargs=-1, required=True)
@_example_option(
    "A value of one row, as the page shows it. A field given again starts a second row."
)
@click.option("--url", "base", help="The address that a FILE was saved from.")
@pass_workspace
def learn(
    workspace: Workspace,
    name: str,
    targets: tuple[str, ...],
    examples: list[tuple[str, str]],
    base: str | None,
) -> None:
    """Write specs/NAME.yaml from example values, and preview its rows.

    With no example, it proposes the page's main list. It never overwrites a spec.
    """
    check_base(base, targets)
    learned = learning.learn(workspace, name, targets, examples, base)
    spec = learned.spec
    echo_lines(line for line in spec.text.splitlines() if not line.startswith("#"))
    click.echo()
    echo_rows(spec, learned.rows, PREVIEW_ROWS)
    if spec.extract.rows and not (spec.fetch.next or spec.fetch.paging):
        click.echo("No further pages were found, so the spec reads only those that you gave.")
    if doubts := learned.draft.doubts:
        click.echo("\nCheck before you trust it:")
        echo_lines(line for doubt in doubts for line in _lines(doubt))
        click.echo(f"To learn it again, delete {spec.file} first.\n")
    click.echo(f"Wrote {spec.file}. Fill in its `permission`, then: doit run spec:{spec.name}")


@click.command()
@spec_argument
@click.option("--apply", is_flag=True, help="Edit the spec, keeping its comments and layout.")
@_example_option("A value of one row, for a field that the accepted values cannot mend.")
@pass_workspace
def repair(workspace: Workspace, name: str, apply: bool, examples: list[tuple[str, str]]) -> None:
    """Propose new selectors after a redesign, with the evidence for them.

    Looks for the accepted values in the pages of the quarantined run. Makes no request.
    """
    report = repairing.repair(workspace, name, apply=apply, examples=examples)
    for line in report.diff:
        click.secho(printable(line), fg=_COLOURS.get(line[:1]))
    echo_lines(["", *report.evidence] if report.diff else report.evidence)
    if report.spec is None:
        said = (
            "that is only a part of a repair, so nothing was changed:"
            if report.diff
            else "no repair is proposed:"
        )
        lines = [said, *report.refusals]
        if report.missing:
            fields = [field for field in report.missing if field != "rows"] or ["FIELD"]
            flags = " ".join(f"-e {shlex.quote(f'{field}=VALUE')}" for field in fields)
            lines.append(f"To show it what one row holds now: winnow repair {name} {flags}")
            lines.append("If the site no longer has a field, take it out of the spec and its key.")
        raise WinnowError("\n".join(map(printable, lines)))
    if apply:
        click.echo(
            f"\nEdited {report.spec.file}. To pass it through the gate: doit run spec:{name}"
        )
    else:
        click.echo(f"\nNothing was changed. To make this edit: winnow repair {name} --apply")
