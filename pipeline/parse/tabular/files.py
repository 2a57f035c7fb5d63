"""A downloaded file as tables. Its bytes tell its format, since names and Content-Types do not."""

import gzip
import re
import zlib
from collections.abc import Iterator
from fnmatch import fnmatchcase
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from pipeline.model.errors import PageError
from pipeline.model.wording import printable, size
from pipeline.parse.encoding import decode, is_binary
from pipeline.parse.tabular.columns import position_in
from pipeline.parse.tabular.delimited import delimited_table, is_delimited
from pipeline.parse.tabular.pdf import pdf_sheets
from pipeline.parse.tabular.sheets import SheetTable, Wanted
from pipeline.parse.tabular.workbooks import sheets_of

MAX_UNPACKED_BYTES = 200_000_000
MAX_MEMBERS = 1000
MAX_NESTING = 3  # as of a workbook, which is a ZIP file itself, in a ZIP file in a gzip file
ANY_TABLE = "table"  # what `table: true` is stored as

_GZIP, _ZIP, _PDF, _OLE = b"\x1f\x8b", b"PK\x03\x04", b"%PDF-", b"\xd0\xcf\x11\xe0"
_DAMAGE = (BadZipFile, OSError, EOFError, zlib.error, NotImplementedError, ValueError, IndexError)
_SNIFFED_BYTES = 65_536
_PAGE = re.compile(r"""\s*(?:<(?![\w ]+>[\t;|,])|\{|\[\s*[\]\d]|[^\r\n,;]{0,80}[{\[]\s*["{\[])""")
_MARKUP = re.compile(r"<(?:html|body|table|tr|div)\b", re.I)
# A server adds these to every file, whatever its bytes are.
_DEFAULT_CHARSET = re.compile(r"""charset\W*(?:utf-?8|iso-8859-1|us-ascii)\b""", re.I)


def is_packed(body: bytes) -> bool:
    """Whether it is a workbook, a PDF or an archive."""
    return body[:1024].lstrip().startswith((_GZIP, _ZIP, _PDF, _OLE))


def is_table_file(body: bytes, content_type: str | None) -> bool:
    """Text that is served as a page must look like a table; other text need only be no page."""
    if is_packed(body):
        return True
    start = decode(body[:_SNIFFED_BYTES], "charset=latin1")[0]  # UTF-16 has its mark
    if _PAGE.match(start) or is_binary(start):
        return False
    if re.search("html|[/+]xml|json|javascript", content_type or "html", re.I):
        return is_delimited(start) and not (_MARKUP.search(start) or _has_table_tag(body))
    return True


def _has_table_tag(body: bytes) -> bool:
    return b"<table" in body or b"<TABLE" in body


class TableFile:
    """Nothing is unpacked until its tables are asked for."""

    def __init__(self, body: bytes, content_type: str | None, encoding: str | None = None) -> None:
        self._body = body
        self._encoding = encoding
        self._content_type = None if _DEFAULT_CHARSET.search(content_type or "") else content_type

    def tables(self, name: str = ANY_TABLE, wanted: Wanted = ()) -> list[SheetTable]:
        """Those in the sheets or members of that name that have the `wanted` columns.

        A table that lacks only a few of them counts, so that its rows say what is missing.
        Raises PageError.
        """
        search = _FileWalk(name, wanted, self._encoding)
        try:
            tables = list(search.tables_in(self._body, self._content_type, "", 0))
        except _DAMAGE as error:
            raise PageError(f"it cannot be unpacked: {printable(str(error), 200)}") from None
        if not tables:
            raise PageError(search.why_none())
        most = max(table.found for table in tables)
        if not most and not all(position_in(name) for names in wanted for name in names):
            names = ", ".join(repr(names[0]) for names in wanted)
            widest = max(tables, key=lambda table: table.width)
            raise PageError(f"it has none of the columns {names}; it has {widest.describe()}")
        return [table for table in tables if 2 * table.found > most or not most]


class _FileWalk:
    """One walk through a file and the files in it."""

    def __init__(self, name: str, wanted: Wanted, encoding: str | None) -> None:
        self._encoding = encoding
        self._name = name
        self._wanted = wanted
        self._room = MAX_UNPACKED_BYTES
        self._passed_over: list[str] = []

    def why_none(self) -> str:
        if self._name == ANY_TABLE:
            return "it holds no CSV, workbook or PDF table"
        names = printable(", ".join(map(repr, self._passed_over)), 400) or "none"
        return f"it has no sheet or member {self._name!r}; it has {names}"

    def tables_in(
        self, body: bytes, content_type: str | None, member: str, depth: int
    ) -> Iterator[SheetTable]:
        """`member` is the file's name in its archive."""
        if depth > MAX_NESTING:
            raise PageError(f"its archives are nested more than {MAX_NESTING} deep")
        if body.startswith(_GZIP):
            yield from self.tables_in(self._gunzipped(body), None, member, depth + 1)
        elif body.startswith(_ZIP):
            yield from self._in_zip(body, member, depth)
        elif body.startswith(_OLE):
            yield from self._in_workbook(body, member)
        elif member and not self._is_chosen(member):
            return
        elif is_packed(body):
            yield from (SheetTable(sheet, self._wanted) for sheet in pdf_sheets(body))
        elif is_table_file(body, "text/plain"):
            text, _ = decode(body, content_type, override=self._encoding)
            yield delimited_table(member, text, self._wanted)

    def _in_workbook(self, body: bytes, member: str) -> Iterator[SheetTable]:
        whole = self._name == ANY_TABLE or (member and self._is_chosen(member))
        for name, shown, read in sheets_of(body):
            if shown if whole else self._is_chosen(name):
                yield SheetTable(read(), self._wanted)

    def _in_zip(self, body: bytes, member: str, depth: int) -> Iterator[SheetTable]:
        archive = ZipFile(BytesIO(body))
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        if len(entries) > MAX_MEMBERS:
            raise PageError(f"it has more than {MAX_MEMBERS:,} members")
        if any(entry.flag_bits & 1 for entry in entries):
            raise PageError("it is an encrypted ZIP file, and Winnow uses no password")
        names = archive.namelist()
        if "[Content_Types].xml" in names or "mimetype" in names:  # an office document
            self._spend(sum(entry.file_size for entry in entries))
            if damaged := archive.testzip():  # which also bears out the sizes
                raise BadZipFile(f"{damaged} is damaged")
            if not member or "content.xml" in names or any(n.startswith("xl/") for n in names):
                yield from self._in_workbook(body, member)
            return
        entries = [e for e in entries if not re.search(r"(?:^|/)(?:\.|__MACOSX/)", e.filename)]
        entries = [e for e in entries if self._is_chosen(e.filename)] or entries
        self._spend(sum(entry.file_size for entry in entries))
        for entry in entries:
            yield from self.tables_in(archive.read(entry), None, entry.filename, depth + 1)

    def _gunzipped(self, body: bytes) -> bytes:
        """It is measured first, so that a refusal takes no memory."""
        with gzip.GzipFile(fileobj=BytesIO(body)) as file:
            self._spend(file.seek(self._room + 1))
            file.rewind()
            return file.read()

    def _spend(self, unpacked: int) -> None:
        self._room -= unpacked
        if self._room < 0:
            raise PageError(f"it unpacks to more than the limit of {size(MAX_UNPACKED_BYTES)}")

    def _is_chosen(self, name: str) -> bool:
        """A member is named with or without its folder. `*` stands for a part that changes."""
        pattern = self._name.strip().casefold().replace("[", "[[]")
        spellings = (name, name.rpartition("/")[2])
        if self._name == ANY_TABLE or any(
            fnmatchcase(spelling.strip().casefold(), pattern) for spelling in spellings
        ):
            return True
        if name not in self._passed_over:
            self._passed_over.append(name)
        return False
