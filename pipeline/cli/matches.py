"""`winnow matches`, `winnow merge` and `winnow split`."""

import shlex
from collections.abc import Sequence

import click

from pipeline.cli.context import (
    echo_json,
    echo_lines,
    echo_table,
    json_option,
    pass_workspace,
    spec_argument,
)
from pipeline.commands import matches
from pipeline.model.comparison import Decision, Ref, decisions_file, ref_text
from pipeline.model.row import as_text
from pipeline.model.wording import count
from pipeline.store.workspace import Workspace

_SHOWN = 20
_PRODUCT_COLUMNS = ("shop", "shop_key", "shop_name", "size", "converted", "cheapest", "matched_by")

reason_option = click.option("--reason", default="", help="Why, to keep beside the decision.")


@click.command()
@spec_argument
@click.option(
    "--limit",
    type=click.IntRange(1),
    help=f"Show so many. By default {_SHOWN}, and all of them with --json.",
)
@click.option("--product", metavar="ID", help="Show the product that has or had this id instead.")
@json_option
@pass_workspace
def list_matches(
    workspace: Workspace, name: str, limit: int | None, product: str | None, as_json: bool
) -> None:
    """List the pairs of offers that wait for a decision: conflicts, then the likeliest."""
    if product is not None:
        rows = matches.product(workspace, name, product)
        if as_json:
            echo_json(rows)
        else:
            echo_lines([f"{rows[0]['product_id']}  {rows[0]['product']}"])
            echo_table(_PRODUCT_COLUMNS, ([row[c] for c in _PRODUCT_COLUMNS] for row in rows))
        return
    links = matches.waiting(workspace, name)
    if as_json:
        echo_json(links[:limit])
        return
    for link in links[: limit or _SHOWN]:
        offers = (f"      {_offer(workspace, name, ref)}" for ref in (link.a, link.b))
        echo_lines([f"{link.score:.2f}  {link.why}", *offers])
    click.echo(f"{count(len(links), 'suggestion')} in all" if links else "No suggestion waits")
    if links:
        pair = shlex.join(map(ref_text, (links[0].a, links[0].b)))
        echo_lines([f"Decide with `winnow merge {name} {pair}` or `split`, or in `winnow serve`"])


@click.command()
@spec_argument
@click.argument("one", metavar="SHOP:KEY")
@click.argument("other", metavar="SHOP:KEY")
@reason_option
@pass_workspace
def merge(workspace: Workspace, name: str, one: str, other: str, reason: str) -> None:
    """Record that two offers are one product, whatever the rules say."""
    _recorded(name, matches.merge(workspace, name, one, other, reason))


@click.command()
@spec_argument
@click.argument("one", metavar="SHOP:KEY")
@click.argument("other", metavar="[SHOP:KEY]", required=False)
@reason_option
@pass_workspace
def split(workspace: Workspace, name: str, one: str, other: str | None, reason: str) -> None:
    """Record that an offer differs from the rest of its product, or from one other offer."""
    _recorded(name, matches.split(workspace, name, one, other, reason))


def _offer(workspace: Workspace, name: str, ref: Ref) -> str:
    row = matches.row_of(workspace, name, ref) or {}
    price = " ".join(as_text(row.get(column)) for column in ("price", "currency")).strip()
    return "  ".join(filter(None, (ref_text(ref), row.get("shop_name"), row.get("size"), price)))


def _recorded(name: str, made: Sequence[Decision]) -> None:
    echo_lines(f"{one.action} {ref_text(one.a)} {ref_text(one.b or one.a)}" for one in made)
    click.echo(f"Recorded in {decisions_file(name)}. `doit run spec:{name}` applies it")
