"""Pages that scripts build, for the tests of `fetch.render`."""

import json
import shutil
from importlib.util import find_spec

import pytest

from tests.support.site import Reply

needs_browser = pytest.mark.skipif(
    not (shutil.which("chromium") and find_spec("playwright")),
    reason="needs chromium on PATH and the extra `render`",
)

HELPERS = """
const show = (names) => names.forEach((name) => {
  document.querySelector("ul").appendChild(document.createElement("li")).textContent = name;
});
const load = (...request) => fetch(...request).then((answer) => answer.json()).then(show);
"""


def page(script, body=""):
    return f"<!doctype html><ul></ul>{body}<script>{HELPERS}{script}</script>"


def data(value, **options):
    return Reply(json.dumps(value), type="application/json", **options)


def javascript(source, **options):
    return Reply(source, type="text/javascript", **options)
