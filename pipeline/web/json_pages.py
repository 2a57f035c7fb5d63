"""The JSON twins of the pages that only read."""

from flask import Blueprint, Response, request

from pipeline.commands import status
from pipeline.model.record import to_document
from pipeline.stages.run import lifecycle
from pipeline.store.db import runs
from pipeline.web import rows_page
from pipeline.web.context import streamed, workspace

blueprint = Blueprint("json", __name__)


@blueprint.get("/status.json")
def overview() -> Response:
    return answer(status.report(workspace()))


@blueprint.get("/runs/<int:run_id>.json")
def one_run(run_id: int) -> Response:
    opened = workspace()
    with opened.db.read():
        return answer(lifecycle.with_evidence(opened, runs.get(opened.db, run_id)))


@blueprint.get("/specs/<name>/rows.json")
def rows(name: str) -> Response:
    table = rows_page.of_spec(workspace(), name)
    words = rows_page.words_of(request.args.get("q", ""))
    body = streamed(lambda own: rows_page.as_json(own, table, words))
    return Response(body, mimetype="application/json")


def answer(value: object) -> Response:
    return Response(to_document(value), mimetype="application/json")
