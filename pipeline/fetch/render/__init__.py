"""Pages that need scripts: a browser runs them, and the policy makes every request for it."""

from collections.abc import Sequence

from pipeline.fetch.fetcher import Fetcher
from pipeline.fetch.policy import Policy
from pipeline.model.spec import Spec
from pipeline.store.crawl import fetches


def fetcher_for(
    policy: Policy, spec: Spec | None, run_id: int | None, resume: Sequence[int] = ()
) -> Fetcher:
    """`resume` names the runs whose stored pages count as this one's own."""
    if spec is None or spec.fetch.render is None:
        return Fetcher(policy, fetches.settled_in(policy.workspace.db, resume))
    from pipeline.fetch.render.install import find_chromium

    program = find_chromium(policy.workspace)  # first, since it also looks for Playwright
    from pipeline.fetch.render.renderer import Renderer

    return Renderer(policy, program, spec.name, spec.fetch.render, run_id, resume)
