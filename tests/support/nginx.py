"""A real nginx on loopback, serving one of Debian's documentation sites."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.support.process import wait_until

POSTGRES_DOCS = Path("/usr/share/doc/postgresql-doc-15/html")

_CONFIGURATION = """
daemon off; pid {folder}/nginx.pid; error_log {folder}/error.log;
events {{}}
http {{
    types {{ text/html html; text/plain txt; }}
    log_format short '$status $request_uri';
    access_log {folder}/access.log short;
    client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
    uwsgi_temp_path {folder}; scgi_temp_path {folder};
    keepalive_requests 1000000;
    server {{ listen 127.0.0.1:{port}; root {root}; }}
}}
"""


def require(present, what):
    """Skips a test that needs something which this machine lacks. CI must have everything."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


@contextmanager
def serving(root, folder):
    """Gives the server's host. Each request adds `status path` to `folder/access.log`."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    require(program, "nginx")
    require(root.is_dir(), root)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    configuration = folder / "nginx.conf"
    configuration.write_text(_CONFIGURATION.format(folder=folder, port=port, root=root))
    with subprocess.Popen([program, "-e", folder / "error.log", "-c", configuration]) as server:
        try:
            wait_until(lambda: _listens(port))
            yield f"127.0.0.1:{port}"
        finally:
            server.terminate()


def _listens(port):
    with socket.socket() as client, suppress(OSError):
        client.connect(("127.0.0.1", port))
        return True
    return False
