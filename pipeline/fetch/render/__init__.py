"""Pages that need scripts: a browser runs them, and the policy makes every request for it."""

import shutil
from collections.abc import Sequence
from importlib.util import find_spec

from pipeline.fetch.fetcher import Fetcher
from pipeline.fetch.policy import Policy
from pipeline.model.errors import SettingsError
from pipeline.model.spec import Spec
from pipeline.store.crawl import fetches
from pipeline.store.workspace import Workspace

_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_ADVICE = (
    "Install it (Debian: apt install chromium; macOS: brew install --cask google-chrome), "
    "or set CHROMIUM_PATH in .env to its program"
)


def fetcher_for(
    policy: Policy, spec: Spec | None, run_id: int | None, resume: Sequence[int] = ()
) -> Fetcher:
    """`resume` names the runs whose stored pages count as this one's own."""
    if spec is None or spec.fetch.render is None:
        return Fetcher(policy, fetches.settled_in(policy.workspace.db, resume))
    program = find_chromium(policy.workspace)  # first, since it also looks for Playwright
    from pipeline.fetch.render.renderer import Renderer

    return Renderer(policy, program, spec.name, spec.fetch.render, run_id, resume)


def find_chromium(workspace: Workspace) -> str:
    if find_spec("playwright") is None:
        raise SettingsError("fetch.render needs Playwright: pip install 'winnow[render]'")
    if named := workspace.settings.chromium_path:
        program = shutil.which(workspace.path(named)) or shutil.which(named)
        problem = f"CHROMIUM_PATH is {named}, which is no program"
    else:
        program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
        problem = "there is none on PATH"
    if program is None:
        raise SettingsError(f"fetch.render needs Chromium, and {problem}. {_ADVICE}")
    return program
