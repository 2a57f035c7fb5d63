"""Typed, canonical values from the text of a page."""

from pipeline.parse.values.currencies import find_currencies, read_currency
from pipeline.parse.values.dates import read_date, read_datetime
from pipeline.parse.values.fields import converter, field_problems
from pipeline.parse.values.gtins import read_gtin
from pipeline.parse.values.locales import territory_locale
from pipeline.parse.values.money import Amount, find_amounts, read_money
from pipeline.parse.values.numbers import read_integer, read_number
from pipeline.parse.values.price_labels import (
    STRUCK_TAGS,
    is_former_label,
    is_former_name,
    is_regular_label,
    is_regular_name,
)
from pipeline.parse.values.quantities import Quantity, find_quantities, read_quantity
from pipeline.parse.values.registry import TYPES, read_value
from pipeline.parse.values.text import Context
from pipeline.parse.values.truth import read_boolean

__all__ = [
    "STRUCK_TAGS",
    "TYPES",
    "Amount",
    "Context",
    "Quantity",
    "converter",
    "field_problems",
    "find_amounts",
    "find_currencies",
    "find_quantities",
    "is_former_label",
    "is_former_name",
    "is_regular_label",
    "is_regular_name",
    "read_boolean",
    "read_currency",
    "read_date",
    "read_datetime",
    "read_gtin",
    "read_integer",
    "read_money",
    "read_number",
    "read_quantity",
    "read_value",
    "territory_locale",
]
