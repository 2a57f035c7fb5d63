"""What the fork server imports once, so that the processes of the tests start quickly."""

import gc
import sys
from importlib import import_module

from pipeline.report import render

for library in (
    "ada_url",
    "apprise",
    "asyncio",
    "click",
    "doit.__main__",
    "dotenv",
    "httpcore",
    "httpx",
    "jinja2",
    "jmespath",
    "jsonschema",
    "jsonschema_rs",
    "lxml.html",
    "msgspec",
    "parsel",
    "regex",
    "sqlite3",
    "sqlite_utils",
    "yaml",
    "zstandard",
):
    import_module(library)

# Compiling the templates is nearly half of a small crawl.
_templates = render._environment(False)
for template in _templates.list_templates():
    _templates.get_template(template)

sys.dont_write_bytecode = False  # or, in a fresh clone, each process compiles the product again
gc.freeze()
