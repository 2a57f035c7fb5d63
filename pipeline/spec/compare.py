"""The `compare` section, and the table that a comparison has in place of `extract`."""

import re
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from pipeline.model.comparison import COLUMNS, DATES, KEY
from pipeline.model.spec import Compare, Deliver, Extract, Field, Shop, Source
from pipeline.spec.catalog import name_problem
from pipeline.spec.hints import quoted
from pipeline.spec.problems import Problems

TABLE = Extract(fields=tuple(Field(c.name, Source(), c.type) for c in COLUMNS), key=KEY)
_CODE = re.compile(r"[A-Za-z]{3}")
_NOT_HERE = {
    "fetch": "a comparison reads its shops' tables; put this in a shop's own spec",
    "extract": "a comparison reads its shops' tables; put this in a shop's own spec",
    "schedule": "a comparison follows its shops' schedules; remove this",
}


def build_compare(spec: dict[str, Any], problems: Problems) -> Compare:
    for key in _NOT_HERE.keys() & spec.keys():
        problems.add(key, _NOT_HERE[key])
    data = spec.get("compare") or {}
    listed = data.get("shops") or {}
    mapped = listed if isinstance(listed, dict) else dict.fromkeys(listed)
    if len(mapped) < 2:
        problems.lacks("compare.shops", "name two specs or more, each once", within="compare")
    currency = problems.read("compare.currency", data.get("currency"), _currency)
    rates = dict(data.get("rates") or {})
    source, base = rates.pop("spec", None), rates.pop("base", None)
    fixed = _fixed(rates.pop("fixed", {}), "compare.rates.fixed", problems)
    fixed |= _fixed(rates, "compare.rates", problems)
    if (source or fixed) and not currency:
        problems.lacks("compare.currency", "this is missing; name the currency to convert to")
    return Compare(
        shops=tuple(_shop(name, fields or {}, problems) for name, fields in mapped.items()),
        currency=currency,
        rates=source,
        base=problems.read("compare.rates.base", base, _currency) or "EUR",
        fixed=fixed,
        aliases=data.get("aliases") or {},
    )


def ignoring_rates(sink: Deliver) -> Deliver:
    """A new rate that moves no price by a cent is no event, unless the sink watches for it."""
    daily = DATES if "rate" in sink.watch else (*DATES, "rate")
    return replace(sink, ignore=(*sink.ignore, *daily))


def _shop(name: str, fields: dict[str, Any], problems: Problems) -> Shop:
    named = {role: field for role, field in fields.items() if isinstance(field, str)}
    spec = named.pop("spec", name)
    if problem := name_problem(name):
        problems.add(f"compare.shops.{name}", problem)
    constants = {role: f.get("const") for role, f in fields.items() if isinstance(f, dict)}
    if "currency" in constants:
        path = f"compare.shops.{name}.currency"
        constants["currency"] = problems.read(path, constants["currency"], _currency)
    return Shop(name, spec, named, constants)


def _fixed(rates: dict[str, Any], path: str, problems: Problems) -> dict[str, Decimal]:
    for code in rates:
        if not _CODE.fullmatch(code):
            problems.add(f"{path}.{code}", f"{quoted(code)} is not a currency's code, such as GBP")
    return {code.upper(): Decimal(rate) for code, rate in rates.items()}


def _currency(text: str) -> str:
    if not _CODE.fullmatch(text):
        raise ValueError("write a currency's code, such as EUR")
    return text.upper()
