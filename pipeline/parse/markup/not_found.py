"""Telling a page that says it does not exist, though its server answered 200."""

import re

from pipeline.parse.document import Document
from pipeline.parse.markup.text import text_of

# A whole heading, or a whole part of a title. A manual's page on "404 Not Found" is a real one.
_NOT_FOUND = re.compile(
    r"""\W*(?:(?:oops|sorry|error|404)\W*)*(?:
      (?:page|product|item|article)\ not\ found
    | (?:this|that|the)\ (?:page|product|item)\ (?:could\ not|cannot|can.t)\ be\ found
    | (?:seite|artikel|produkt)\ nicht\ gefunden | page\ (?:introuvable|non\ trouvée)
    | página\ (?:no|não)\ encontrada | pagina\ (?:non\ trovata|niet\ gevonden)
    | (?:error|fehler|erreur)\ 404
    )\W*(?:404\W*)?""",
    re.VERBOSE | re.IGNORECASE,
)
_TITLE_PARTS = re.compile(r"\s[|–—·-]\s")
_LONGEST_HEADING = 80


def says_not_found(document: Document) -> bool:
    if document.kind != "html":
        return False
    title, heading = (next(document.root.iter(tag), None) for tag in ("title", "h1"))
    texts = _TITLE_PARTS.split(title.text or "") if title is not None else []
    texts += [text_of(heading)] if heading is not None else []
    return any(len(text) <= _LONGEST_HEADING and _NOT_FOUND.fullmatch(text) for text in texts)
