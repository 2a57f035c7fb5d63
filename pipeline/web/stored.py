"""A stored page: our page around it, and the site's own content inside the sandbox."""

from flask import Blueprint, Response, request

from pipeline.report import inert
from pipeline.report.live_views import StoredView
from pipeline.store.db import runs
from pipeline.web import history_page
from pipeline.web.context import page, workspace

blueprint = Blueprint("stored", __name__, url_prefix="/runs/<int:run_id>/page")

_SANDBOXED = {"Content-Security-Policy": inert.POLICY, "X-Frame-Options": "SAMEORIGIN"}


@blueprint.get("")
def frame(run_id: int) -> str:
    return page("stored.html", view=_stored(run_id))


@blueprint.get("/content")
def content(run_id: int) -> Response:
    view = _stored(run_id)
    if inert.is_html(view.content_type, view.text):
        return Response(inert.defused(view.text), mimetype="text/html", headers=_SANDBOXED)
    return _as_text(view)


@blueprint.get("/source")
def source(run_id: int) -> Response:
    return _as_text(_stored(run_id))


def _as_text(view: StoredView) -> Response:
    return Response(view.text, mimetype="text/plain", headers=_SANDBOXED)


def _stored(run_id: int) -> StoredView:
    run = runs.get(workspace().db, run_id)
    return history_page.stored_page(workspace(), run, request.args.get("url", ""))
