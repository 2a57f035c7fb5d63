"""Whether a host's name leads to the public internet, and keeping it that way."""

import ipaddress
import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import lru_cache

from pipeline.net.errors import NetworkError, fault_of

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


@lru_cache(maxsize=256)
def is_loopback(name: str) -> bool:
    """Judged from the name alone, since even a lookup would leave this machine."""
    address = _literal(name)
    if address is not None:
        return address.is_loopback
    return f".{name.rstrip('.')}".endswith(".localhost")


def look_up(name: str) -> list[str]:
    found = socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


class Resolver:
    """A name keeps the standing that it first had, so DNS cannot turn it inward after a check."""

    def __init__(self, look_up: Callable[[str], list[str]] = look_up) -> None:
        self._look_up = look_up
        self._public: dict[str, bool] = {}

    def is_public(self, name: str, timeout: float) -> bool:
        """A name that cannot be looked up is public from then on: a proxy may still know it."""
        if name not in self._public:
            try:
                self.addresses(name, timeout)
            except NetworkError:
                self._public[name] = not is_loopback(name)
        return self._public[name]

    def addresses(self, name: str, timeout: float) -> list[str]:
        """Where a connection to this name may go."""
        found = [name] if _literal(name) is not None else self._ask(name, timeout)
        if is_loopback(name):
            found = [address for address in found if is_loopback(address)]
        public = [address for address in found if _is_public(address)]
        if self._public.setdefault(name, bool(public)):
            found = public
        if not found:
            raise NetworkError(f"{name} now leads to an address of another kind", "unusable")
        return found

    def _ask(self, name: str, timeout: float) -> list[str]:
        # The system's resolver takes no timeout, and an executor's thread would delay the exit.
        answer: Future[list[str]] = Future()

        def ask() -> None:
            try:
                answer.set_result(self._look_up(name))
            except Exception as error:
                answer.set_exception(error)

        threading.Thread(target=ask, daemon=True).start()
        try:
            return answer.result(timeout)
        except (OSError, UnicodeError) as error:
            raise NetworkError(f"the name {name} could not be looked up", fault_of(error)) from None


def _literal(name: str) -> Address | None:
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return None
    if isinstance(address, ipaddress.IPv4Address):
        return address
    if address in _NAT64:
        return ipaddress.IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _is_public(text: str) -> bool:
    address = _literal(text)
    return address is not None and address.is_global and not address.is_multicast
