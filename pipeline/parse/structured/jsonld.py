"""JSON-LD, read into plain linked objects."""

import html
import re
from contextlib import suppress
from typing import Any

from pipeline.model.errors import PageError
from pipeline.parse.document import Document
from pipeline.parse.markup.text import Element
from pipeline.parse.structured.jmes import listed
from pipeline.parse.structured.json import Json, embedded_json
from pipeline.parse.structured.microdata import short_name
from pipeline.parse.structured.nextjs import pushes

Thing = dict[str, Any]

_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});")
# Two descriptions with one `@id` that differ in these are two things and a careless site.
_TELLING = ("name", "sku", "price", "gtin13")


class JsonLd:
    """A page's things. A reference is replaced by the thing itself, so the result has cycles."""

    def __init__(self, document: Document) -> None:
        self.tops: list[tuple[Thing, Element | None]] = []  # each with its script
        self.broken: list[tuple[str, PageError]] = []  # each script's text, and its fault
        self._document = document
        self._by_id: dict[str, Thing] = {}
        self._things: list[Thing] = []
        if document.kind == "json":
            self._add(document.root, None)
        else:
            for script in document.root.iter("script"):
                if "ld+json" in script.get("type", "").lower():
                    self._read(script.text or "", script)
                elif "__next_s" in (script.text or ""):
                    self._read_deferred(script)
        for thing in self._things:
            thing.update({name: self._linked(value) for name, value in thing.items()})

    def _read(self, text: str, script: Element) -> None:
        try:
            self._add(embedded_json(text), script)
        except PageError as error:
            self.broken.append((text, error))

    def _read_deferred(self, script: Element) -> None:
        """Next.js writes a script's attributes and text as data, and adds the script later."""
        with suppress(PageError):
            for _, attributes, *_ in pushes(script.text or "", "__next_s"):
                text = attributes.get("children") if isinstance(attributes, dict) else None
                if isinstance(text, str) and text.lstrip().startswith(("{", "[")):
                    self._read(text, script)

    def _add(self, value: Json, script: Element | None) -> None:
        for node in listed(value):
            if isinstance(node, list):
                self._add(node, script)
            elif isinstance(node, dict):
                own = self._clean({k: v for k, v in node.items() if k != "@graph"})
                if isinstance(own, dict) and own and not _is_reference(own):
                    self.tops.append((own, script))
                self._add(node.get("@graph"), script)

    def _clean(self, value: Json) -> Json:
        if isinstance(value, str):
            return _ENTITY.sub(lambda found: html.unescape(found[0]), value)
        if isinstance(value, list):
            return [member for one in value for member in listed(self._clean(one))]
        if not isinstance(value, dict):
            return value
        for wrapper in ("@value", "@list", "@set"):
            if wrapper in value:
                return self._clean(value[wrapper])
        thing = {short_name(k): self._clean(v) for k, v in value.items() if k != "@context"}
        if "@context" in value and "type" in thing:  # schema.org's context allows the alias
            thing.setdefault("@type", thing["type"])
        if types := [short_name(t) for t in listed(thing.get("@type")) if isinstance(t, str)]:
            thing["@type"] = types if len(types) > 1 else types[0]
        return thing if _is_reference(thing) else self._register(thing)

    def _register(self, thing: Thing) -> Thing:
        """The one object that stands for this thing, however many places describe it."""
        name = self._id_of(thing)
        known = self._by_id.setdefault(name, thing) if name else thing
        if known is thing or not _agree(known, thing):
            self._things.append(thing)
            return thing
        known.update({key: value for key, value in thing.items() if key not in known})
        return known

    def _id_of(self, thing: Thing) -> str | None:
        name = thing.get("@id")
        return self._document.resolve(name) or name if name and isinstance(name, str) else None

    def _linked(self, value: Json) -> Json:
        if isinstance(value, list):
            return [self._linked(member) for member in value]
        if isinstance(value, dict) and _is_reference(value):
            return self._by_id.get(self._id_of(value) or "", value)
        return value


def _is_reference(thing: Thing) -> bool:
    return "@id" in thing and thing.keys() <= {"@id", "@type"}


def _agree(one: Thing, other: Thing) -> bool:
    shared = [name for name in ("@type", *_TELLING) if name in one and name in other]
    return all(one[name] == other[name] for name in shared)
