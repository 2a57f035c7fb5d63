"""A user's text file, whichever editor or spreadsheet saved it."""

import json
import re
from pathlib import Path

from pipeline.model.errors import SpecError
from pipeline.model.wording import size

_NOT_TEXT = (
    (b"PK\x03\x04", "an Excel workbook (.xlsx) or another zip archive"),
    (b"\xd0\xcf\x11\xe0", "an Excel or Word file"),
    (b"{\\rtf", "a rich-text document"),
    (b"%PDF-", "a PDF document"),
    (b"\x1f\x8b", "a gzip archive"),
)
_SAVE_AGAIN = "save it as plain text or CSV, in UTF-8"


def read_text(path: Path, limit: int, shown: str | None = None) -> str:
    """The file's text with plain line feeds. Errors call the file `shown`, or else `path`."""
    shown = shown or str(path)
    try:
        if path.exists() and not path.is_file():
            raise SpecError(f"{shown}: this is not a file")
        with path.open("rb") as file:
            body = file.read(limit + 1)
    except FileNotFoundError:
        raise SpecError(f"{shown}: there is no such file") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise SpecError(f"{shown}: the file cannot be read: {reason}") from None
    if len(body) > limit:
        raise SpecError(f"{shown}: the file is over the limit of {size(limit)}; split it")
    return decode(body, shown)


def decode(body: bytes, shown: str) -> str:
    """UTF-8, UTF-16 or windows-1252 bytes as text."""
    for magic, kind in _NOT_TEXT:
        if body.startswith(magic):
            raise SpecError(f"{shown}: this is {kind}, not text; {_SAVE_AGAIN}")
    encoding = encoding_of(body)
    try:
        text = plain_lines(body.decode(encoding))
    except UnicodeDecodeError as error:
        line = plain_lines(error.object[: error.start].decode(encoding, "replace")).count("\n") + 1
        raise SpecError(
            f"{shown}:{line}: the text is damaged or in an unknown encoding; {_SAVE_AGAIN}"
        ) from None
    if control := re.search(r"[\x00-\x08\x0e-\x1f]", text):
        line = text.count("\n", 0, control.start()) + 1
        raise SpecError(
            f"{shown}:{line}: found the control character {control[0]!a}; {_SAVE_AGAIN}"
        )
    return text


def plain_lines(text: str) -> str:
    """Line feeds only, without byte-order marks (joined files have several) or DOS's end mark."""
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n").removesuffix("\x1a")


def encoding_of(body: bytes) -> str:
    """UTF-8, -16 or -32 by the first bytes, or windows-1252 if that alone makes sense of it."""
    encoding = json.detect_encoding(body)
    return "cp1252" if encoding == "utf-8" and _is_western(body) else encoding


def _is_western(body: bytes) -> bool:
    """Whether it has stray high bytes only: no UTF-8, and no words in another alphabet."""
    return body.decode("utf-8", "ignore").isascii() and not re.search(rb"[\xa1-\xff]{4}", body)
