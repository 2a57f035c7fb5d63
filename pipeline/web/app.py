"""The WSGI application, and the page that each error gets."""

import secrets
from http import HTTPStatus
from pathlib import Path

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from pipeline.commands.picker.pages import Pages
from pipeline.model import errors
from pipeline.stages.run.errors import EXPECTED, explain
from pipeline.web import (
    access,
    actions,
    context,
    guard,
    json_pages,
    pages,
    picker,
    products,
    repair,
    running,
    stored,
)
from pipeline.web.rows_page import QueryError

_ERRORS: dict[type[Exception], tuple[HTTPStatus, str]] = {
    errors.NotFoundError: (HTTPStatus.NOT_FOUND, "Not found"),
    errors.SnapshotError: (HTTPStatus.GONE, "This page is no longer stored"),
    QueryError: (HTTPStatus.BAD_REQUEST, "This search is too long"),
}


def create_app(root: Path) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config[context.ROOT] = root
    app.config[access.TOKEN] = secrets.token_urlsafe()
    app.config[picker.PAGES] = Pages()
    app.config[running.STARTED] = {}
    app.config[actions.REPLAYS] = {}
    app.before_request(guard.admit)
    app.before_request(access.accept)
    app.after_request(guard.protect)
    app.teardown_request(context.close_workspace)
    for module in (pages, json_pages, products, stored, actions, picker, running, repair):
        app.register_blueprint(module.blueprint)
    for kind in EXPECTED:
        app.register_error_handler(kind, _explained)
    app.register_error_handler(HTTPException, _refused)
    return app


def _explained(error: Exception) -> tuple[Response, int]:
    unusable = (HTTPStatus.SERVICE_UNAVAILABLE, "The workspace cannot be read")
    status, title = _ERRORS.get(type(error), unusable)
    return _error_page(title, explain(error)), status


def _refused(error: HTTPException) -> tuple[Response, int, list[tuple[str, str]]]:
    body = _error_page(error.name.capitalize(), error.description)
    headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
    return body, error.code or HTTPStatus.INTERNAL_SERVER_ERROR, headers


def _error_page(title: str, message: str | None) -> Response:
    if request.path.endswith(".json"):
        return json_pages.answer({"error": message})
    return Response(context.page("error.html", title=title, message=message, run=None))
