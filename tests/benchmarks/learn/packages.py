"""Lessons and redesigns on the HTML in Debian packages. The answers are model-labelled XPath.

Each package is downloaded once, from the Debian mirror that apt is set to, into `WINNOW_PACKAGES`.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cache
from pathlib import Path
from urllib.parse import quote, urljoin

import yaml
from lxml import html

from tests.benchmarks.learn.derived import taught_by
from tests.benchmarks.learn.saved import SavedSite

CACHE = Path(os.environ.get("WINNOW_PACKAGES", Path(tempfile.gettempdir(), "winnow-packages")))
CACHE = CACHE.resolve()
MORE = "package_redesigns_more.yaml"

_BLOCKS = ("br", "p", "div", "li", "td", "th", "dt", "dd", "pre", "blockquote")
_DATES = ("%Y/%m/%d", "%b %d %Y", "%B %d %Y", "%d-%b-%Y")
_KEPT = ":/?#[]@!$&'()*+,;=%"  # in an address
_REGEX = {"re": "http://exslt.org/regular-expressions"}


def lessons():
    for name, case in cases_in("package_lessons.yaml"):
        if pages := _pages(case):
            yield lesson(name, case, pages)


def redesigns(file="package_redesigns.yaml"):
    for name, case in cases_in(file):
        if (before := _pages(case["before"])) and (after := _pages(case["after"])):
            yield redesign(name, case, before, after)


def lesson(name, case, pages):
    expected = _expected(case, pages)
    values = expected[case["example"] - 1]["values"]
    example = {field: spellings[0] for field, spellings in values.items()}
    return _site(name, case, pages=pages, expected=expected, example=example)


def redesign(name, case, before, after):
    for old, new in zip(before, after, strict=True):
        new["url_path"] = old["url_path"]
    return _site(name, case, before=before, after=after, expected=_expected(case, after))


def more_lessons():
    for site in redesigns(MORE):
        yield taught_by(replace(site, case=site.case | {"pages": site.case["after"]}))


def cases_in(file):
    return yaml.safe_load(Path(__file__).with_name(file).read_text("utf-8")).items()


def _site(name, case, **more):
    kind = "detail" if case["xpath"]["rows"] == "/html" else "list"
    types = dict.fromkeys(case["xpath"]["fields"], "text") | case.get("types", {})
    return SavedSite(name, case | more | {"kind": kind, "types": types}, CACHE)


def _pages(source):
    """Empty where the package cannot be had."""
    try:
        folder = _unpacked(*source["package"].split()) / source["folder"]
    except (OSError, subprocess.CalledProcessError) as error:
        reason = getattr(error, "stderr", None) or str(error)
        print(f"skipped {source['package']}: {reason.strip()}", file=sys.stderr)
        return []
    charset = source.get("charset", "utf-8")
    return [
        {"url_path": f"/{file}", "body": (folder / file).read_bytes(), "charset": charset}
        for file in source["files"]
    ]


def _unpacked(release, name, version):
    folder = CACHE / f"{name}_{version}"
    if not folder.exists():
        apt = _apt(release)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            _run(*apt, "download", f"{name}={version}", cwd=scratch)
            _run("dpkg-deb", "-x", next(Path(scratch).glob("*.deb")), "files", cwd=scratch)
            Path(scratch, "files").rename(folder)
    return folder


@cache
def _apt(release):
    """The apt-get command for one release, with package lists apart from the system's."""
    state = CACHE / "apt" / release
    (state / "lists" / "partial").mkdir(parents=True, exist_ok=True)
    mirrors = _run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()
    if not mirrors:
        raise OSError("apt knows no Debian mirror. On Debian, run `apt-get update`")
    (state / "sources.list").write_text(f"deb {mirrors[0]} {release} main\n", "utf-8")
    options = {
        "Etc::SourceList": state / "sources.list",
        "Etc::SourceParts": "-",
        "State::Lists": state / "lists",
        "State::status": os.devnull,
        "Cache": state,
        "Cache::pkgcache": "pkgcache.bin",
    }
    apt = ["apt-get", "-qq", *(f"-oDir::{key}={value}" for key, value in options.items())]
    _run(*apt, "update")
    return apt


def _run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


def _expected(case, pages):
    rows, types = [], case.get("types", {})
    for page in pages:
        root = html.fromstring(page["body"], parser=html.HTMLParser(encoding=page["charset"]))
        for element in root.iter(*_BLOCKS):
            element.text, element.tail = f" {element.text or ''}", f" {element.tail or ''}"
        for element in root.xpath(case["xpath"]["rows"], namespaces=_REGEX):
            values = {
                name: _spellings(element, path, types.get(name))
                for name, path in case["xpath"]["fields"].items()
            }
            if (row := {"page": page["url_path"], "values": values}) not in rows:
                rows.append(row)
    return rows


def _spellings(element, path, kind):
    text = " ".join(element.xpath(f"string({path})", namespaces=_REGEX).split())
    for form in _DATES if kind == "date" else ():
        with suppress(ValueError):
            return [text, datetime.strptime(text, form).date().isoformat()]  # noqa: DTZ007
    based = [
        quote(urljoin(base, text), _KEPT) for base in element.xpath("//base/@href") if kind == "url"
    ]
    truth = [text.lower()] * (text in ("True", "False"))
    return [text, *based, *truth] if text else []
