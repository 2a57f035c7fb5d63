"""What the fork server imports once, so that the processes of the tests start quickly."""

import gc
import sys
from functools import cache
from importlib import import_module
from pkgutil import walk_packages

import doit.plugin

import pipeline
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
    "pytest",
    "rapidfuzz",
    "regex",
    "scipy.special",
    "sparse_dot_topn",
    "sqlite3",
    "sqlite_utils",
    "yaml",
    "zstandard",
):
    import_module(library)

# Importing the product is half of a small run. Left out is what tests run without its library.
_ON_DEMAND = ("__main__", ".compar", ".render.", ".sinks.", ".api", ".web", ".warc")
for module in walk_packages(pipeline.__path__, "pipeline."):
    if not any(part in module.name for part in _ON_DEMAND):
        import_module(module.name)

# doit reads every installed package's metadata three times, which is a fifth of a small crawl.
doit.plugin.entry_points = cache(doit.plugin.entry_points)
for group in ("BACKEND", "COMMAND", "LOADER", "REPORTER"):
    doit.plugin.entry_points(group=f"doit.{group}")

# Compiling the templates is nearly half of a small crawl.
_templates = render._environment(False)
for template in _templates.list_templates():
    _templates.get_template(template)

sys.dont_write_bytecode = False  # or, in a fresh clone, each process compiles the product again
gc.freeze()
