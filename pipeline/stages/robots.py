"""The robots stage: what robots.txt says about the pages that a crawl starts from."""

from pipeline.model.record import to_document
from pipeline.model.spec import Spec
from pipeline.stages.run.seeds import seeds_of
from pipeline.store.workspace import Workspace


def robots(workspace: Workspace, spec: Spec) -> None:
    from pipeline.fetch.preflight import check_robots

    answers = check_robots(workspace, spec, seeds_of(workspace, spec))
    workspace.artifacts(spec.name).write("robots.json", to_document(answers))
