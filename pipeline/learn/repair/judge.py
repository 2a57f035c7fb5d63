"""How well a candidate field accounts for the known values, given that some have changed."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from itertools import islice

from msgspec.structs import replace

from pipeline.learn.repair.evidence import MIN_SHARE, Evidence, weigh
from pipeline.learn.search.names import aside_of, lineage, meaningful
from pipeline.learn.search.roles import other_role, role_of
from pipeline.learn.search.sales import is_former, reduction_of, sales_in
from pipeline.learn.search.scopes import Scope
from pipeline.learn.search.sightings import Sighting, Target, sightings, surest
from pipeline.learn.search.spots import spots_after, spots_in
from pipeline.learn.search.trial import Outcome, shape
from pipeline.model.record import to_json
from pipeline.model.row import Row, Value
from pipeline.model.spec import Field, Source
from pipeline.parse.text import Element

MAX_MODELS = 12
WRONG = -3.0
CHANGED = 1.25  # above a reproduction: of two places that disagree, the unchanged one is stale


class Judge:
    """For one field, over rows that are each matched with an accepted row or with none."""

    def __init__(self, field: Field, scopes: Sequence[Scope], rows: Sequence[Row | None]) -> None:
        self.field = field
        self.scopes = scopes
        self._rows = rows
        self.known = [row.data.get(field.name) if row else None for row in rows]
        self._live = field.type == "money" and not field.all
        self._live &= not is_former(
            f"{field.name} {to_json(field.source).decode()}".partition(":not(")[0]
        )
        self.wanted = [self._today(index) for index in range(len(scopes))]
        self.sighted = cache(self._sighted)
        self._credit = cache(self._uncached_credit)

    def evidence(self, outcomes: Sequence[Outcome]) -> Evidence:
        return weigh(
            (known, outcome.value, wanted != known and outcome.value == wanted)
            for known, wanted, outcome in zip(self.known, self.wanted, outcomes, strict=True)
        )

    def credits(self, outcomes: Sequence[Outcome]) -> list[float]:
        right = [i for i, o in enumerate(outcomes) if o.filled and o.value == self.wanted[i]]
        kinds = {self._kind(index, outcomes[index]): index for index in right}
        models = tuple((index, outcomes[index]) for index in islice(kinds.values(), MAX_MODELS))
        credits = [self._credit(index, outcome, models) for index, outcome in enumerate(outcomes)]
        trusted = len(right) >= MIN_SHARE * sum(value not in (None, []) for value in self.wanted)
        return credits if trusted else [0 if credit == CHANGED else credit for credit in credits]

    def __call__(self, outcomes: Sequence[Outcome]) -> float:
        return sum(self.credits(outcomes))

    def _today(self, index: int) -> Value:
        """The known value or, where the row shows that as reduced, what it was reduced to."""
        known = self.known[index]
        if self._live and isinstance(known, Decimal):
            sale = reduction_of(known, self.scopes[index], self.field)
            if sale and (sale.is_stated or not self._sighted_as(known, index)):
                return sale.live.value
        return known

    def _sighted(self, index: int) -> list[Sighting]:
        value = self.wanted[index]
        return [] if value in (None, [], self.field.default) else self._sighted_as(value, index)

    def _sighted_as(self, value: Value, index: int) -> list[Sighting]:
        scope, target = self.scopes[index], Target(replace(self.field, source=Source()), value)
        spots = spots_in(scope)
        if scope.is_page:
            spots = [
                s
                for s in spots
                if s.element is None or aside_of(s.element) is None or self.field.type == "text"
            ]
        return surest(sightings([target], spots + spots_after(scope), scope.sheet))

    def sale_price(self, index: int) -> list[Sighting]:
        """Where a row has its reduced price, whatever it was reduced from."""
        sales = sales_in(self.scopes[index], self.field) if self._live else []
        return self._sighted_as(sales[0].live.value, index) if sales else []

    def _kind(self, index: int, outcome: Outcome) -> object:
        role = None if outcome.place is None else role_of(outcome.place, self.scopes[index])
        return role, self.field.type != "text" and shape(outcome.text)

    def _uncached_credit(
        self, index: int, outcome: Outcome, models: tuple[tuple[int, Outcome], ...]
    ) -> float:
        scope, wanted = self.scopes[index], self.wanted[index]
        if not outcome.filled or (outcome.value == self.field.default and not outcome.text):
            return -0.2 if outcome.failed else float(outcome.filled and outcome.value == wanted)
        sales = sales_in(scope, self.field) if self._live else []
        if any(sale.former == outcome.value for sale in sales):
            return WRONG
        if outcome.value == wanted:
            return 1
        if models and all(self._strays(outcome, scope, *model) for model in models):
            return WRONG
        reduced = any(sale.live.value == outcome.value for sale in sales)
        if not (reduced or any(self._resembles(outcome, scope, *model) for model in models)):
            return -1
        if wanted in (None, []):
            return 0.3 if self._rows[index] is None else -0.1
        still_shown = any(one.spot.is_shown and not one.doubt for one in self.sighted(index))
        return -1 if still_shown and len(str(wanted)) > 2 and not reduced else CHANGED

    def _resembles(self, outcome: Outcome, scope: Scope, index: int, model: Outcome) -> bool:
        if self.field.type in ("money", "number", "integer") and shape(outcome.text) != shape(
            model.text
        ):
            named = outcome.place is not None and model.place is not None
            if not (named and meaningful(outcome.place) & meaningful(model.place)):  # type: ignore[arg-type]
                return False
        if outcome.place is None or model.place is None:
            return True
        return not other_role(model.place, self.scopes[index], outcome.place, scope)

    def _strays(self, outcome: Outcome, scope: Scope, index: int, model: Outcome) -> bool:
        """Whether it was read from another thing than the row's own, such as a recommendation."""
        place, home = outcome.place, model.place
        if place is None or home is None:
            return False
        if scope.part_with(place) is None:
            return self.scopes[index].part_with(home) is not None
        if (
            aside_of(place, scope.node) is not None
            and aside_of(home, self.scopes[index].node) is None
        ):
            return True
        return scope.is_page and _branches_to_a_link(place, home)


def _branches_to_a_link(place: Element, home: Element) -> bool:
    """Where the way down to it leaves the usual one, it enters a box that links elsewhere."""
    ours, usual = list(lineage(place))[::-1], list(lineage(home))[::-1]
    for depth, element in enumerate(ours[2:-1], start=2):
        model = usual[depth] if depth < len(usual) - 1 else None
        names = meaningful(element)
        if (
            model is None
            or element.tag != model.tag
            or (names != meaningful(model) and not names & meaningful(model))
        ):
            return (
                next(element.iter("a"), None) is not None and next(element.iter("h1"), None) is None
            )
    return False
