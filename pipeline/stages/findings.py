"""A finding as a terminal shows it: enough to decide whether the run is right."""

from collections.abc import Iterator

from pipeline.model.quality import Example, Finding
from pipeline.model.wording import contrasted, shown


def as_lines(finding: Finding, examples: int | None) -> Iterator[str]:
    """With so many of its example rows, or all of them."""
    yield f"- {finding.message}"
    before = "" if finding.before is None else f"before: {finding.before}; "
    yield f"  check: {finding.check}; {before}after: {finding.after}; limit: {finding.limit}"
    for example in finding.examples[:examples]:
        yield f"  {example.key or 'a row'} at {example.url}"
        yield from (f"    {line}" for line in _old_and_new(example, finding.field))


def _old_and_new(example: Example, field: str | None) -> Iterator[str]:
    sides = {
        side: data.get(field) if field else data
        for side, data in (("old", example.old), ("new", example.new))
        if data is not None
    }
    texts = contrasted(*sides.values()) if len(sides) == 2 else map(shown, sides.values())
    return (f"{side}: {text}" for side, text in zip(sides, texts, strict=True))
