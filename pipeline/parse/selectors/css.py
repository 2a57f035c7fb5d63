"""CSS selectors, translated to XPath."""

import re
from typing import Any

from cssselect import SelectorError
from cssselect.xpath import XPathExpr
from parsel.csstranslator import GenericTranslator, HTMLTranslator

from pipeline.model.errors import SpecError

_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
# An element stands for all of its text, so `::text` adds nothing to it.
_TEXT = re.compile(rf"({_QUOTED})|(?:(?<=\S)\s+\*?)?::text\b")
_NOT_ANY = re.compile(rf"""({_QUOTED})|:not\(([^()"']*,[^()"']*)\)""")
_ATTRIBUTE = re.compile(r"::attr\([^()]*\)")
_BY_POSITION = re.compile(r"[a-z][a-z0-9]*:(?:nth|first|last|only)-[^,]*")
_ONLY_DOWNWARD = re.compile(r"[+~]|:(?:scope|has|not|is|where|matches)\b", re.I)
_ROW_GROUPS = ("thead", "tbody", "tfoot")


class _Prefixes:
    """Matches `g|price` by the prefix that the page itself writes, so none need be declared."""

    def xpath_element(self, selector: Any) -> Any:
        xpath: XPathExpr = super().xpath_element(selector)  # type: ignore[misc]
        if selector.namespace not in (None, "*") or ":" in (selector.element or ""):
            name = ":".join(filter(None, [selector.namespace, selector.element or ""]))
            test = "name() = {}" if selector.element else "starts-with(name(), concat({}, ':'))"
            return _any_element(xpath, test, name)
        if selector.namespace and selector.element:
            return _any_element(xpath, "local-name() = {}", selector.element)
        return xpath


def _any_element(like: XPathExpr, test: str, name: str) -> XPathExpr:
    return type(like)(element="*", condition=test.format(GenericTranslator.xpath_literal(name)))


class _Html(_Prefixes, HTMLTranslator):
    pass


class _HtmlAsWritten(_Html):
    """Lets `table > tr`, written from the page's source, reach through the implied `tbody`."""

    def xpath_child_combinator(self, left: XPathExpr, right: XPathExpr) -> XPathExpr:
        if right.element == "tr" and left.element not in _ROW_GROUPS:
            return left.join("/tbody/", right)
        return super().xpath_child_combinator(left, right)


class _Xml(_Prefixes, GenericTranslator):
    pass


class _XmlAnyPrefix(_Xml):
    """Lets `price` find `g:price` where there is no plain `price`."""

    def xpath_element(self, selector: Any) -> Any:
        xpath = super().xpath_element(selector)
        if xpath.element == "*":
            return xpath
        return _any_element(xpath, "local-name() = {}", selector.element)


class _Upward:
    """Finds `a b` as each `b` with an `a` above it, which on a whole page means the same.

    Going down instead, libxml2 takes quadratic time to merge what it finds under each `a`.
    """

    def xpath_descendant_combinator(self, left: XPathExpr, right: XPathExpr) -> XPathExpr:
        return right.add_condition(f"ancestor::{left}")

    def xpath_child_combinator(self, left: XPathExpr, right: XPathExpr) -> XPathExpr:
        return right.add_condition(f"parent::{left}")


class _HtmlPage(_Upward, _Html):
    pass


class _XmlPage(_Upward, _Xml):
    pass


def css_to_xpaths(selector: str, *, xml: bool, whole_page: bool) -> list[str]:
    """The XPath of a selector, then those to try if it matches nothing. Raises SpecError."""
    css = _TEXT.sub(lambda found: found[1] or "", selector.strip()) or ":scope"
    if css.startswith((">", "+", "~")):
        css = f":scope {css}"
    css = _NOT_ANY.sub(lambda found: found[1] or _not_each(found[2]), css)
    if not xml:  # HTML's parser has put the names of attributes in lower case
        css = _ATTRIBUTE.sub(lambda found: found[0].lower(), css)
    strict, loose, upward = (
        (_Xml, _XmlAnyPrefix, _XmlPage) if xml else (_Html, _HtmlAsWritten, _HtmlPage)
    )
    try:
        # `div:nth-child(2)` means a part of the row, also in the row that is itself a second div.
        axis = "descendant::" if _BY_POSITION.fullmatch(css) else "descendant-or-self::"
        may_differ = xml or re.search(r"(?i)\btr\b", css)
        first = strict().css_to_xpath(css, axis)
        second = loose().css_to_xpath(css, axis) if may_differ else first
        others = [second] if second != first else []
        if whole_page and not _ONLY_DOWNWARD.search(css):
            first = upward().css_to_xpath(css)
        return [first, *others]
    except (SelectorError, RecursionError) as error:
        raise SpecError(f"{selector!r} is not a CSS selector ({error}){_hint(css)}") from None


def _not_each(selectors: str) -> str:
    """cssselect takes only one selector in `:not()`."""
    return "".join(f":not({selector.strip()})" for selector in selectors.split(","))


def _hint(css: str) -> str:
    if css.startswith(("/", "./", "(", "@")):
        return "; for XPath, write {xpath: ...}"
    if re.search(r"\w:\w", css):
        return "; write a namespace as g|price, and an attribute as a::attr(href)"
    return ""
