"""The `serve` command."""

import errno
import logging
import signal
import socket
from pathlib import Path

import click

from pipeline.commands.setup import find_root
from pipeline.model.errors import WinnowError
from pipeline.stages.run.errors import EXPECTED, explain
from pipeline.store.rows import browsing
from pipeline.store.workspace import Workspace

HOST = "127.0.0.1"
DEFAULT_PORT = 8765
MAX_BODY_BYTES = 64_000
_THREADS = 8


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=DEFAULT_PORT,
    show_default=True,
    help="The port on 127.0.0.1. With 0, any free one.",
)
@click.pass_context
def serve(context: click.Context, port: int) -> None:
    """Make specs by clicking, and see their runs, in a browser on this machine."""
    from waitress.server import create_server

    from pipeline.web.access import TOKEN
    from pipeline.web.app import create_app

    root = find_root(context.find_root().params.get("workspace"))
    _open_once(root)
    app = create_app(root)
    with _listen(port) as listener:
        server = create_server(
            app,
            sockets=[listener],
            threads=_THREADS,
            max_request_body_size=MAX_BODY_BYTES,
            ident="winnow",
        )
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        address = f"http://{HOST}:{listener.getsockname()[1]}/"
        click.echo(f"Serving {root} at {address}")
        click.echo(f"To make, mend or run a spec, open {address}new?token={app.config[TOKEN]}")
        click.echo("Press Ctrl+C to stop.")
        server.run()


def _open_once(root: Path) -> None:
    """Bad settings stop the command. A bad database does not, as `/healthz` is there to tell."""
    with Workspace.open(root) as workspace:
        try:
            browsing.check(workspace.db)
        except EXPECTED as error:
            click.echo(f"Warning: {explain(error)}", err=True)


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        why = "it is already in use" if error.errno == errno.EADDRINUSE else explain(error)
        raise WinnowError(
            f"cannot listen on port {port}: {why}. Choose another with --port"
        ) from None
