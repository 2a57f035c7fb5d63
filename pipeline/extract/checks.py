"""What in a spec does not compile, found before any page is asked for."""

from collections.abc import Iterator

from pipeline.model.errors import SpecError
from pipeline.model.spec import Problem, Source, Spec
from pipeline.parse.encoding import known_encoding
from pipeline.parse.selectors.sources import compile_source
from pipeline.parse.values import field_problems


def find_problems(spec: Spec) -> list[Problem]:
    found = []
    for path, source in _sources(spec):
        try:
            if source:
                compile_source(source)
        except SpecError as error:
            found.append(Problem(path, str(error)))
    extract = spec.extract
    own = extract.fields + extract.computed
    for section, fields in (("fields", own), ("detail.fields", extract.detail)):
        for field in fields:
            found += (Problem(f"extract.{section}.{field.name}", m) for m in field_problems(field))
            if field.type == "media" and not spec.fetch.media:
                message = "`as: media` needs fetch.media, with a selector for the same links"
                found.append(Problem(f"extract.{section}.{field.name}", message))
    if extract.encoding and not known_encoding(extract.encoding):
        message = "there is no such encoding; write one such as windows-1250 or shift_jis"
        found.append(Problem("extract.encoding", message))
    elif extract.encoding and spec.fetch.render:
        message = "under fetch.render the browser reads the encoding; remove one of the two"
        found.append(Problem("extract.encoding", message))
    if extract.auto and (extract.rows or extract.detail):
        message = "auto finds its own rows on the last level's pages; remove rows and detail"
        found.append(Problem("extract.auto", message))
    if extract.schema:
        from pipeline.extract.schema import RowSchema

        try:
            RowSchema(extract.schema)
        except SpecError as error:
            found.append(Problem("extract.schema", str(error)))
    return found


def _sources(spec: Spec) -> Iterator[tuple[str, Source | None]]:
    fetch, extract = spec.fetch, spec.extract
    yield "fetch.next", fetch.next
    if fetch.paging:
        yield "fetch.paging.items", fetch.paging.items
        yield "fetch.paging.cursor", fetch.paging.cursor
    yield from (("fetch.follow", source) for source in fetch.follow)
    yield from (("fetch.media", source) for source in fetch.media)
    yield "extract.rows", extract.rows
    yield "extract.total", extract.total.source if extract.total else None
    yield "extract.exclude", Source(css=extract.exclude)
    for section, fields in (("fields", extract.fields), ("detail.fields", extract.detail)):
        for field in fields:
            yield f"extract.{section}.{field.name}", field.source
            yield f"extract.{section}.{field.name}.exclude", Source(css=field.exclude)
