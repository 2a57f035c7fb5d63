"""Which product a page is about, and the address that stands for it."""

import re
from urllib.parse import parse_qsl, urlsplit

from pipeline.extract.auto.facts import AKIN_NAME, SAME_NAME, overlap, words
from pipeline.extract.auto.scene import Scene
from pipeline.extract.auto.schema import by_name
from pipeline.parse.document import Document
from pipeline.parse.structured.items import Item
from pipeline.parse.urls import identity, without_session

_SELECTS = re.compile(r"id$|sku|variant|prod|item|art|code|colou?r|size|attr|^[pv]\d?$", re.I)
_SLUG = re.compile(r"\w-\w+-\w|\d{3}")


def subject_items(
    items: list[Item], scene: Scene, titles: list[str], document: Document
) -> list[Item]:
    """The items of the one product that the page is about: none on a page that lists several."""
    groups = by_name([item for item in items if not _stands_beside(item, scene)])
    likeness = {name: max((overlap(name, t) for t in titles), default=1.0) for name in groups}
    if len(groups) == 1:
        [(name, group)] = groups.items()
        return group if not name or _may_be_subject(group[0], likeness[name], document) else []
    heading = words(scene.name)
    names = [name for name in groups if words(name) == heading]
    if not names:
        names = [name for name in groups if likeness[name] >= SAME_NAME]
        variants = scene.button is not None and all(heading <= words(name) for name in names)
        names = names if variants or (len(names) == 1 and scene.button) else []
    return [item for name in names for item in groups[name]]


def _stands_beside(item: Item, scene: Scene) -> bool:
    box = None if item.element is None else scene.layout.boxes.get(item.element)
    listed = any(not {"ListItem", "ItemList"}.isdisjoint(step.types) for step in item.lineage)
    return listed or bool(box and box.foreign)


def _may_be_subject(item: Item, likeness: float, document: Document) -> bool:
    """A page's only product is its own, unless its name is another and so is its address."""
    url = item.data.get("url")
    target = document.resolve(url) if isinstance(url, str) else None
    if target is None:
        return likeness > 0
    return likeness > AKIN_NAME or _path(target) == _path(document.url)


def own_address(url: str, declared: list[str | None]) -> str:
    """The address that the page declares, unless other products' pages may declare it too."""
    path = _path(url)
    for candidate in filter(None, declared):
        its_path, its_query = _path(candidate), _query(candidate)
        above = not its_query and (not its_path or path.startswith(f"{its_path}/"))
        dropped = [name for name, _ in _query(url) - its_query] if its_path == path else []
        # Without a slug or a number in the path, any parameter may be what names the product.
        if not above and not any(_SELECTS.search(n) or not _SLUG.search(path) for n in dropped):
            return candidate.partition("#")[0]
    return without_session(url)


def _query(url: str) -> set[tuple[str, str]]:
    return set(parse_qsl(urlsplit(identity(url)).query, keep_blank_values=True))


def _path(url: str) -> str:
    return urlsplit(identity(url)).path.rstrip("/")
