"""What sites do that is not a fault. Each change takes a `Day` and returns the next."""

from dataclasses import dataclass, replace
from decimal import Decimal

from tests.benchmarks.drift.site import Site, cents


@dataclass(frozen=True)
class Day:
    site: Site
    items: tuple
    unlisted: tuple  # what turnover draws on
    number: int = 0
    pace: float = 0.1  # the share of prices that move on an ordinary day

    def change(self, chance, share, edit, least=0):
        """Edits each item with that probability, and at least so many."""
        chosen = {n for n in range(len(self.items)) if chance.random() < share}
        chosen |= set(chance.sample(range(len(self.items)), least))
        items = (edit(item) if n in chosen else item for n, item in enumerate(self.items))
        return replace(self, items=tuple(items))

    def sheets(self):
        return self.site.sheets(self.items, self.number)


def ordinary(day, chance):
    """The next day: some prices and much of the stock move, and a little else."""
    day = replace(day, number=day.number + 1)
    if "price" in day.site.slots:
        day = day.change(chance, day.pace, lambda item: _repriced(item, chance, 0.12))
        day = day.change(chance, 2 * day.pace, lambda item: _restocked(item, chance))
    if "rating" in day.site.slots:
        day = day.change(chance, 0.05, lambda item: _rerated(item, chance))
    day = day.change(chance, 0.002, lambda item: _corrected(item, chance))
    return _replaced(day, chance, sum(chance.random() < 0.01 for _ in day.items[1:]))


def _repriced(item, chance, by):
    return item.but(price=cents(float(item.facts["price"]) * chance.uniform(1 - by, 1 + by)))


def _restocked(item, chance):
    stock = item.facts["stock"]
    sold = max(stock - chance.randrange(1, 6), 0)
    return item.but(stock=sold if stock and chance.random() < 0.8 else stock + chance.randrange(30))


def _rerated(item, chance):
    return item.but(rating=round(min(item.facts["rating"] + chance.choice((-0.1, 0.1)), 5), 1))


def _corrected(item, chance):
    name = item.facts["name"]
    at = chance.randrange(len(name))
    edits = (name.title(), name[:at] + name[at + 1 :], f"{name} (2nd edition)", f"Classic {name}")
    return item.but(name=chance.choice(edits))


def _replaced(day, chance, gone, new=None):
    items = list(day.items)
    new = min(gone if new is None else new, len(day.unlisted))
    for _ in range(gone):
        items.pop(chance.randrange(len(items)))
    for item in day.unlisted[:new]:
        items.insert(chance.randrange(len(items) + 1), item)
    return replace(day, items=tuple(items), unlisted=day.unlisted[new:])


def repricing(day, chance):
    by = chance.uniform(0.03, 0.25)
    return day.change(chance, chance.uniform(0.5, 1), lambda i: _repriced(i, chance, by), least=1)


def inflation(day, chance):
    by = Decimal(chance.randrange(102, 111)) / 100
    return day.change(chance, 1, lambda item: item.but(price=cents(item.facts["price"] * by)))


def stock_churn(day, chance):
    def edit(item):
        other = chance.choice(day.items + day.unlisted).facts["stock"]
        return item.but(stock=other if chance.random() < 0.75 else 0)

    return day.change(chance, chance.uniform(0.3, 1), edit, least=1)


def sale(day, chance):
    offs = chance.sample((10, 15, 20, 25, 30, 40, 50, 60), chance.randint(1, 4))

    def edit(item):
        price = item.facts["price"]
        badge = {"badge": "Sale"} if "badge" in item.facts else {}
        return item.but(price=cents(price * (100 - chance.choice(offs)) / 100), was=price, **badge)

    return day.change(chance, chance.uniform(0.2, 0.7), edit, least=1)


def sale_ends(day, chance):
    def edit(item):
        was = item.facts.get("was")
        return item.but(price=was, was=None, badge=None) if was else item

    return day.change(chance, 1, edit)


def turnover(day, chance):
    return _replaced(day, chance, max(1, round(len(day.items) * chance.uniform(0.03, 0.15))))


def growth(day, chance):
    return _replaced(day, chance, 0, max(1, int(len(day.items) * chance.uniform(0.02, 0.15))))


def shrinkage(day, chance):
    return _replaced(day, chance, max(1, int(len(day.items) * chance.uniform(0.02, 0.15))), 0)


def reordering(day, chance):
    return replace(day, items=tuple(chance.sample(day.items, len(day.items))))


def corrections(day, chance):
    return day.change(chance, 0.01, lambda item: _corrected(item, chance), least=1)


def badges(day, chance):
    def edit(item):
        return item.but(badge=chance.choice(("New", "Bestseller", *[None] * 10)))

    return day.change(chance, 1, edit)


def restyle(sheets, chance):
    """New wrappers, classes and white space, and a banner that no selector reads."""
    for sheet in sheets:
        for card in sheet.cards:
            card.markup = card.markup.replace("<body", '<body data-theme="dark"')
            for slot in ("name", "text", "price"):
                if card.slots.get(slot):
                    card.slots[slot] = f'\n <span class="v2-{slot}">{card.slots[slot]}</span>\n'
        sheet.frame = sheet.frame.replace("<footer>", "<aside>We use cookies.</aside><footer>")


def one_bad_row(sheets, chance):
    chance.choice(chance.choice(sheets).cards).slots["price"] = "Call us"


def truncation(sheets, chance):
    for sheet in sheets[max(1, int(len(sheets) * chance.uniform(0.1, 0.8))) :]:
        sheet.read = False


@dataclass(frozen=True)
class Change:
    of_items: object = None
    of_pages: object = None
    needs: str | None = None  # a slot
    least: int = 1  # rows
    after: object = None  # what the last accepted run saw happen


SOUND = {
    "first run": Change(),
    "ordinary day": Change(),
    "most prices move": Change(repricing, needs="price"),
    "all prices up 2-10%": Change(inflation, needs="price"),
    "stock churn": Change(stock_churn, needs="stock"),
    "sale": Change(sale, needs="price"),
    "sale ends": Change(sale_ends, needs="price", after=sale),
    "turnover": Change(turnover, least=3),
    "growth": Change(growth),
    "shrinkage": Change(shrinkage, least=3),
    "reordering": Change(reordering, least=3),
    "names corrected": Change(corrections),
    "sparse field moves": Change(badges, needs="badge"),
    "restyle": Change(of_pages=restyle),
    "one invalid row": Change(of_pages=one_bad_row, needs="price", least=3),
    "truncated crawl": Change(of_pages=truncation, least=8),
}
