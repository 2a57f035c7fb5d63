"""The value types. A new one is a line in TYPES; `python -m tests.manual` copies its name."""

from collections.abc import Callable
from decimal import Decimal

from pipeline.model.record import Record
from pipeline.model.row import Value, as_text
from pipeline.model.spec import ValueType
from pipeline.parse.values.addresses import read_media, read_url
from pipeline.parse.values.currencies import read_currency
from pipeline.parse.values.dates import read_date, read_datetime
from pipeline.parse.values.gtins import read_gtin
from pipeline.parse.values.money import as_money, read_money
from pipeline.parse.values.numbers import as_integer, as_number, read_integer, read_number
from pipeline.parse.values.quantities import read_quantity
from pipeline.parse.values.text import Context, refusal
from pipeline.parse.values.truth import read_boolean


class TypeReader(Record, frozen=True):
    text: Callable[[str, Context], Value]
    number: Callable[[Decimal], Value] | None = None  # without it, a JSON number is read as text


TYPES: dict[ValueType, TypeReader] = {
    "text": TypeReader(lambda text, _: text),
    "integer": TypeReader(lambda text, c: read_integer(text, c.locale, c.machine), as_integer),
    "number": TypeReader(lambda text, c: read_number(text, c.locale, c.machine), as_number),
    "money": TypeReader(lambda text, c: read_money(text, c.locale, c.machine), as_money),
    "currency": TypeReader(lambda text, c: read_currency(text, c.locale)),
    "boolean": TypeReader(lambda text, _: read_boolean(text)),
    "date": TypeReader(lambda text, c: read_date(text, c.locale, c.seen_at)),
    "datetime": TypeReader(lambda text, c: read_datetime(text, c.locale, c.seen_at)),
    "url": TypeReader(read_url),
    "gtin": TypeReader(lambda text, _: read_gtin(text)),
    "html": TypeReader(lambda text, _: text),
    "media": TypeReader(read_media),
    "quantity": TypeReader(lambda text, c: read_quantity(text, c.unit, c.locale), as_number),
}


def read_value(kind: ValueType, raw: Value, context: Context) -> Value:
    """One text or JSON value as a canonical value of the type. Empty text is null."""
    reader = TYPES[kind]
    if isinstance(raw, str):
        text = raw.strip()
        return reader.text(text, context) if text else None
    if raw is None:
        return None
    if isinstance(raw, dict | list) and kind != "text":
        raise refusal(as_text(raw), f"is a JSON structure, not a {kind}: select a value inside it")
    if reader.number and not isinstance(raw, bool):
        return reader.number(Decimal(str(raw)))
    return reader.text(as_text(raw), context)
