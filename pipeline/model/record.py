"""The base of all records, and their one JSON form."""

import hashlib
from decimal import Decimal
from functools import cache
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")


class Record(msgspec.Struct, frozen=True):
    """An immutable record that `to_json` and `from_json` carry without loss."""


_ENCODER = msgspec.json.Encoder(decimal_format="number")


def to_json(value: object) -> bytes:
    """Compact JSON in which a Decimal is a number with exactly its digits."""
    return _ENCODER.encode(value)


def to_document(value: object) -> bytes:
    """Indented JSON, for a file or a terminal that people read."""
    return msgspec.json.format(to_json(value), indent=2) + b"\n"


@cache
def _decoder(kind: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(kind, float_hook=Decimal)


def from_json(text: bytes | str, kind: type[T]) -> T:
    """The inverse of `to_json`. An untyped number with a fraction becomes a Decimal."""
    hashable: Any = kind
    value: T = _decoder(hashable).decode(text)
    return value


def digest_of(*values: object) -> str:
    """The SHA-256 of the values' JSON form."""
    return hashlib.sha256(to_json(values)).hexdigest()
