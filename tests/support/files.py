"""Workbooks, PDFs and archives, made from rows."""

import zlib
from html import escape
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook

LINE = 20  # points from one row of a PDF to the next


def zipped(members):
    out = BytesIO()
    with ZipFile(out, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def xlsx(sheets, edit=lambda workbook: None):
    workbook = Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    edit(workbook)
    out = BytesIO()
    workbook.save(out)
    return out.getvalue()


def ods(rows, repeated=1):
    def cell(value):
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        text = f"<text:p>{escape(str(value))}</text:p>"
        return f"<table:table-cell office:value-type={kind}>{text}</table:table-cell>"

    line = '<table:table-row table:number-rows-repeated="{}">{}</table:table-row>'
    body = "".join(line.format(repeated, "".join(map(cell, row))) for row in rows)
    body += line.format(10**6, '<table:table-cell table:number-columns-repeated="1024"/>')
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Prices">{body}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<a/>", "content.xml": content})


def drawn(rows, *, ruled, striped=False):
    """A page's commands. A row of one cell is a title, and a line feed wraps a cell."""
    commands, top = [], 800
    width = 150 * max(map(len, rows))
    for number, row in enumerate(rows):
        height = LINE + 10 * max((str(cell).count("\n") for cell in row), default=0)
        for column, cell in enumerate(row):
            left = 30 + 150 * column
            for n, line in enumerate(str(cell).split("\n")):
                commands.append(f"BT /F 9 Tf {left + 4} {top - 13 - 10 * n} Td ({line}) Tj ET")
            if striped and number % 2:
                commands.insert(0, f"q 0.9 g {left} {top - height} 150 {height} re f Q")
            if ruled:
                commands.append(f"{left} {top - height} {width // len(row)} {height} re S")
        top -= height
    return "\n".join(commands)


PICTURE = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"


def pdf(*pages, trailer=""):
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for page in pages:
        data = zlib.compress(page.encode("latin-1")).decode("latin-1")
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources{font}"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(data)}/Filter/FlateDecode>>\nstream\n{data}\nendstream",
        ]
    text, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(text)}\n"
    return f"{text}{table}{end}%%EOF\n".encode("latin-1")
