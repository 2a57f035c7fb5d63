"""Templates to HTML. A page needs no script and no other file, and its policy allows none."""

import base64
import hashlib
import re
import threading
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from pipeline.model import wording
from pipeline.model.row import as_text
from pipeline.report import charts, comparing, formats, paths, story

# Specs that finish together would each compile every template.
_one_at_a_time = threading.Lock()


def render(template: str, *, live: bool, **values: object) -> str:
    """`live` pages link to each other and offer actions. The others stand alone on disk."""
    with _one_at_a_time:
        return _environment(live).get_template(template).render(values)


@cache
def content_policy() -> str:
    digest = base64.b64encode(hashlib.sha256(_style().encode()).digest()).decode()
    return (
        f"default-src 'none'; style-src 'sha256-{digest}'; img-src data:; base-uri 'none'; "
        "form-action 'self'; frame-src 'self'"
    )


@cache
def _style() -> str:
    text = files("pipeline.report").joinpath("style.css").read_text("utf-8")
    return re.sub(r"\s*([{};])\s*|/\*.*?\*/", r"\1", text, flags=re.S).strip()


def _finalize(value: object) -> object:
    return formats.visible(value) if type(value) is str else value


class _Unindented(PackageLoader):
    """Indentation is for those who read the templates; it would be a fifth of every report."""

    def get_source(self, environment: Environment, template: str) -> tuple[str, str, None]:
        source, path, _ = super().get_source(environment, template)
        return re.sub(r"(?m)^ +", "", source), path, None


@cache
def _environment(live: bool) -> Environment:
    environment = Environment(
        loader=_Unindented("pipeline.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_finalize,
        trim_blocks=True,
        optimized=False,  # most processes render once, and this is a fifth of compiling
    )
    environment.tests["link"] = formats.is_link
    environment.filters.update(
        clip=comparing.clip,
        counted=wording.count,
        moment=formats.moment,
        number=formats.number,
        percent=formats.percent,
        prose=formats.prose,
        size=wording.size,
        span=wording.span,
        text=as_text,
    )
    environment.globals.update(
        live=live,
        style=Markup(_style()),
        policy=content_policy(),
        between=formats.between,
        charts=charts,
        compare_fields=comparing.compare_fields,
        compare_values=comparing.compare_values,
        fill_rate=comparing.fill_rate,
        paths=paths,
        row_change=comparing.row_change,
        tell=story.tell,
    )
    return environment
