"""The WSGI application, and the page that each error gets."""

from http import HTTPStatus
from pathlib import Path

from flask import Flask
from werkzeug.exceptions import HTTPException

from pipeline.model import errors
from pipeline.stages.run.errors import EXPECTED, explain
from pipeline.web import actions, context, guard, pages, stored
from pipeline.web.rows_page import QueryError

_ERRORS: dict[type[Exception], tuple[HTTPStatus, str]] = {
    errors.NotFoundError: (HTTPStatus.NOT_FOUND, "Not found"),
    errors.SnapshotError: (HTTPStatus.GONE, "This page is no longer stored"),
    QueryError: (HTTPStatus.BAD_REQUEST, "This search is too long"),
}


def create_app(root: Path) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config[context.ROOT] = root
    app.before_request(guard.admit)
    app.after_request(guard.protect)
    app.teardown_request(context.close_workspace)
    for module in (pages, stored, actions):
        app.register_blueprint(module.blueprint)
    for kind in EXPECTED:
        app.register_error_handler(kind, _explained)
    app.register_error_handler(HTTPException, _refused)
    return app


def _explained(error: Exception) -> tuple[str, int]:
    unusable = (HTTPStatus.SERVICE_UNAVAILABLE, "The workspace cannot be read")
    status, title = _ERRORS.get(type(error), unusable)
    return context.page("error.html", title=title, message=explain(error), run=None), status


def _refused(error: HTTPException) -> tuple[str, int, list[tuple[str, str]]]:
    title = error.name.capitalize()
    body = context.page("error.html", title=title, message=error.description, run=None)
    return body, error.code or HTTPStatus.INTERNAL_SERVER_ERROR, error.get_headers()
