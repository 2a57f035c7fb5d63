"""Checks for text that is damaged or is not the field's own."""

import string
from collections import Counter, defaultdict

from pipeline.quality import signs
from pipeline.quality.limits import RARE, SPARE_ONE, STRICT, UNUSUAL, WIDE, Limit
from pipeline.quality.reading import Reading, declare, quoted
from pipeline.quality.roles import Role, is_code
from pipeline.quality.sample import ENDS, is_shortened
from pipeline.quality.thresholds import FEW_ROWS, LINE
from pipeline.quality.views import Cell, FieldView

_SHORTEST_TEASER = 8  # characters: no template cuts a text shorter
_WORD_END = 3  # letters: fewer may be a plural or a typing slip
_OTHER_LENGTH, _OTHER_CHARACTERS = 2.5, 20  # times and characters longer: beyond an edit
_LEAKS = Limit(0.02, lenient=True)  # an editor may add "(2nd edition)" to a few rows
_FEW_SHAPES = 0.02  # the chance of a new shape, by how many were seen just once


def banner(field: FieldView) -> Reading | None:
    hits = field.newly(signs.is_notice)
    if field.uniform:
        hits = [cell for cell in field.changed if signs.is_notice(cell.new)]
    # A new row may be about such things: a page titled "Cookie policy". It will not repeat.
    hits = [cell for cell in hits if cell.old_row or field.new_counts[cell.new] > 1]
    if not hits:
        return None
    what = f"reads like a banner or an error page, {quoted(hits[0].new)},"
    return Reading(hits, len(field.cells), STRICT, what)


def encoding(field: FieldView) -> Reading:
    hits = field.newly(signs.is_garbled)
    hits += [c for c in field.changed if not signs.is_garbled(c.new) and _lost_letters(c)]
    # Only text beyond ASCII can show the fault, and a table may have little of it.
    exposed = sum(1 for cell in field.cells if not (cell.old + cell.new).isascii())
    return Reading(hits, max(exposed, len(hits)), STRICT, "has garbled characters")


def _lost_letters(cell: Cell) -> bool:
    """Characters beyond ASCII were dropped, or became question marks or another code page's."""
    if cell.old.isascii():
        return False
    if cell.new == "".join(c for c in cell.old if c.isascii() or not c.isalpha()):
        return True
    if _ascii(cell.old) != _ascii(cell.new):
        return False
    foreign = {c for c in cell.old if not c.isascii() and c != "…"}
    marks = cell.new.count("?") > cell.old.count("?")
    longer = len(cell.new) > len(cell.old) and bool(foreign) and not cell.new.isascii()
    # In a script with no ASCII letters, any two texts have the same ASCII part.
    longer = longer and any(map(str.isalpha, _ascii(cell.old)))
    return (marks or longer) and foreign.isdisjoint(cell.new)


def _ascii(text: str) -> str:
    return "".join(c for c in text if c.isascii() and c not in "? 0123456789")


def markup(field: FieldView) -> Reading | None:
    if field.column.type == "html":
        return None
    hits = field.newly(signs.has_markup)
    reading = Reading(hits, len(field.cells), SPARE_ONE, "has markup or code in it")
    return reading.or_strict(lambda cell: _additions(cell) is not None)


def cut_off(field: FieldView) -> Reading | None:
    hits = [cell for cell in field.changed if _is_cut(cell)]
    # An editor shortens a name too, but not to a fixed length, and leaves no ellipsis.
    if all(signs.trails_off(cell.new) for cell in hits):
        limit = STRICT
    elif len(field.filled) == 1 and _lost_a_word(hits[0]):
        return None
    else:
        limit = Limit(RARE.chance, spare=1) if len({len(cell.new) for cell in hits}) == 1 else RARE
    advice = declare(field.name, "volatile")
    return Reading(hits, len(field.filled), limit, "was cut short", advice).or_strict(_breaks_off)


def _is_cut(cell: Cell) -> bool:
    stem = cell.new.rstrip(".… ")
    lost = len(cell.old.rstrip(".… ")) - len(stem)
    if lost < (1 if signs.trails_off(cell.new) else 2):
        return False
    return cell.old.startswith(stem) or cell.old.endswith(stem)


def _breaks_off(cell: Cell) -> bool:
    """It ends where no editor would end it: inside a word, or early in a long sentence."""
    rest = cell.old.removeprefix(cell.new)
    if rest == cell.old or len(cell.new) < _SHORTEST_TEASER:
        return False
    in_word = (cell.new[-1] + rest[:_WORD_END]).isalpha() and len(rest) >= _WORD_END
    return in_word or (len(rest) > max(len(cell.new), LINE) and cell.new[-1] not in ".!?")


def _lost_a_word(cell: Cell) -> bool:
    words = cell.old.split()
    return cell.new.split() in (words[1:], words[:-1])


def label_leak(field: FieldView) -> Reading | None:
    """The old value is still there, with the same words around it in row after row."""
    if field.column.type not in ("text", "html", "url"):
        return None
    around: defaultdict[tuple[str, str], list[Cell]] = defaultdict(list)
    for cell in field.changed:
        added = _additions(cell)
        if added and not _is_news(field, "".join(added)):
            around[_pattern(cell, added[0]), _pattern(cell, added[1])].append(cell)
    if not around:
        return None
    (before, after), hits = max(around.items(), key=lambda item: len(item[1]))
    caption = signs.is_caption(before) or signs.is_caption(after)
    if not caption and (len(field.filled) <= FEW_ROWS or _is_one_edit(field, hits)):
        return None
    what = f"gained the text {quoted('…'.join(_additions(hits[0]) or ()))}"
    limit = STRICT if caption else _LEAKS
    return Reading(hits, len(field.filled), limit, what, declare(field.name, "volatile"))


def _is_one_edit(field: FieldView, hits: list[Cell]) -> bool:
    """One row gained words that no other row has in that place."""
    before, after = _additions(hits[0]) or ("", "")
    alike = sum(text.startswith(before) and text.endswith(after) for text in field.new_counts)
    return len(hits) == alike == 1


def _additions(cell: Cell) -> tuple[str, str] | None:
    """What stands before and after the old value, if that is still there."""
    if not is_shortened(cell.old):
        before, found, after = cell.new.partition(cell.old) if cell.old else ("", "", "")
        return (before, after) if found else None
    before, head, rest = cell.new.partition(cell.old[:ENDS])
    _, tail, after = rest.rpartition(cell.old[-ENDS:])
    return (before, after) if head and tail and (before or after) else None


def _pattern(cell: Cell, extra: str) -> str:
    """What is alike from row to row: the words, or the name of the field that they come from."""
    names = (name for name, value in cell.row.data.items() if value == extra.strip())
    return next(names, signs.without_digits(extra))


def _is_news(field: FieldView, extra: str) -> bool:
    if not extra.strip(string.digits + ".,"):
        return True
    if field.column.type == "url":
        return extra.startswith(("?", "&"))
    return field.role is Role.STATE and (field.column.many or ":" not in extra)


def shape(field: FieldView) -> Reading | None:
    """A field whose values all had one of a few forms now has another."""
    if field.column.type != "text" or field.column.many or field.promotional:
        return None
    fresh = [c for c in field.changed + field.added if c.new and c.new not in field.old_counts]
    if not fresh or not field.old_counts:
        return None
    known: Counter[str] = Counter()
    for text, rows in field.old_counts.items():
        known[signs.shape(text)] += rows
    if field.role is Role.TEXT and not is_code(field.column):
        # Prose has any form but that of a bare number, which shifted columns put there.
        bare = [c for c in fresh if c.old and signs.number_in(c.new) is not None]
        texts = field.old_counts
        worded = len(texts) > 1 and all(signs.number_in(text) is None for text in texts)
        return _misshapen(field, bare, STRICT) if bare and worded else None
    if field.role is Role.STATE:
        return _unknown_states(field, fresh)
    once = sum(rows == 1 for rows in known.values())
    if len(known) > 1 and once > _FEW_SHAPES * known.total():
        return None
    hits = [cell for cell in fresh if _is_misshapen(field, cell, known)]
    if not hits:
        return None
    return _misshapen(field, hits, UNUSUAL)


def _is_misshapen(field: FieldView, cell: Cell, known: Counter[str]) -> bool:
    if signs.shape(cell.new) in known:
        return False
    if field.role is Role.MOMENT:
        return not signs.tells_time(cell.new)
    if cell.old_row is None:
        return field.role is not Role.TEXT and signs.number_in(cell.new) is None
    # A price that crosses 1,000 gains a separator and is none the worse.
    return signs.shape(cell.new).replace("9,9.", "9.").replace("9.9,", "9,") not in known


def _unknown_states(field: FieldView, fresh: list[Cell]) -> Reading | None:
    hits = [c for c in fresh if not field.words.has(c.new) and not signs.tells_stock(c.new)]
    strange = [c for c in hits if c.old and (is_other_kind(c) or signs.is_caption(c.new))]
    if strange:
        return _misshapen(field, strange, UNUSUAL)
    if len(hits) <= FEW_ROWS or not all(map(signs.tells_stock, field.old_counts)):
        return None
    return _misshapen(field, hits, WIDE)


def is_other_kind(cell: Cell) -> bool:
    """Words became a number or the reverse, or a word or two became a sentence or the reverse."""
    if any(map(str.isalpha, cell.old)) != any(map(str.isalpha, cell.new)):
        return True
    short, long = sorted((len(cell.old), len(cell.new)))
    return long > _OTHER_LENGTH * short and long - short > _OTHER_CHARACTERS


def _misshapen(field: FieldView, hits: list[Cell], limit: Limit) -> Reading:
    usual, found = quoted(hits[0].old or next(iter(field.old_counts))), quoted(hits[0].new)
    what, advice = "took a form that it never had", declare(field.name, "volatile")
    detail = f": {found} where values were like {usual}"
    return Reading(hits, len(field.cells), limit, what, advice, f"like {usual}", detail=detail)
