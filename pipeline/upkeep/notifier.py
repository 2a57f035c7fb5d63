"""NOTIFY_URL, through Apprise. The URL is a secret, so no message or log ever holds it."""

from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING

from pipeline.model.errors import SettingsError
from pipeline.model.record import digest_of
from pipeline.net import notify
from pipeline.store.files import disk
from pipeline.store.workspace import Workspace

if TYPE_CHECKING:
    from apprise import Apprise


def check(workspace: Workspace) -> None:
    """SettingsError if NOTIFY_URL cannot work. Apprise is slow to load, so a URL is read once."""
    url = workspace.settings.notify_url
    if url is None:
        return
    if find_spec("apprise") is None:
        raise SettingsError("NOTIFY_URL needs Apprise: pip install 'winnow[notify]'")
    checked, digest = workspace.state / "cache" / "notify.checked", digest_of(url)[:8].encode()
    with suppress(OSError):
        if checked.read_bytes() == digest:
            return
    _service(url)
    with suppress(OSError):
        disk.write(checked, digest)


def send(url: str, title: str, body: str, *, trouble: bool) -> bool:
    """Whether it arrived."""
    return notify.send(_service(url), title, body, "failure" if trouble else "success")


def _service(url: str) -> "Apprise":
    if service := notify.service(url):
        return service
    raise SettingsError(f"NOTIFY_URL {notify.UNUSABLE}")
