"""Whether two elements in different rows play the same part."""

from lxml import etree

from pipeline.learn.search.labels import label_before
from pipeline.learn.search.names import classes, meaningful
from pipeline.learn.search.scopes import RowScope
from pipeline.parse.markup.text import Element

Role = tuple[object, frozenset[str], str | None]


def role_of(element: Element, scope: RowScope) -> Role:
    return scope.document.once(_role, element, getattr(scope.node, "tag", None) in ("tr", "dt"))


def same_role(one: Element, its_scope: RowScope, other: Element, scope: RowScope) -> bool:
    ours, theirs = role_of(one, its_scope), role_of(other, scope)
    return ours == theirs or (ours[2] == theirs[2] and bool(meaningful(one) & meaningful(other)))


def other_role(one: Element, its_scope: RowScope, other: Element, scope: RowScope) -> bool:
    """Whether they certainly differ: they have other labels, or some row has both kinds."""
    if same_role(one, its_scope, other, scope):
        return False
    ours, theirs = role_of(one, its_scope), role_of(other, scope)
    if ours[2] and theirs[2] and ours[2] != theirs[2]:
        return True
    return theirs in _roles_in(its_scope) or ours in _roles_in(scope)


def _role(element: Element, headed: bool) -> Role:
    """A row's own `th` or `dt` is its name rather than a label."""
    return element.tag, frozenset(classes(element)), None if headed else label_before(element)


def _roles_in(scope: RowScope) -> set[Role]:
    return scope.document.once(_all_roles, scope)


def _all_roles(scope: RowScope) -> set[Role]:
    parts = (scope.node, *scope.tail) if isinstance(scope.node, Element) else ()
    return {role_of(element, scope) for part in parts for element in part.iter(etree.Element)}
