"""The same documents built with different Sphinx and MkDocs themes. Needs the `bench` extra."""

import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from tests.benchmarks.learn import shops
from tests.benchmarks.repair.pairs import Pair

# A theme's link to the next page, and the element that holds a page's text.
SPHINX = {
    "alabaster": ("link[rel=next]", "div.body"),
    "classic": ("div.related a[accesskey=N]", "div.body"),
    "sphinx_rtd_theme": ("a.btn[rel=next]", ".rst-content"),
    "furo": ("a.next-page", "#furo-main-content"),
    "haiku": ("link[rel=next]", "div.content"),
}
MKDOCS = {
    "mkdocs": ("a.nav-link[rel=next]", ".col-md-9"),
    "readthedocs": ("a.btn[title].float-right", ".rst-content .section"),
    "material": ("link[rel=next]", "article.md-typeset"),
}
TUNING = [
    ("alabaster", "furo"),
    ("sphinx_rtd_theme", "alabaster"),
    ("furo", "classic"),
    ("mkdocs", "material"),
    ("material", "readthedocs"),
]
HELD_OUT = [
    ("classic", "sphinx_rtd_theme"),
    ("furo", "haiku"),
    ("readthedocs", "mkdocs"),
    ("material", "mkdocs"),
    ("alabaster", "material"),
]

_SPEC = """\
fetch:
  start: "@/index.html"
  next: "{next}"
extract:
  fields:
    title: {{css: "{body} h1", re: '^[\\w ,.-]*\\w'}}
    summary: "{body} p"
    code: "{body} p code"
    price: {{css: "{body} strong", as: money}}
"""
_ITEMS = [item for item in shops.items(18) if item.price and "'" not in item.name]
_ROWS = [
    {
        "title": item.name,
        "summary": f"Made by {item.brand}, with {item.stock} in store.",
        "code": item.sku,
        "price": item.price,
    }
    for item in _ITEMS
]


def pairs(changes):
    if not (shutil.which("sphinx-build") and shutil.which("mkdocs")):
        print("No themes: sphinx-build and mkdocs are not on the PATH.")
        return
    for old, new in changes:
        following, body = (SPHINX | MKDOCS)[old]
        spec = _SPEC.format(next=following, body=body)
        yield Pair(f"theme {old} to {new}", spec, _built(old), _built(new), _ROWS)


@cache
def _built(theme):
    names = ["index", *(f"page{number:02}" for number in range(1, len(_ROWS)))]
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "docs")
        source.mkdir()
        command = (_for_sphinx if theme in SPHINX else _for_mkdocs)(source, names, theme)
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return {
            f"/{name}.html": Path(folder, "site", f"{name}.html").read_bytes() for name in names
        }


def _text(row, underline, tick):
    return (
        f"{row['title']}\n{'=' * 60}\n\n{row['summary']}\n\nOrdering\n{underline * 8}\n\n"
        f"Ask for {tick}{row['code']}{tick}, which costs **£{row['price']}**.\n"
    )


def _for_sphinx(source, names, theme):
    contents = "\n.. toctree::\n   :hidden:\n\n" + "".join(f"   {name}\n" for name in names[1:])
    for name, row in zip(names, _ROWS, strict=True):
        (source / f"{name}.rst").write_text(
            _text(row, "-", "``") + contents * (name == "index"), "utf-8"
        )
    (source / "conf.py").write_text(f"project = 'Kitchen'\nhtml_theme = '{theme}'\n")
    return ["sphinx-build", "-q", "docs", "site"]


def _for_mkdocs(source, names, theme):
    for name, row in zip(names, _ROWS, strict=True):
        (source / f"{name}.md").write_text(_text(row, "-", "`"), "utf-8")
    settings = f"site_name: Kitchen\nuse_directory_urls: false\ntheme: {theme}\n"
    (source.parent / "mkdocs.yml").write_text(settings)
    return ["mkdocs", "build", "-q"]
