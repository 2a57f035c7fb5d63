"""The picker's page, and the calls that its scripts make."""

import shlex
import sys
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import TypeVar

import msgspec
from flask import Blueprint, Response, abort, current_app, request, send_from_directory

from pipeline.commands.picker import saving, steps
from pipeline.commands.picker.pages import Pages, address, body_of, readable
from pipeline.commands.picker.rows import OutsideRowsError
from pipeline.commands.picker.state import Sample, State
from pipeline.commands.picker.table import shown
from pipeline.learn.search.scopes import ParsedPage
from pipeline.model.errors import SpecError, WinnowError
from pipeline.model.record import Record, from_json, to_json
from pipeline.report import paths
from pipeline.report.render import content_policy
from pipeline.spec import is_example_agent, spec_names
from pipeline.stages.run import specs
from pipeline.web import access, running, spec_page
from pipeline.web.context import page, root, workspace

T = TypeVar("T")

PAGES = "WINNOW_PAGES"

_POLICY = (
    content_policy().replace("style-src", "style-src 'self'")
    + "; script-src 'self'; connect-src 'self'; frame-ancestors 'none'"
)
# The frame has our origin, so that our script can fill it. No script runs in it, and it can load
# nothing, not even from us: its style sheets and images are handed to it.
_FRAME = {
    "Content-Security-Policy": (
        "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
        "font-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
    ),
    "X-Frame-Options": "SAMEORIGIN",
}

blueprint = Blueprint("picker", __name__)
blueprint.before_request(access.require)


class Opening(Record, frozen=True):
    url: str = ""
    render: bool = False
    contact: str = ""
    name: str | None = None  # of a spec, in place of the rest
    column: str | None = None  # of that spec, which is to be mended


class Call(Record, frozen=True):
    state: State
    step: steps.Step = steps.Step()
    url: str = ""
    form: saving.Form | None = None
    contact: str = ""


class Rewriting(Record, frozen=True):
    name: str
    text: str
    version: str


class ResourceRequest(Record, frozen=True):
    url: str
    source: str
    image: bool = False


@blueprint.get("/new")
@blueprint.get("/specs/<name>/edit")
def picker(name: str | None = None) -> Response:
    if name:
        spec_page.require(workspace(), name)
    lacks_contact = is_example_agent(workspace().settings.user_agent)
    taken = spec_names(root())
    cron = shlex.join([sys.executable, "-m", "doit", "-f", str(root() / "dodo.py")])
    body = page("picker.html", name=name, lacks_contact=lacks_contact, taken=taken, cron=cron)
    return Response(body, headers={"Content-Security-Policy": _POLICY})


@blueprint.get("/picker/frame")
def frame() -> Response:
    return Response("<!doctype html>", headers=_FRAME)


@blueprint.get("/picker/static/<name>")
def static(name: str) -> Response:
    kind = "text/css" if name.endswith(".css") else "text/javascript"
    return send_from_directory(Path(__file__).with_name("static"), name, mimetype=kind)


@blueprint.post("/picker/open.json")
def open_page() -> Response:
    asked = _body(Opening)
    if asked.name:
        return _open_spec(asked.name, asked.column)
    if asked.contact:
        saving.set_contact(workspace(), asked.contact)
        workspace(reopen=True)
    url = address(workspace(), asked.url)
    text = steps.blank_text(url, render=asked.render)
    spec = _sample(State(url, {}, text)).spec
    first = readable(_pages().fetch(workspace(), spec, url, None))
    return _answer({"state": State(url, {url: first}, text), "version": ""})


def _open_spec(name: str, column: str | None) -> Response:
    """One that does not load is answered with its text, to be mended first."""
    try:
        spec = specs.load_crawled(workspace(), name)
    except SpecError as error:
        return _answer({"file": saving.spec_file(workspace(), name), "fault": str(error)})
    state = _pages().of_spec(workspace(), spec, column)
    return _answer({"state": state, "version": saving.version_of(state.text)})


@blueprint.post("/picker/rewrite.json")
def rewrite() -> Response:
    asked = _body(Rewriting)
    saving.rewrite(workspace(), asked.name, asked.text, asked.version)
    return _answer({})


@blueprint.post("/picker/view.json")
def view() -> Response:
    call = _body(Call)
    with _pages().lock:
        found = _sample(call.state).view(call.url)
    return _answer({"nodes": found.nodes, "sheets": found.sheets, "images": found.images})


@blueprint.post("/picker/propose.json")
def propose() -> Response:
    sample = _sample(_body(Call).state)
    state, spec = sample.state, sample.spec

    def fetch(url: str) -> ParsedPage | None:
        found = _pages().linked(workspace(), state, spec, url)
        return sample.parse(found, spec.extract) if found.outcome == "ok" else None

    with _pages().lock:
        # How an API is paged is found by trying. A page's link is tried later, in the background.
        is_api = sample.page(state.first).document.kind == "json"
        return _answer(shown(steps.proposed(sample, fetch if is_api else None)))


@blueprint.post("/picker/step.json")
def step() -> Response:
    call = _body(Call)
    with _pages().lock:
        return _answer(shown(steps.take(_sample(call.state), call.step)))


@blueprint.post("/picker/page.json")
def further_page() -> Response:
    call = _body(Call)
    return _answer(_pages().linked(workspace(), call.state, _sample(call.state).spec, call.url))


@blueprint.post("/picker/resource.json")
def resource() -> Response:
    asked = _body(ResourceRequest)
    return _answer(_pages().resource(workspace(), asked.url, asked.source, image=asked.image))


@blueprint.post("/picker/save.json")
def save() -> Response:
    call = _body(Call)
    if call.form is None:
        abort(HTTPStatus.BAD_REQUEST, "There is no form in this request.")
    if call.contact:
        saving.set_contact(workspace(), call.contact)
    with _pages().lock:
        spec = saving.save(workspace(), _sample(call.state), call.form)
    running.start(spec.name)
    return _answer({"next": paths.progress(spec.name)})


@blueprint.errorhandler(WinnowError)
def _refused(error: WinnowError) -> tuple[Response, int]:
    if request.method == "GET":
        body = page("error.html", title="Not found", message=str(error), run=None)
        return Response(body), HTTPStatus.NOT_FOUND
    said = {"error": str(error), "outside": isinstance(error, OutsideRowsError)}
    return _answer(said), HTTPStatus.UNPROCESSABLE_ENTITY


def _pages() -> Pages:
    pages: Pages = current_app.config[PAGES]
    return pages


def _sample(state: State) -> Sample:
    return Sample(
        state, root(), partial(_pages().parse, workspace()), partial(body_of, workspace())
    )


def _body(kind: type[T]) -> T:
    try:
        return from_json(request.get_data(), kind)
    except msgspec.DecodeError as error:
        abort(HTTPStatus.BAD_REQUEST, f"This request is malformed: {error}")


def _answer(value: object) -> Response:
    return Response(to_json(value), mimetype="application/json")
