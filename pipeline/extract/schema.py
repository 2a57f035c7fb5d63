"""`extract.schema`, applied to a row. A null field is an absent one, so only `required` minds it.

jsonschema-rs screens every row; jsonschema, which is slower to load and to run, explains failures.
"""

from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn

import jsonschema_rs

from pipeline.model.errors import SpecError
from pipeline.model.record import from_json, to_json
from pipeline.model.row import Data, FieldError, clipped
from pipeline.model.wording import printable

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator

# jsonschema would accept any text for most formats, run a pattern without a limit and divide
# inexactly, so for these keywords it asks the screen.
_DELEGATED = {
    "format": "{value} is not a valid {rule}",
    "pattern": "{value} does not match {rule!r}",
    "multipleOf": "{value} is not a multiple of {rule}",
}


class RowSchema:
    """Raises SpecError if the schema does not compile."""

    def __init__(self, schema: dict[str, Any]) -> None:
        self._schema = from_json(to_json(schema), dict[str, Any])  # no floats
        try:
            self._screen = _screen(self._schema)
        except (ValueError, jsonschema_rs.ReferencingError) as error:
            place = ".".join(map(str, getattr(error, "instance_path", ())))
            reason = printable(str(error).partition("\n")[0], 300)
            raise SpecError(f"{place}: {reason}" if place else reason) from None

    def errors(self, data: Data) -> list[FieldError]:
        present = {name: value for name, value in data.items() if value is not None}
        if self._screen.is_valid(present):
            return []
        return self.explain(present) or [FieldError(None, "the row does not fit the schema", None)]

    def explain(self, present: Data) -> list[FieldError]:
        found = (e for error in self._explainer.iter_errors(present) for e in _by_field(error))
        return list(dict.fromkeys(found))

    @cached_property
    def _explainer(self) -> "Validator":
        from jsonschema import Draft202012Validator, validators
        from referencing import Registry

        base = validators.validator_for(self._schema, default=Draft202012Validator)
        exact = validators.extend(  # type: ignore[no-untyped-call]
            base,
            {keyword: _delegate(keyword) for keyword in _DELEGATED},
            type_checker=base.TYPE_CHECKER.redefine("integer", _is_integer),
        )
        # With `$schema` left in, a `$ref` to the root would switch back to the standard validator.
        schema = {key: value for key, value in self._schema.items() if key != "$schema"}
        validator: Validator = exact(schema, registry=Registry())
        return validator


def _screen(schema: dict[str, Any]) -> jsonschema_rs.Validator:
    return jsonschema_rs.validator_for(
        schema, validate_formats=True, ignore_unknown_formats=False, retriever=_refuse
    )


def _refuse(uri: str) -> NoReturn:
    raise ValueError("nothing outside the schema is loaded; copy that part into $defs")


def _is_integer(_: object, value: object) -> bool:
    return type(value) is int or (isinstance(value, Decimal) and value == value.to_integral_value())


def _delegate(keyword: str) -> Callable[..., Iterator["ValidationError"]]:
    from jsonschema import ValidationError

    screens: dict[Any, jsonschema_rs.Validator] = {}

    def check(_: object, rule: Any, value: Any, __: object) -> Iterator[ValidationError]:
        if rule not in screens:
            screens[rule] = _screen({keyword: rule})
        if not screens[rule].is_valid(value):
            yield ValidationError(_DELEGATED[keyword].format(value=repr(value), rule=rule))

    return check


def _by_field(error: "ValidationError") -> Iterator[FieldError]:
    row: Any = error.instance
    rule: Any = error.validator_value
    if error.absolute_path:
        yield FieldError(str(error.absolute_path[0]), _message(error), clipped(row))
    elif error.validator == "required":
        yield from (_missing(name) for name in rule if name not in row)
    elif error.validator in ("dependentRequired", "dependencies"):
        needed = (name for given, names in rule.items() if given in row for name in names)
        yield from (_missing(name) for name in needed if name not in row)
    elif error.context:
        for cause in error.context:
            for found in _by_field(cause):
                message = f"{found.message} (and no other choice of {error.validator} fits)"
                yield FieldError(found.field, message, found.raw)
    elif extra := _unlisted(error):
        yield from (
            FieldError(n, "the schema allows no such field", clipped(row[n])) for n in extra
        )
    else:
        yield FieldError(None, f"the row breaks the schema's {error.validator}", None)


def _unlisted(error: "ValidationError") -> list[str]:
    row: Any = error.instance
    if error.validator not in ("additionalProperties", "unevaluatedProperties"):
        return []
    return [name for name in row if repr(name) in error.message]


def _missing(name: str) -> FieldError:
    return FieldError(name, "is required, but the page gave no value", None)


def _message(error: "ValidationError") -> str:
    message = error.message.replace(repr(error.instance), printable(repr(error.instance), 80), 1)
    head, *numbers = message.split("Decimal('")
    return printable(head + "".join(number.replace("')", "", 1) for number in numbers), 300)
