"""`winnow matches`, `merge` and `split`: what waits for a person, and what the person says."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import filterfalse

from pipeline.compare.decisions import standing
from pipeline.compare.ids import resolve
from pipeline.model.comparison import Decision, Link, Ref, ref_in, ref_text
from pipeline.model.errors import NotFoundError, WinnowError
from pipeline.model.row import Data
from pipeline.model.spec import Compare
from pipeline.model.wording import shown
from pipeline.stages.run import decisions, specs
from pipeline.store.rows import products
from pipeline.store.workspace import Workspace

MAX_REASON_CHARACTERS = 2000


def comparison(workspace: Workspace, name: str) -> Compare:
    compare = specs.load(workspace, name).compare
    if compare is None:
        raise NotFoundError(f"{name} is no comparison: its spec has no `compare` section")
    return compare


def waiting(workspace: Workspace, name: str) -> list[Link]:
    """The conflicts and then the best suggestions, but none that was settled since the last run."""
    comparison(workspace, name)
    artifacts = workspace.artifacts(name)
    if not artifacts.built("suggestions.jsonl"):
        raise NotFoundError(f"{name} has no suggestions yet: `doit run spec:{name}` finds them")
    decided = standing(decisions.read(workspace, name))
    merged_with: defaultdict[Ref, list[Ref]] = defaultdict(list)
    for one in decided.merges:
        assert one.b
        merged_with[one.a].append(one.b)
        merged_with[one.b].append(one.a)

    def is_taken(ref: Ref, shop: str) -> bool:
        """A partner that has left the shop leaves its place free."""
        partners = (other for other in merged_with.get(ref, ()) if other[0] == shop)
        return any(row_of(workspace, name, other) for other in partners)

    def is_settled(link: Link) -> bool:
        taken = is_taken(link.a, link.b[0]) or is_taken(link.b, link.a[0])
        return taken or decided.parts([link.a], [link.b])

    links = filterfalse(is_settled, artifacts.lines("suggestions.jsonl", Link))
    return sorted(links, key=lambda link: not link.conflict)


def row_of(workspace: Workspace, name: str, ref: Ref) -> Data | None:
    """An offer as the comparison's current table has it."""
    return products.accepted_data(workspace.db, name, products.row_key(ref))


def product(workspace: Workspace, name: str, product_id: str) -> list[Data]:
    """The current rows of the product that has this id, or has had it."""
    known = products.ids(workspace.db, name)
    current = resolve(product_id, known)
    rows = [row_of(workspace, name, ref) for ref, held in known.items() if held == current]
    if not any(rows):
        raise NotFoundError(f"no shop of {name} lists a product {shown(product_id)} now")
    return [row for row in rows if row]


def merge(workspace: Workspace, name: str, one: str, other: str, reason: str) -> list[Decision]:
    """It takes back any split between the two products, which would keep them from joining."""
    a, b = _pair(workspace, name, one, other)
    decided = standing(decisions.read(workspace, name))
    theirs = set(_with(workspace, name, b))
    undone = [
        (ours, found)
        for ours in _with(workspace, name, a)
        for found in sorted(decided.split_from.get(ours, set()) & theirs)
    ]
    date, reason = _now(workspace), _reason(reason)
    made = [Decision("merge", *pair, date, reason) for pair in dict.fromkeys([(a, b), *undone])]
    decisions.add(workspace, name, made)
    return made


def split(
    workspace: Workspace, name: str, one: str, other: str | None, reason: str
) -> list[Decision]:
    """Without `other`, from each offer of its product. It stays free to match any others."""
    if other is None:
        a = _offer(workspace, name, one)
        others = [ref for ref in _with(workspace, name, a) if ref != a]
        if not others:
            raise WinnowError(
                f"{ref_text(a)} stands alone already. To turn down a suggestion, name both offers"
            )
    else:
        a, *others = _pair(workspace, name, one, other)
    made = [Decision("split", a, b, _now(workspace), _reason(reason)) for b in others]
    decisions.add(workspace, name, made)
    return made


def _with(workspace: Workspace, name: str, ref: Ref) -> Iterator[Ref]:
    """The offers of its product, and those merged with it since the last run."""
    known = products.ids(workspace.db, name)
    found = [ref, *(other for other, held in known.items() if held == known.get(ref))]
    for one in standing(decisions.read(workspace, name)).merges:
        if one.b and ref in (one.a, one.b):
            found += one.a, one.b
    return iter(dict.fromkeys(found))


def _pair(workspace: Workspace, name: str, one: str, other: str) -> tuple[Ref, Ref]:
    a, b = _offer(workspace, name, one), _offer(workspace, name, other)
    if a == b:
        raise WinnowError(f"{ref_text(a)} is named twice: name two offers")
    return a, b


def _offer(workspace: Workspace, name: str, text: str) -> Ref:
    shops = {shop.name: shop.spec for shop in comparison(workspace, name).shops}
    try:
        shop, key = ref_in(text)
    except ValueError as error:
        raise WinnowError(str(error)) from None
    if shop not in shops:
        raise NotFoundError(f"{name} has no shop {shown(shop)}: it has {', '.join(shops)}")
    if products.accepted_data(workspace.db, shops[shop], key) is None:
        raise NotFoundError(f"{shop} has no accepted row with the key {shown(key)}")
    return shop, key


def _reason(text: str) -> str:
    if len(text) > MAX_REASON_CHARACTERS:
        raise WinnowError(f"give the reason in at most {MAX_REASON_CHARACTERS:,} characters")
    return text


def _now(workspace: Workspace) -> str:
    return workspace.clock.stamp()
