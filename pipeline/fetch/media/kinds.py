"""What a downloaded file is, by its first bytes. A site's word only chooses among look-alikes."""

import mimetypes
import re
from functools import cache

import filetype

from pipeline.fetch.answers import without_bom
from pipeline.model.errors import PageError
from pipeline.model.record import Record

HEAD_BYTES = 16_384

_TEXTS = {
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "txt": "text/plain",
    "md": "text/markdown",
    "ics": "text/calendar",
    "vtt": "text/vtt",
    "json": "application/json",
    "xml": "application/xml",
}
_OFFICE_XML = "application/vnd.openxmlformats-officedocument"
# Containers whose first bytes need not tell which program they are for.
_CONTAINERS = {
    b"PK\x03\x04": {
        "docx": f"{_OFFICE_XML}.wordprocessingml.document",
        "xlsx": f"{_OFFICE_XML}.spreadsheetml.sheet",
        "pptx": f"{_OFFICE_XML}.presentationml.presentation",
    },
    b"\xd0\xcf\x11\xe0": {
        "doc": "application/msword",
        "xls": "application/vnd.ms-excel",
        "ppt": "application/vnd.ms-powerpoint",
    },
}
_BINARY = re.compile(rb"[\x00-\x08\x0b\x0e-\x19\x1c-\x1f]")
# Real signatures that may be followed by text alone. A CSV that starts with "BMW" is no bitmap.
_SIGNED_TEXT = re.compile(rb"%PDF|%!PS|\{\\rtf|GIF8[79]a|.{0,3}[\x80-\xff]", re.DOTALL)
_LATE_PDF = re.compile(rb"\s*%PDF-")
_PROLOGUE = re.compile(
    r"(?:\s+|<\?[^>]*>|<!--.*?-->|<!doctype\s(?!html)[^>\[]*(?:\[.*?\]\s*)?>)*+", re.S
)
_ROOT = re.compile(r"<(?:[\w.-]+:)?([!\w.-]+)")
_HTML = re.compile(r"<(?:!doctype\s+html|html)[\s>]")
_HTML_ROOTS = re.compile(r"head|body|title|meta|script|style|div|span|center|h[1-6]|br|pre|[abp]")
_NEVER_TEXT = re.compile(r"image/|audio/|video/|application/(?:pdf|zip|msword|vnd\.)")


class FileType(Record, frozen=True):
    extension: str
    content_type: str

    @property
    def kind(self) -> str:
        family = self.content_type.partition("/")[0]
        return family if family in ("image", "audio", "video") else "document"


class Claim(Record, frozen=True):
    """What the site says that a file is."""

    url: str
    header: str | None  # Content-Type
    picture: bool

    @property
    def extension(self) -> str:
        name = self.url.partition("?")[0].rpartition("/")[2]
        return name.rpartition(".")[2].lower() if "." in name else ""

    @property
    def content_type(self) -> str:
        declared = (self.header or "").partition(";")[0].strip().lower()
        return "application/xml" if declared == "text/xml" else declared

    def among(self, types: dict[str, str]) -> FileType | None:
        declared = (name for name, known in types.items() if known == self.content_type)
        name = self.extension if self.extension in types else next(declared, None)
        return FileType(name, types[name]) if name else None


_SVG = FileType("svg", "image/svg+xml")
_PDF = FileType("pdf", "application/pdf")
_PLAIN = FileType("txt", "text/plain")
_UNKNOWN = FileType("bin", "application/octet-stream")


def identify(head: bytes, claim: Claim) -> FileType:
    """Raises PageError for what a site sends in place of a file."""
    if not head.strip():
        raise PageError("it is empty")
    head = without_bom(head)
    if _LATE_PDF.match(head):
        return _PDF
    binary = _BINARY.search(head) is not None
    match = filetype.guess(head) if binary or _SIGNED_TEXT.match(head) else None
    if match and match.extension != "zip":
        return FileType(match.extension.lower(), match.mime)
    if contained := claim.among(_CONTAINERS.get(head[:4], {})):
        return contained
    if match:
        return FileType(match.extension, match.mime)
    text = head.decode(errors="replace")
    return _UNKNOWN if binary and not text.lstrip().startswith("<") else _of_text(text, claim)


def _of_text(text: str, claim: Claim) -> FileType:
    text = text.lower()
    prologue = _PROLOGUE.match(text)
    tag = _ROOT.match(text, prologue.end() if prologue else 0)
    root = tag[1] if tag else ""
    if root == "svg":
        return _SVG
    found = claim.among(_TEXTS) or _PLAIN
    is_xml = found.extension == "xml" or text.lstrip().startswith("<?xml")
    if root in ("html", "!doctype") or (
        not is_xml and (_HTML.search(text, 0, 1024) or _HTML_ROOTS.fullmatch(root))
    ):
        raise PageError("the site sent an HTML page in place of the file")
    if promised := _promise(claim):
        raise PageError(f"the site sent text in place of {promised}")
    if root and is_xml and found.extension in ("xml", "txt"):
        return FileType("xml", _TEXTS["xml"])
    if found.extension in ("csv", "tsv") and (root or text.lstrip().startswith('{"')):
        raise PageError("the site sent XML or JSON in place of a table")
    return found


def _promise(claim: Claim) -> str | None:
    """What the link stands for, if text cannot be that."""
    if claim.picture:
        return "a picture"
    if claim.extension in _TEXTS:  # servers call a CSV file an Excel sheet
        return None
    claimed = (_types_by_extension().get(f".{claim.extension}", ""), claim.content_type)
    return next(
        (f"a file of type {name[:80]}" for name in claimed if _NEVER_TEXT.match(name)), None
    )


@cache
def _types_by_extension() -> dict[str, str]:
    """Python's own table and the library's, since the machine's would differ between machines."""
    known = {f".{kind.extension}": kind.mime for kind in filetype.types}
    return mimetypes.MimeTypes().types_map[True] | known
