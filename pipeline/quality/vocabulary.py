"""What a field's texts show about it together, in any language and under any name."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from pipeline.quality.signs import shape, without_digits
from pipeline.quality.thresholds import MOST, SOME_ROWS

LABEL = 30  # characters: a badge or a state is shorter
_SHORT_LABEL = 20  # characters: the same, for too few rows to tell otherwise
_FEW = 3  # templates: yes, no and perhaps
_PROSE = 50  # characters, from which a text describes its row
ENOUGH_TEXTS = 8  # fewer may all differ, or look alike, by chance
_SHARED = 0.05  # the chance that two rows agree, as among twenty templates
_REMEMBERED = 20  # templates, as many as can be shared


class Vocabulary:
    """A field's texts, and their templates: the texts without their digits."""

    def __init__(self, texts: Counter[str], earlier: Sequence[str]) -> None:
        self._texts, self._rows, self._earlier = texts, texts.total(), earlier
        self._length = sum(map(len, texts)) / max(len(texts), 1)

    @cached_property
    def _templates(self) -> Counter[str]:
        templates: Counter[str] = Counter()
        for text, rows in self._texts.items():
            templates[without_digits(text)] += rows
        return templates

    @cached_property
    def _numbered(self) -> set[str]:
        return {shape(text) for text in self._texts if text not in self._templates}

    @property
    def is_shared(self) -> bool:
        """Rows often agree in their template, or are labels and too few to show that they do."""
        if self._rows < SOME_ROWS and self._length <= _SHORT_LABEL:
            return True
        if self._length > 2 * _PROSE:
            return False
        agreeing = sum(rows * (rows - 1) for rows in self._templates.values())
        return agreeing > _SHARED * self._rows * (self._rows - 1)

    @property
    def is_narrow(self) -> bool:
        """Two or three texts, or as many templates around numbers that repeat."""
        texts, templates = len(self._texts), len(self._templates)
        counters = templates < texts <= MOST * self._rows
        return templates <= _FEW and (counters or 1 < texts <= self._rows / 2)

    @property
    def is_one_label(self) -> bool:
        return len(self._texts) == 1 and self._length <= LABEL

    @property
    def describes(self) -> bool:
        """Nearly every row has words of its own."""
        telling = self._rows >= ENOUGH_TEXTS or self._length > _PROSE
        return telling and not self.is_shared and len(self._templates) > MOST * self._rows

    def has(self, text: str) -> bool:
        """A known template, or other words around numbers in a known form, as in another month."""
        template = without_digits(text)
        known = template in self._templates or template in self._earlier
        return known or shape(text) in self._numbered

    def commonest(self) -> tuple[str, ...]:
        """The templates to remember, since a small table does not show all of them every day."""
        known = [template for template, _ in self._templates.most_common()]
        return tuple(dict.fromkeys([*known, *self._earlier]))[:_REMEMBERED]
