"""A field's modifiers, applied in order: null_if, re, map, the type, all, default."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING
from unicodedata import normalize

from msgspec.structs import replace

from pipeline.model.errors import BadValueError, PageError, SpecError
from pipeline.model.row import Value, as_text
from pipeline.model.spec import Field
from pipeline.parse.values.locales import conventions
from pipeline.parse.values.money import read_money
from pipeline.parse.values.price_labels import is_price_name
from pipeline.parse.values.registry import TYPES, read_value
from pipeline.parse.values.text import Context, refusal

if TYPE_CHECKING:
    import regex

PATTERN_SECONDS = 0.25
MAX_SLOW_TEXTS = 5

Converter = Callable[[Sequence[Value], Context], Value]


def converter(field: Field) -> Converter:
    """Compile a field into a function from its source's matches to its value."""
    general = _Conversion(field).convert
    if field.pattern or field.map or field.null_if or field.all or field.locale or field.unit:
        return general
    read = _text_reader(field)

    def convert(matches: Sequence[Value], context: Context) -> Value:
        if matches and type(first := matches[0]) is str and (text := first.strip()):
            value = read(text, context)
            if value is not None:
                return value
        elif matches and type(first) in (int, Decimal):  # from JSON, or computed
            return read_value(field.type, first, context)
        return general(matches, context)

    return convert


def _text_reader(field: Field) -> Callable[[str, Context], Value]:
    if field.type == "money" and is_price_name(field.name):
        return lambda text, c: read_money(text, c.locale, c.machine, is_price=True)
    return TYPES[field.type].text


def field_problems(field: Field) -> list[str]:
    """What is wrong with a field's pattern, locale, default and translations, on any page."""
    try:
        conversion = _Conversion(field)
        if field.locale:
            conventions(field.locale)
    except (SpecError, BadValueError) as error:
        return [str(error)]
    context = Context(
        "https://example.com/", field.locale, "2000-01-01T00:00:00Z", unit=field.unit or "g"
    )
    written = [("default", value) for value in _flatten([field.default])]
    written += [("map", value) for value in (field.map or {}).values()]
    problems = []
    for key, value in written:
        try:
            conversion.read_exact(value, context)
        except BadValueError as error:
            problems.append(f"`{key}` does not suit `as: {field.type}`: {error}")
    return problems


class _Conversion:
    def __init__(self, field: Field) -> None:
        self._field = field
        self._read = _text_reader(field)
        self._pattern = _compile(field.pattern) if field.pattern else None
        self._nothing = frozenset(map(_fold, field.null_if))
        self._exact = field.map or {}
        self._folded = {_fold(text): value for text, value in self._exact.items()}
        self._slow: dict[str, int] = {}

    def convert(self, matches: Sequence[Value], context: Context) -> Value:
        field = self._field
        if field.locale or field.unit:
            context = replace(
                context, locale=field.locale or context.locale, unit=field.unit or context.unit
            )
        values = self._values(matches, context)
        if field.all:
            return [value for value in values if value is not None] or self._defaults(context)
        value = next(values, None)
        return self.read_exact(field.default, context) if value is None else value

    def read_exact(self, value: Value, context: Context) -> Value:
        """Type a value that no locale wrote: one from the spec, or part of a JSON number."""
        if value is None:
            return None
        return read_value(self._field.type, value, replace(context, machine=True))

    def _defaults(self, context: Context) -> list[Value]:
        return [self.read_exact(value, context) for value in _flatten([self._field.default])]

    def _values(self, matches: Sequence[Value], context: Context) -> Iterator[Value]:
        """A value for each match, except those that the pattern passes over."""
        for raw in _flatten(matches):
            text = as_text(raw).strip()
            if self._means_nothing(text):
                if not self._pattern:
                    yield None
            elif not self._pattern:
                yield self._translate(text, raw, context)
            else:
                within = context if isinstance(raw, str) else replace(context, machine=True)
                for part in self._parts(self._pattern, text, context.base_url):
                    yield None if self._means_nothing(part) else self._translate(part, part, within)

    def _parts(self, pattern: "regex.Pattern[str]", text: str, page: str) -> list[str]:
        try:
            if self._field.all:
                return list(map(_taken, pattern.finditer(text, timeout=PATTERN_SECONDS)))
            match = pattern.search(text, timeout=PATTERN_SECONDS)
        except TimeoutError:
            raise self._too_slow(text, page) from None
        return [_taken(match)] if match else []

    def _too_slow(self, text: str, page: str) -> Exception:
        """One slow text costs its row. Several cost the page, or a long one would take hours."""
        reason = f"kept `re` busy for over {PATTERN_SECONDS} seconds: simplify the pattern"
        self._slow = {page: self._slow.get(page, 0) + 1}
        if self._slow[page] < MAX_SLOW_TEXTS:
            return refusal(text, reason)
        self._slow = {}
        return PageError(f"{MAX_SLOW_TEXTS} of its texts for {self._field.name} {reason}")

    def _means_nothing(self, text: str) -> bool:
        return bool(self._nothing) and _fold(text) in self._nothing

    def _translate(self, text: str, raw: Value, context: Context) -> Value:
        if text in self._exact:
            return self.read_exact(self._exact[text], context)
        if self._folded and (folded := _fold(text)) in self._folded:
            return self.read_exact(self._folded[folded], context)
        if text and isinstance(raw, str):
            return self._read(text, context)
        return read_value(self._field.type, raw, context)


def _fold(text: str) -> str:
    return " ".join(normalize("NFC", text).casefold().split())


def _flatten(matches: Sequence[Value]) -> Iterator[Value]:
    for match in matches:
        if isinstance(match, list | tuple):
            yield from _flatten(match)
        elif match is not None:
            yield match


def _compile(pattern: str) -> "regex.Pattern[str]":
    import regex

    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        raise SpecError(f"`re` is not a regular expression: {error}") from error


def _taken(match: "regex.Match[str]") -> str:
    """The first group that took part in the match, or the whole match where there is no group."""
    parts = match.groups() or (match[0],)
    return next((part.strip() for part in parts if part is not None), "")
