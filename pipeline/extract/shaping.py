"""What follows the reading of a row's fields: `optional`, then `expr`, then `extract.where`."""

from collections.abc import Iterable
from decimal import Decimal

from pipeline.expr.evaluation import Evaluator
from pipeline.expr.functions import shortened
from pipeline.expr.syntax import Namespace, conditions, parse, scope_of
from pipeline.extract.plan import PageJob
from pipeline.model.errors import BadValueError
from pipeline.model.record import Record
from pipeline.model.row import Data, FieldError, Value
from pipeline.model.spec import Extract, Field
from pipeline.parse.values import Context, converter

_CENTS = 2


class Shaped(Record, frozen=True):
    data: Data
    errors: tuple[FieldError, ...]
    notes: tuple[FieldError, ...] = ()
    unknown: frozenset[str | None] = frozenset()  # null for a fault that is told elsewhere
    kept: bool = True


class Shaper:
    def __init__(self, extract: Extract) -> None:
        scope = scope_of(extract.columns)
        fields = extract.fields + extract.detail + extract.computed
        self._optional = {field.name for field in fields if field.optional}
        self._locale = extract.locale
        self._blank = dict.fromkeys(extract.order)
        self._computed = [_Computed(field, scope) for field in extract.computed]
        where = conditions(parse(extract.where, scope)) if extract.where else []
        self._conditions = list(map(Evaluator, where))

    def shape(
        self,
        data: Data,
        errors: tuple[FieldError, ...],
        job: PageJob,
        unread: Iterable[str] = (),
    ) -> Shaped:
        """A value that failed, or is `unread`, decides nothing: what needs it is unknown too."""
        if not (errors or unread or self._computed or self._conditions):
            return Shaped(data, ())
        context = Context(job.address, self._locale, job.seen_at)
        # An error without a text is about the page, such as a column that its table lacks.
        notes = tuple(e for e in errors if e.field in self._optional and e.raw is not None)
        errors = tuple(error for error in errors if error not in notes)
        unknown = {*unread, *(error.field for error in errors)}
        data = self._blank | data
        for computed in self._computed:
            name, data[computed.name] = computed.name, None
            if not unknown.isdisjoint(computed.operands):
                unknown.add(name)
                continue
            try:
                data[name] = computed.value(data, context)
            except BadValueError as error:
                if name in self._optional:
                    notes += (FieldError(name, str(error), None),)
                else:
                    errors += (FieldError(name, str(error), None),)
                    unknown.add(name)
        kept = True
        for condition in self._conditions:
            if kept and unknown.isdisjoint(condition.expression.operands):
                try:
                    kept = bool(condition(data))
                except BadValueError as error:
                    errors += (FieldError(None, f"extract.where: {error}", None),)
        return Shaped(data, errors, notes, frozenset(unknown), kept)


class _Computed:
    def __init__(self, field: Field, scope: Namespace) -> None:
        self.name = field.name
        self._evaluate = Evaluator(parse(field.expr or "", scope))
        self.operands = self._evaluate.expression.operands
        self._convert = converter(field)
        self._places = _CENTS if field.type == "money" else None

    def value(self, data: Data, context: Context) -> Value:
        value = self._evaluate(data)
        if type(value) is Decimal:
            value = shortened(value, self._places)
        try:
            return self._convert([value], context)
        except BadValueError as error:
            raise BadValueError(
                f"{self._evaluate.explain('was computed', data)}: {error}"
            ) from None
