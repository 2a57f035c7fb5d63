"""The way out of this machine: proxies and trusted certificates, as the environment sets them."""

import os
import ssl
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from ipaddress import ip_address, ip_network
from pathlib import Path
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import certifi

from pipeline.model.errors import SettingsError
from pipeline.net.addresses import is_loopback
from pipeline.spec import load_environment


class Egress:
    """With a workspace's `root`, its `.env` counts too, and paths start there."""

    def __init__(self, root: Path | None = None) -> None:
        self._root = root or Path()
        self._environment: Mapping[str, str] = load_environment(root) if root else os.environ

    def proxy_for(self, scheme: str, host: str, netloc: str) -> str | None:
        proxy = self._proxy_setting(scheme) or self._proxy_setting("all")
        if not proxy or is_loopback(host):
            return None
        exempt = self._proxy_setting("no")
        in_range = any(_is_in(host, entry.strip()) for entry in exempt.split(","))
        return None if in_range or proxy_bypass_environment(netloc, {"no": exempt}) else proxy

    def tls(self) -> ssl.SSLContext:
        written = (self._environment.get(name) for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"))
        return _trusting(*(self._root / Path(w).expanduser() if w else None for w in written))

    def _proxy_setting(self, kind: str) -> str:
        name = f"{kind}_proxy"
        return self._environment.get(name, self._environment.get(name.upper(), ""))


@cache
def _trusting(file: Path | None, folder: Path | None) -> ssl.SSLContext:
    try:
        if file or folder:
            return ssl.create_default_context(cafile=file, capath=folder)
    except OSError as error:
        raise SettingsError(f"SSL_CERT_FILE or SSL_CERT_DIR cannot be read: {error}") from None
    context = ssl.create_default_context()  # the system's, of which a small container has none
    context.load_verify_locations(certifi.where())
    return context


def _is_in(host: str, network: str) -> bool:
    with suppress(ValueError):
        return ip_address(host) in ip_network(network, strict=False)
    return False
