"""A stored page: our page around it, and the site's own content inside the sandbox."""

import re

from flask import Blueprint, Response, request

from pipeline.report.live_views import StoredView
from pipeline.store.db import runs
from pipeline.web import history_page
from pipeline.web.context import page, workspace

blueprint = Blueprint("stored", __name__, url_prefix="/runs/<int:run_id>/page")

# No script, form, refresh or pop-up, no origin, and nothing loaded but what the page itself holds.
_POLICY = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)

_SANDBOXED = {"Content-Security-Policy": _POLICY, "X-Frame-Options": "SAMEORIGIN"}

# No policy stops `<link rel=preconnect>`, nor the connection that a browser opens for a link under
# the pointer. Names of tags and attributes have no escapes, so a pattern finds every one.
_REACHING = re.compile(r"<(?:link|meta|base|i?frame|object|embed)(?=[\s/>])", re.I | re.A)
_HREF = re.compile(r"""(?<=[\s"'/:])(?=href\s*=)""", re.I | re.A)
# Without its links a page has nothing to tab to. A parser adds these attributes to the real `body`.
_FOCUSABLE = '<body tabindex="0">'


@blueprint.get("")
def frame(run_id: int) -> str:
    return page("stored.html", view=_stored(run_id))


@blueprint.get("/content")
def content(run_id: int) -> Response:
    view = _stored(run_id)
    if _is_html(view.content_type, view.text):
        return Response(defused(view.text) + _FOCUSABLE, mimetype="text/html", headers=_SANDBOXED)
    return _as_text(view)


@blueprint.get("/source")
def source(run_id: int) -> Response:
    return _as_text(_stored(run_id))


def _as_text(view: StoredView) -> Response:
    return Response(view.text, mimetype="text/plain", headers=_SANDBOXED)


def _stored(run_id: int) -> StoredView:
    run = runs.get(workspace().db, run_id)
    return history_page.stored_page(workspace(), run, request.args.get("url", ""))


def _is_html(content_type: str | None, text: str) -> bool:
    if content_type:
        return "html" in content_type.partition(";")[0].lower()
    return text.lstrip().startswith("<") and not text.lstrip().startswith("<?xml")


def defused(html: str) -> str:
    """Tags that reach out become `basefont`, which is void, allowed in the head, and inert."""
    return _HREF.sub("data-", _REACHING.sub("<basefont", html))
