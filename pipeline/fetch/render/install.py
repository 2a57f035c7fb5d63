"""Finding the browser, or saying how to get one."""

import shutil
from importlib.util import find_spec

from pipeline.model.errors import SettingsError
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
