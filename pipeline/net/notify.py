"""Mail and chat, through Apprise. Its URLs are secrets, so no message or log ever holds one."""

import logging
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from apprise import Apprise

UNUSABLE = (
    "is not a URL that Apprise can use: check its scheme and its parts against `apprise --details`"
)


def service(url: str) -> "Apprise":
    """It is empty, and so false, if Apprise cannot use the URL."""
    from apprise import Apprise

    logging.getLogger("apprise").disabled = True  # it quotes URLs
    found = Apprise()
    # Apprise knows some services by their https addresses. Any other is sent its JSON.
    if not found.add(url):
        found.add(re.sub(r"(?i)^http(s?)://", r"json\1://", url))
    return found


def send(to: "Apprise", title: str, body: str, kind: str = "info") -> bool:
    """Whether it arrived."""
    from apprise import NotifyFormat, NotifyType

    # Declared as text, a site's words are escaped for the services that take markup.
    return bool(to.notify(body, title, NotifyType(kind), body_format=NotifyFormat.TEXT))
