"""NOTIFY_URL, through Apprise. The URL is a secret, so no message or log ever holds it."""

import re
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING

from pipeline.model.errors import SettingsError
from pipeline.model.record import digest_of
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
    from apprise import NotifyFormat, NotifyType

    kind = NotifyType.FAILURE if trouble else NotifyType.SUCCESS
    # Declared as text, a site's words are escaped for the services that take markup.
    return bool(_service(url).notify(body, title, kind, body_format=NotifyFormat.TEXT))


def _service(url: str) -> "Apprise":
    import logging

    from apprise import Apprise

    logging.getLogger("apprise").disabled = True  # it quotes URLs
    service = Apprise()
    # Apprise knows some services by their https addresses. Any other is sent its JSON.
    if not (service.add(url) or service.add(re.sub(r"(?i)^http(s?)://", r"json\1://", url))):
        raise SettingsError(
            "NOTIFY_URL is not a URL that Apprise can use: check its scheme and its parts "
            "against `apprise --details`"
        )
    return service
