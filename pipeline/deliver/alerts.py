"""Alerts: which of a run's changes are news, whether `when` holds for them, and their message."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal

from pipeline.expr.evaluation import Evaluator
from pipeline.expr.functions import text_of
from pipeline.expr.message import parse_message
from pipeline.expr.syntax import CHANGE, OLD, parse, scope_of
from pipeline.model.delivery import WITH_COLUMNS
from pipeline.model.errors import BadValueError
from pipeline.model.row import Change, Data, Value
from pipeline.model.run import Run
from pipeline.model.spec import Extract, Spec
from pipeline.model.wording import clip, count, printable, shown
from pipeline.spec.deliver import written
from pipeline.store.db import runs, specs, verdicts
from pipeline.store.db.database import Database
from pipeline.store.ledger import deliveries
from pipeline.store.rows import accepted

MAX_MESSAGE_CHARS = 2000  # the least that a common chat service takes
MAX_LINE_CHARS = 400
# Chat services would take these words of a site as an order to call everyone.
_MENTION = re.compile(r"@(?=everyone|here|channel|all\b|room\b)|(?<=<)@", re.IGNORECASE)


def is_owed(db: Database, spec: Spec, identity: str, run: Run) -> bool:
    """Whether the run was judged under this alert, and no former address of it has been told."""
    ours, others = spec.deliver, [sink for sink in spec.sinks if sink != spec.deliver]
    former = deliveries.reached_by_others(db, spec.name, identity)
    for other in others:
        former.pop(other.shown, None)
    for named, when in written(specs.get(db, run.spec_id).text).rules:
        to = named or f"out/{spec.name}.csv"
        # An edited rule is the same alert, unless rules are all that tells two alerts apart.
        same_rule = when == ours.when or (when and ours.when and not ours.label)
        if same_rule and (to == ours.to or all(other.to != to for other in others)):
            told = (last for name, last in former.items() if f"{name} (".startswith(f"{to} ("))
            if run.id > max(told, default=0):
                return True
    return False


class News:
    """Tells what the site changed in a run from what an edit of the spec or an upgrade did."""

    def __init__(self, db: Database, run: Run) -> None:
        before = runs.changed_by(db, run)
        # The first table has nothing to differ from, and pages that are read again say nothing new.
        self.since = before.id if before and before.crawl_id != run.crawl_id else None
        self.reselected = False
        self.redefined: set[str] = set()
        if before is None or self.since is None:
            return
        old, new = (specs.get(db, each.spec_id) for each in (before, run))
        then, now = old.extract, new.extract
        edited = _edited(then, now)
        if verdicts.extractor(db, before.id) != verdicts.extractor(db, run.id):
            edited = {column.name for column in now.columns}
        selections = [(then.where, then.key_fields), (now.where, now.key_fields)]
        self.reselected = selections[0] != selections[1] or (
            written(old.text).fetch != written(new.text).fetch
        )
        if edited:
            # A mended selector reads what the old one did, so a few differences are the site's.
            most = (run.rows_extracted - run.rows_invalid - run.rows_pending) / 2
            changes = accepted.changes(db, run)
            moved = Counter(n for c in changes if c.change == "changed" for n in c.fields)
            self.redefined = {name for name in edited if moved[name] > most}
            turnover = accepted.count_changes(db, run)
            self.reselected |= turnover.added + turnover.removed > most

    def of(self, change: Change) -> Change | None:
        """The change as the site made it, if it did."""
        if change.old is None or change.new is None:
            return None if self.reselected else change
        kept = {name: value for name, value in change.old.items() if name not in self.redefined}
        ours = Change("changed", change.key, change.new | kept, change.new)
        return ours if ours.fields else None


def _edited(then: Extract, now: Extract) -> set[str]:
    if then == now:
        return set()
    if (then.locale, then.auto, then.rows) != (now.locale, now.auto, now.rows):
        return {column.name for column in now.columns}
    read = {f.name for f in now.fields + now.detail if f not in then.fields + then.detail}
    return read | {f.name for f in now.computed if read or then.computed != now.computed}


class AlertRule:
    """A sink's `when` and `message`."""

    def __init__(self, spec: Spec) -> None:
        deliver = spec.deliver
        scope = scope_of([*WITH_COLUMNS.values(), *spec.extract.columns], event=True)
        self._when = Evaluator(parse(deliver.when, scope)) if deliver.when else None
        self._pieces = [
            piece if isinstance(piece, str) else (Evaluator(piece[0]), piece[1])
            for piece in parse_message(deliver.message or "", scope)
        ]
        used = {n for p in self._pieces if not isinstance(p, str) for n in p[0].expression.operands}
        used |= set(self._when.expression.operands if self._when else ())
        used -= {column.name for column in spec.extract.columns}
        self.extras = tuple(name for name in WITH_COLUMNS if name in used)
        self.failures = 0
        self._failure = ""

    def holds(self, change: Change) -> bool:
        """A rule that fails for an event does not hold for it."""
        try:
            return self._when is None or bool(self._when(_values(change)))
        except BadValueError as error:
            self.failures += 1
            self._failure = self._failure or f"{printable(change.key, 80)}: {error}"
            return False

    @property
    def notes(self) -> list[str]:
        told = f"`when` failed for {count(self.failures, 'change')}, such as {self._failure}"
        return [told] if self.failures else []

    def line(self, change: Change) -> str:
        values = _values(change)
        pieces = (
            piece if isinstance(piece, str) else printable(_filled(*piece, values))
            for piece in self._pieces
        )
        line = "".join(pieces).strip() or _described(change)
        return clip(line, MAX_LINE_CHARS)

    def message(self, changes: Iterable[Change], total: int, limit: int = MAX_MESSAGE_CHARS) -> str:
        """A line for each change, as far as they fit in `limit` characters."""
        lines: list[str] = []
        room = limit - len(f"… and {total:,} more")
        for change in changes:
            line = self.line(change)
            if len(line) >= room and lines:
                break
            lines.append(clip(line, room - 1))
            room -= len(line) + 1
        if rest := total - len(lines):
            lines.append(f"… and {rest:,} more")
        return "\n".join(lines)


def _values(change: Change) -> Data:
    """A removed row has its last values on both sides."""
    old = {OLD + name: value for name, value in (change.old or {}).items()}
    return (change.new or change.old or {}) | old | {CHANGE: change.change}


def _filled(evaluate: Evaluator, number_format: str, values: Data) -> str:
    value: Value = None
    with suppress(BadValueError):  # an alert with a gap in it is better than none
        value = evaluate(values)
    if number_format and type(value) in (int, Decimal):
        return format(Decimal(value), number_format)
    return "?" if value is None else _inert(text_of(value))


def _described(change: Change) -> str:
    old, new = change.old or {}, change.new or {}
    moves = (f"{name} {shown(old.get(name))} → {shown(new.get(name))}" for name in change.fields)
    what = ", ".join(moves) if change.change == "changed" else change.change
    return _inert(f"{printable(change.key, 100)}: {what}")


def _inert(text: str) -> str:
    return _MENTION.sub("@ ", text)
