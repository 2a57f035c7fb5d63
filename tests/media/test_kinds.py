import io
import random
import zipfile

import pytest

from pipeline.fetch.media.kinds import Claim, identify
from pipeline.model.errors import PageError
from tests.media.gallery import jpeg, png


def zipped(*names):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name in names:
            archive.writestr(name, "x")
    return out.getvalue()


def extension_of(body, name, header=None, picture=False):
    head = body.encode() if isinstance(body, str) else body
    return identify(head, Claim(f"https://shop.example/{name}", header, picture)).extension


OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)
SVG = """\ufeff<?xml version="1.0"?><!-- <html> -->
<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "x" [<!ENTITY a "b">]><svg xmlns="x"/>"""


@pytest.mark.parametrize(
    ("body", "name", "header", "extension"),
    [
        (png(), "a.jpg", "text/html", "png"),
        (jpeg(), "a.php?x=1.exe", None, "jpg"),
        (b"RIFF\x10\0\0\0WEBPVP8 ", "a.jpg", "image/jpeg", "webp"),
        (b"GIF89a\1\0\1\0", "a", None, "gif"),
        (SVG, "logo", "text/plain", "svg"),
        ("%PDF-1.4\n1 0 obj", "get", "application/octet-stream", "pdf"),
        ("\r\n%PDF-1.7\n", "get", None, "pdf"),
        ("{\\rtf1\\ansi}", "a.doc", None, "rtf"),
        (zipped("[Content_Types].xml", "word/document.xml"), "get", None, "docx"),
        (zipped("[Content_Types].xml", "xl/workbook.xml"), "a.docx", None, "xlsx"),
        (zipped("customXml/1.xml", "xl/workbook.xml"), "a.XLSX", None, "xlsx"),
        (zipped("a.txt"), "a.png", None, "zip"),
        (OLE, "get", "application/msword", "doc"),
        ("BMW,3\nGIFT,4\n", "cars.csv", "application/vnd.ms-excel", "csv"),
        ("ÿé;prix\n".encode("cp1252"), "export", "text/csv; charset=latin1", "csv"),
        ("a\tb\n".encode("utf-16"), "a.tsv", None, "tsv"),
        ("name,text\nMug,<p>Tall</p>\n", "a.csv", "text/html", "csv"),
        ('{"a": 1}', "data", "application/json", "json"),
        ("<?xml version='1.0'?><b>1</b>", "feed", "text/xml", "xml"),
        ("echo hello", "run.sh", "application/x-sh", "txt"),
        (b"\1\2\3\0", "a.png", "image/png", "bin"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_the_type_comes_from_the_content(body, name, header, extension):
    assert extension_of(body, name, header) == extension


@pytest.mark.parametrize(
    ("body", "name", "header"),
    [
        ("", "a.png", "image/png"),
        ("\n <!doctype HTML><svg></svg>", "a.svg", "image/svg+xml"),
        ("<?xml version='1.0'?><html xmlns='x'>", "a.xml", "application/xml"),
        ("<!-- x --><h1>Not found</h1>", "a.csv", "text/csv"),
        ("Warning: no file\n<html><body>", "get", "text/html"),
        ("<html>Sorry".encode("utf-16"), "get", None),
        (b"<html>\0\1", "a.png", None),
        ("Not found", "a.webp", "text/plain"),
        ("Not found", "get", "application/pdf"),
        ('{"error": "expired"}', "a.xlsx", "application/json"),
        ('{"error": "expired"}', "a.csv", "application/json"),
        ("<?xml version='1.0'?><Error>NoSuchKey</Error>", "a.jpg", "application/xml"),
    ],
)
def test_an_error_message_is_not_taken_for_the_file(body, name, header):
    with pytest.raises(PageError):
        extension_of(body, name, header)


def test_text_is_no_picture_whatever_its_address():
    with pytest.raises(PageError, match="in place of a picture"):
        extension_of('{"error": 1}', "image?id=3", "application/json", picture=True)


def test_any_bytes_give_a_plain_extension_or_a_refusal():
    draw = random.Random(9)
    starts = [b"", b"PK\3\4", b"RIFF", b"\0\0\0\x18ftyp", b"\x1aE\xdf\xa3", png()[:8], b"<!--", OLE]
    for _ in range(1000):
        head = draw.choice(starts) + draw.randbytes(draw.randrange(40))
        try:
            assert extension_of(head, "a../../x").isalnum()
        except PageError:
            continue
