"""The SKU, GTIN, brand and picture that a page shows."""

import re
from collections.abc import Callable, Iterator
from itertools import chain
from urllib.parse import urlsplit

from pipeline.extract.auto import facts, markup, vocabulary
from pipeline.extract.auto.identifiers import addressed_id, attribute_sku
from pipeline.extract.auto.layout import Box, Reach, TextRun, common_box
from pipeline.extract.auto.scene import Scene
from pipeline.parse.markup.images import image_url
from pipeline.parse.values import Context

_LABEL_CHARS = 160  # a longer text is a description
_ENDING_CHARS = 60  # of a description, which may end with the product's number
_BRAND_CHARS = 40
_BARE_CODE_CHARS = 20  # for a code that stands alone, with no label
_SHORTEST_CODE = 3
# A code with so many characters and digits is not in the page's address by chance.
_TELLING_CHARS, _TELLING_DIGITS = 6, 4
# As `remoteness`: a code with no label must be in the product's panel, a named one just near it.
_IN_PANEL, _NEAR = 4, 7
_PAIR_RUNS = 2  # a label and its value
_FACTS_COLUMNS, _FACTS_RUNS = 20, 60  # a larger table lists other things than one product's facts
_CODE = re.compile(r"#? ?([A-Za-zΑ-я0-9][\w./+-]{1,39}(?: [A-Z0-9][A-Z0-9./-]{0,11}\b){0,3})")
_SEPARATOR = re.compile(r"(?:^|[|•·,;(/-] ?)$")
_MEASURE = re.compile(r"[\d.]+ ?(?:[cm]m|k?g|ml)")

Read = Callable[[str], str | None]


def shown_sku(scene: Scene, url: str) -> str | None:
    """The page's own number for the product. Of several, the one that its address repeats."""
    target = re.sub(r"[\W_]", "", urlsplit(url).path.rstrip("/").rpartition("/")[2]).lower()

    def addressed(code: str) -> bool:
        bare = re.sub(r"[\W_]", "", code).lower()
        return (
            len(bare) >= _TELLING_CHARS
            and sum(map(str.isdigit, bare)) >= _TELLING_DIGITS
            and bare in target
        )

    named = [
        *_labelled(scene, vocabulary.SKU_LABELS[0], _code),
        *_named(scene, markup.SKU, _bare_code),
    ]
    loose = (
        run.text
        for run in scene.own_runs
        if len(run.text) <= _BARE_CODE_CHARS and " " not in run.text and addressed(run.text)
        if scene.remoteness(run.box) < _IN_PANEL and run.text not in (scene.name or "")
    )
    return next(chain(filter(addressed, named), named, filter(_digit_code, loose)), None)


def likely_sku(scene: Scene, url: str) -> str | None:
    """A number that identifies the product, though the page does not call it a SKU."""
    vague, makers = vocabulary.SKU_LABELS[1:]
    return (
        _first(_labelled(scene, vague, _digit_code))
        or _digit_code(attribute_sku(scene) or "")
        or _first(_labelled(scene, makers, _digit_code))
        or addressed_id(scene, url)
    )


def shown_gtin(scene: Scene) -> str | None:
    def read(text: str) -> str | None:
        gtin: str | None = facts.typed("gtin", re.split(r"[^\d -]", text)[0], Context())
        return gtin

    return _first(_labelled(scene, vocabulary.GTIN_LABEL, read))


def shown_brand(scene: Scene) -> str | None:
    def read(text: str) -> str | None:
        plain = (
            len(text) <= _BRAND_CHARS
            and ":" not in text
            and not vocabulary.BRAND_LABEL.match(text.lower())
        )
        return facts.text(text.removeprefix("by ")) if plain else None

    labelled = _labelled(scene, vocabulary.BRAND_LABEL, read)
    return _first(labelled or _named(scene, markup.BRAND, read))


def shown_image(scene: Scene, context: Context) -> str | None:
    """The first picture that is described as the product, or that stands in a gallery."""
    for box in scene.layout.boxes.values():
        if box.tag != "img" or box.foreign or box.hidden or markup.LOGO.search(box.names):
            continue
        described = facts.overlap(box.element.get("alt"), scene.name) >= facts.SAME_NAME
        own = described or box.is_named(markup.GALLERY, Reach.WIDGET)
        if own and (url := facts.address(image_url(box.element), context)):
            return url
    return None


def _first(values: list[str]) -> str | None:
    return values[0] if values else None


def _labelled(scene: Scene, label: re.Pattern[str], read: Read) -> list[str]:
    """The readable values beside such labels, the nearest to the heading first."""
    found = [
        (run.box.hidden, scene.remoteness(run.box), value)  # a closed tab may hold the details
        for run in scene.layout.runs
        if not run.box.foreign
        for text in _after_label(scene, run, label)
        if (value := read(text))
    ]
    return [value for _, _, value in sorted(found)]


def _after_label(scene: Scene, run: TextRun, label: re.Pattern[str]) -> Iterator[str]:
    text = run.text if len(run.text) <= _LABEL_CHARS else f"…{run.text[-_ENDING_CHARS:]}"
    lower = text.replace("İ", "I").lower()
    for match in label.finditer(lower):
        punctuated = re.search("[:：#.]", match[0]) and label is vocabulary.SKU_LABELS[0]
        if not punctuated and not _SEPARATOR.search(lower, 0, match.start()):
            continue
        if vocabulary.THEIRS.search(lower, 0, match.start()):
            continue
        if rest := text[match.end() :]:
            yield rest
        elif value := _next_value(scene, run):
            yield value


def _next_value(scene: Scene, label: TextRun) -> str | None:
    runs = scene.layout.runs
    cell = next((box for box in label.box.outwards(Reach.NAME) if box.tag in ("th", "td")), None)
    if cell and (below := _cell_below(cell)):
        return scene.layout.text(below)
    for run in runs[label.index + 1 : label.index + 3]:
        if text := run.text.lstrip(":：# "):
            shared = common_box(label.box, run.index)
            # The cell beside a label is empty when the next text is in another row.
            return None if cell and shared.tag in ("tbody", "table") else text
    return None


def _cell_below(cell: Box) -> Box | None:
    """The value under a column's heading, in a table with one row of values."""
    row = cell.parent
    if (
        row is None
        or not 1 < len(row.children) < _FACTS_COLUMNS
        or any(c.tag != "th" for c in row.children)
    ):
        return None
    table = next((box for box in row.outwards(Reach.NAME) if box.tag == "table"), row)
    if table.size > _FACTS_RUNS:
        return None
    rows = [one for part in table.children for one in (part, *part.children) if one.tag == "tr"]
    if len(rows) != 2 or len(rows[1].children) != len(row.children) or rows[1] is row:
        return None
    return rows[1].children[row.children.index(cell)]


def _named(scene: Scene, name: re.Pattern[str], read: Read) -> list[str]:
    found = [
        (distance, run.index, value)
        for run in scene.own_runs
        if len(run.text) <= _LABEL_CHARS
        and any(
            box.size <= _PAIR_RUNS and name.search(box.names)
            for box in run.box.outwards(Reach.WRAPPER)
        )
        and (value := read(run.text))
        and (distance := scene.remoteness(run.box)) < _NEAR
    ]
    return [value for _, _, value in sorted(found)]


def _code(text: str) -> str | None:
    match = _CODE.match(text)
    if not match:
        return None
    code = match[1] if match.end() == len(text) else match[1].split()[0]
    code = code.rstrip("./-")
    plausible = (
        any(map(str.isdigit, code))
        or (code.isupper() and len(code) > _SHORTEST_CODE)
        or ("-" in code and code == text)
    )
    return facts.text(code) if plausible and not _MEASURE.fullmatch(code) else None


def _digit_code(text: str) -> str | None:
    code = _code(text)
    whole = code and (len(text) <= len(code) + 2 or text[len(code) :].lstrip()[:1] in "|,;)")
    if not code or not whole or len(code) < _SHORTEST_CODE:
        return None
    return code if any(map(str.isdigit, code)) or (code.isupper() and "-" in code) else None


def _bare_code(text: str) -> str | None:
    return _digit_code(text.rpartition(":")[2].strip())
