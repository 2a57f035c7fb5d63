"""What a field's texts show about it together, in any language and under any name."""

from collections import Counter
from collections.abc import Sequence
from math import lgamma, log

from pipeline.quality.signs import shape, without_digits

LABEL = 30  # characters
_FEW = 3  # wordings
_PROSE = 50  # characters
TOO_FEW_ROWS = 5
_ENOUGH_ROWS = 8
_SHARED = 0.05  # the chance that two rows agree, as among twenty wordings
_REMEMBERED = 20
_DISTINCT = 0.8
_COINCIDENCE = 0.002


class Vocabulary:
    """A field's texts, and their wordings: the texts without their digits."""

    def __init__(self, texts: Counter[str], earlier: Sequence[str]) -> None:
        self._texts, self._rows, self._earlier = texts, texts.total(), earlier
        self._wordings: Counter[str] = Counter()
        for text, rows in texts.items():
            self._wordings[without_digits(text)] += rows
        self._length = sum(map(len, texts)) / max(len(texts), 1)
        self._numbered = {shape(text) for text in texts if text not in self._wordings}

    @property
    def is_shared(self) -> bool:
        """Rows often agree in their wording, or are labels and too few to show that they do."""
        if self._rows < TOO_FEW_ROWS and self._length <= 2 * LABEL / 3:
            return True
        if self._length > 2 * _PROSE:
            return False
        agreeing = sum(rows * (rows - 1) for rows in self._wordings.values())
        return agreeing > _SHARED * self._rows * (self._rows - 1)

    @property
    def is_narrow(self) -> bool:
        """Two or three texts, or as many wordings around numbers that repeat."""
        texts, wordings = len(self._texts), len(self._wordings)
        counters = wordings < texts <= _DISTINCT * self._rows
        return wordings <= _FEW and (counters or 1 < texts <= self._rows / 2)

    @property
    def is_one_label(self) -> bool:
        return len(self._texts) == 1 and self._length <= LABEL

    @property
    def describes(self) -> bool:
        """Nearly every row has words of its own."""
        telling = self._rows >= _ENOUGH_ROWS or self._length > _PROSE
        return telling and not self.is_shared and len(self._wordings) > _DISTINCT * self._rows

    def has(self, text: str) -> bool:
        """A known wording, or other words around numbers in a known form, as in another month."""
        wording = without_digits(text)
        return (
            wording in self._wordings or wording in self._earlier or shape(text) in self._numbered
        )

    def commonest(self) -> tuple[str, ...]:
        """The wordings to remember, since a small table does not show all of them every day."""
        known = [wording for wording, _ in self._wordings.most_common()]
        return tuple(dict.fromkeys([*known, *self._earlier]))[:_REMEMBERED]

    def is_dealt_anew(self, changes: Sequence[tuple[str, str]]) -> bool:
        """Rows gained just what rows lost, which rows that switch on their own would not."""
        lost, rows = Counter(old for old, _ in changes), len(changes)
        passed_on = (lost & Counter(new for _, new in changes)).total()
        if len(self._texts) > _DISTINCT * self._rows:
            # Ages that all advance by a day land on each other too, but keep their wording.
            reworded = sum(without_digits(old) != without_digits(new) for old, new in changes)
            return rows > 2 and passed_on >= rows - reworded // 5
        # How likely so many draws from the lost values are to give each of them back.
        chance = lgamma(rows + 1) + sum(n * log(n / rows) - lgamma(n + 1) for n in lost.values())
        return passed_on == rows and chance < log(_COINCIDENCE)
