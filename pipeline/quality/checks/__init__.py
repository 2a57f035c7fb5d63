"""The registry of checks. The more specific come first: a field reports only its first finding."""

from collections.abc import Callable

from pipeline.model.quality import Finding
from pipeline.model.record import Record
from pipeline.quality.checks import filling, identity, new_rows, numbers, size, table, text
from pipeline.quality.reading import Reading
from pipeline.quality.roles import Role
from pipeline.quality.views import FieldView, TableView

_ANY = frozenset(Role)
_NUMBERS = frozenset({Role.PRICE, Role.MEASURE, Role.COUNT})
_PRICE = frozenset({Role.PRICE})
_TEXT = frozenset({Role.TEXT})


class Check(Record, frozen=True):
    name: str
    read: Callable[[FieldView], Reading | None]
    roles: frozenset[Role] = _ANY
    always: bool = False  # also for a field that is declared volatile
    motion: bool = False  # it only sees that values moved, which is all that an erratic field does
    at_once: bool = False  # one accepted run makes the symptom usual; otherwise it takes two
    damage: bool = False  # no number of approvals makes the symptom usual
    adds_up: bool = False  # a little of it in run after run is decay


# Each line is one cause, so only its first finding is reported.
TABLE_CHECKS: tuple[tuple[Callable[[TableView], Finding | None], ...], ...] = (
    (size.no_rows, size.row_count, size.lost_link, size.lost_page),
    (table.key_collision, table.invalid_rate, table.blank_row),
    (table.key_change, table.key_turnover),
)

ABSOLUTE_CHECKS = (
    Check("never_filled", new_rows.never_filled, always=True),
    Check("banner", new_rows.banner, always=True),
)

FIELD_CHECKS = (
    Check("null_rate", filling.null_rate, always=True),
    Check("swapped", identity.swapped, damage=True, adds_up=True),
    Check("identical_rate", filling.identical_rate, always=True),
    Check("banner", text.banner, always=True, damage=True, adds_up=True),
    Check("encoding", text.encoding, always=True, damage=True, adds_up=True),
    Check("markup", text.markup, always=True, adds_up=True),
    Check("unit", numbers.unit, _NUMBERS, damage=True, adds_up=True),
    Check("date_order", identity.day_for_month, damage=True),
    Check("wrong_key", identity.wrong_key, motion=True, adds_up=True),
    Check("cut_off", text.cut_off, _TEXT, adds_up=True),
    Check("label_leak", text.label_leak, adds_up=True),
    Check("shape", text.shape),
    Check("numeric_shift", numbers.numeric_shift, _NUMBERS),
    Check("jump", numbers.jump, _NUMBERS, motion=True, adds_up=True),
    Check("rating", numbers.rating, _PRICE),
    Check("price_rise", numbers.price_rise, _PRICE, motion=True),
    Check("stable", identity.stable, always=True),
    Check("rewritten", identity.rewritten, _TEXT, motion=True, at_once=True),
    Check("changed_rate", identity.changed_rate, motion=True, at_once=True),
    Check("new_rows", new_rows.unlike_the_old, _TEXT),
)
