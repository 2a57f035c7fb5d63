"""The pages that only read."""

from http import HTTPStatus

from flask import Blueprint, Response, request
from msgspec.structs import replace
from werkzeug.utils import secure_filename

from pipeline.commands import status
from pipeline.commands.approve import MAX_REASON_CHARACTERS
from pipeline.model.errors import StoreError
from pipeline.report.live_views import RowsView
from pipeline.stages.report import run_page
from pipeline.stages.report.standing import load, standing_of
from pipeline.stages.run.errors import EXPECTED, explain
from pipeline.store.db import runs
from pipeline.store.rows import browsing
from pipeline.web import history_page, repair, rows_page, spec_page
from pipeline.web.context import page, page_number, streamed, workspace

blueprint = Blueprint("pages", __name__)


@blueprint.get("/")
def overview() -> str:
    found = status.report(workspace())
    trends = {spec.name: spec_page.trends(workspace(), spec.name) for spec in found.specs}
    retired = spec_page.retired(workspace())
    held = {spec.name: spec_page.held(workspace(), spec.name) for spec in found.specs}
    return page("overview.html", status=found, trends=trends, retired=retired, held=held)


@blueprint.get("/healthz")
def health() -> tuple[dict[str, str], int]:
    try:
        db = workspace().db
        if not db.path.is_file():  # opening it would make an empty one, and call that healthy
            raise StoreError(f"{workspace().shown(db.path)} is missing")
        browsing.check(db)
    except EXPECTED as error:
        return {"status": "failing", "error": explain(error)}, HTTPStatus.SERVICE_UNAVAILABLE
    return {"status": "ok"}, HTTPStatus.OK


@blueprint.get("/runs/<int:run_id>")
def one_run(run_id: int) -> str:
    opened = workspace()
    with opened.db.read():
        run = runs.get(opened.db, run_id)
        standing = standing_of(opened, load(opened, run.spec), run)
        view = run_page.gather(opened, run, standing)
    seen = None if run.rows_extracted else next(history_page.pages_of(opened, run), None)
    offer = repair.offer(view, asked="repair" in request.args)
    return page("run.html", view=view, reason_limit=MAX_REASON_CHARACTERS, seen=seen, offer=offer)


@blueprint.get("/specs/<name>")
def one_spec(name: str) -> str:
    return page("runs.html", view=spec_page.runs_of(workspace(), name, page_number()))


@blueprint.get("/specs/<name>/history")
def history(name: str) -> str:
    view = history_page.history(workspace(), name, request.args.get("key", ""))
    return page("history.html", view=view)


@blueprint.get("/specs/<name>/rows")
@blueprint.get("/runs/<int:run_id>/rows")
def rows(name: str = "", run_id: int | None = None) -> str:
    query = request.args.get("q", "").strip()
    with workspace().db.read():
        table = _table(name, run_id)
        found = rows_page.page(workspace(), table, rows_page.words_of(query), page_number())
    limit = rows_page.MAX_QUERY_CHARACTERS
    return page("rows.html", table=table, rows=found, query=query, query_limit=limit)


@blueprint.get("/specs/<name>/rows.csv")
@blueprint.get("/runs/<int:run_id>/rows.csv")
def download(name: str = "", run_id: int | None = None) -> Response:
    table = _table(name, run_id)
    words = rows_page.words_of(request.args.get("q", ""))
    body = streamed(lambda own: rows_page.as_csv(own, table, words))
    file = secure_filename(f"{table.spec}-run-{run_id}.csv" if table.run else f"{table.spec}.csv")
    attachment = {"Content-Disposition": f'attachment; filename="{file}"'}
    return Response(body, mimetype="text/csv", headers=attachment)


def _table(name: str, run_id: int | None) -> RowsView:
    if run_id is None:
        table = rows_page.of_spec(workspace(), name)
    else:
        table = rows_page.of_run(workspace(), runs.get(workspace().db, run_id))
    return replace(table, only_marked=request.args.get("only") == table.mark)
