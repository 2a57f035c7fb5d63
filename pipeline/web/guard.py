"""Keeping other sites out. Loopback alone does not: any page in the user's browser can call it."""

import re
from http import HTTPStatus

from flask import Response, abort, request

from pipeline.report.render import content_policy

# Any port, as the pages may be reached through an SSH tunnel.
_OWN_HOST = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::[0-9]{1,5})?", re.I)
_HEADERS = {
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cross-Origin-Resource-Policy": "same-origin",
    # Not no-referrer, under which a browser sends `Origin: null` with our own forms.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def admit() -> None:
    """A foreign Host is a site whose name now points here, and which could read the answer."""
    host = request.headers.get("Host", "")
    if not _OWN_HOST.fullmatch(host):
        abort(HTTPStatus.FORBIDDEN, "These pages answer only to 127.0.0.1 and localhost.")
    if request.method not in ("GET", "HEAD") and not _comes_from(f"http://{host.lower()}"):
        abort(HTTPStatus.FORBIDDEN, "This request came from another site, so nothing was done.")


def protect(response: Response) -> Response:
    policy = f"{content_policy()}; frame-ancestors 'none'"
    for name, value in {"Content-Security-Policy": policy, **_HEADERS}.items():
        response.headers.setdefault(name, value)
    return response


def _comes_from(origin: str) -> bool:
    """Browsers say where a form was. A request that says nothing is a program on this machine."""
    headers = request.headers
    return (
        headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
        and headers.get("Origin", origin) == origin
        and f"{headers.get('Referer', origin)}/".startswith(f"{origin}/")
    )
