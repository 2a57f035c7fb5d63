"""The token that the routes which fetch addresses or write specs ask for.

`winnow serve` prints it in a link. Any page that is opened with it trades it for a cookie.
"""

import hmac
from http import HTTPStatus
from urllib.parse import quote, urlencode

from flask import abort, current_app, redirect, request
from werkzeug import Response

TOKEN = "WINNOW_TOKEN"


def accept() -> Response | None:
    """It leaves the address at once, so that it is not bookmarked or shown on a shared screen."""
    if request.method != "GET" or not _is_right(request.args.get("token")):
        return None
    query = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "token"])
    path = quote("/" + request.path.lstrip("/"))
    response = redirect(f"{path}?{query}" if query else path, HTTPStatus.SEE_OTHER)
    response.set_cookie(_cookie(), current_app.config[TOKEN], httponly=True, samesite="Strict")
    return response


def require() -> None:
    if not _is_right(request.cookies.get(_cookie())):
        abort(
            HTTPStatus.FORBIDDEN,
            "This fetches pages or writes files, so it needs the token. Open the link that "
            "`winnow serve` printed when it last started, and then try again.",
        )


def _cookie() -> str:
    """Cookies ignore ports, and two workspaces may be served at once."""
    return f"winnow-{request.host.rpartition(':')[2]}"


def _is_right(given: str | None) -> bool:
    return hmac.compare_digest((given or "").encode(), current_app.config[TOKEN].encode())
