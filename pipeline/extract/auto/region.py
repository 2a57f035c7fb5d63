"""Where a shop is, as far as that decides what `$`, `kr` and `1.299` mean on its pages."""

import re
from decimal import Decimal
from urllib.parse import urlsplit

from msgspec.structs import replace

from pipeline.extract.auto import facts
from pipeline.parse.document import Document
from pipeline.parse.values import Context, territory_locale

_TAG = re.compile(r"([a-zA-Z]{2,3})(?:[-_]([a-zA-Z]{2}))?\b")
# Country domains that are sold to the whole world.
_GENERIC = frozenset({"ai", "cc", "co", "fm", "gg", "io", "me", "to", "tv", "ws"})


class Region:
    def __init__(self, document: Document, context: Context) -> None:
        self._context = replace(context, base_url=document.base_url, machine=False)
        self._document = document
        self.machine = replace(self._context, machine=True)

    def price(self, text: str) -> Decimal | None:
        """Under the spec's locale, else as the text alone says, else under the page's language."""
        context = self._context
        amount = facts.price(text, context)
        if amount is None and context.locale:
            amount = facts.price(text, replace(context, locale=None))
        if amount is None and (locale := self._page_locale()):
            amount = facts.price(text, replace(context, locale=locale))
        return amount

    def currency(self, text: object) -> str | None:
        if not isinstance(text, str):
            return None
        plain = "€" in text or (len(text) == 3 and text.isalpha() and text.isascii())
        locale = self._context.locale or (None if plain else self._page_locale())
        code: str | None = facts.typed("currency", text, replace(self._context, locale=locale))
        return code

    def _page_locale(self) -> str | None:
        root = self._document.root
        declared = _TAG.match(root.get("lang", "")) if self._document.kind == "html" else None
        language, territory = declared.groups() if declared else (None, None)
        domain = (urlsplit(self._document.url).hostname or "").rpartition(".")[2]
        if len(domain) == 2 and domain.isalpha() and domain not in _GENERIC:
            # Themes say en-US wherever the shop is, so the domain knows better.
            territory = "gb" if domain == "uk" else domain
        return territory_locale(language, territory) if language or territory else None
