"""What goes wrong on pages. Each fault alters the pages that it is given, in place."""

from dataclasses import dataclass
from decimal import Decimal
from html import escape, unescape

from tests.benchmarks.drift.site import cents

# Half of each list is wording that the gate has no phrase for.
BANNERS = (
    "We use cookies to improve your experience. By continuing you accept our cookie policy.",
    "Subscribe to our newsletter and get 10% off",
    "Please enable JavaScript to view this content.",
    "Ta strona korzysta z ciasteczek, aby świadczyć usługi na najwyższym poziomie.",
    "Free delivery this weekend only",
    "Customers also bought",
)
PLACEHOLDERS = ("Loading…", "N/A", "{{ product.title }}", "Lorem ipsum dolor", "TODO", "Untitled 1")
CHALLENGES = (
    "<h1>Just a moment...</h1><p>Checking your browser before accessing the site.</p>",
    "<h1>503 Service Unavailable</h1>",
    "<h1>Hold on</h1><p>Press and hold the button to go on.</p>",
    "<h1>Wartungsarbeiten</h1><p>Wir sind gleich wieder da.</p>",
)
TEXTS = ("name", "text", "group")
VALUES = (*TEXTS, "price", "weight")


def _cards(sheets):
    return [card for sheet in sheets for card in sheet.cards]


def _slot(site, chance, among):
    return chance.choice([slot for slot in among if slot in site.slots])


def _rewrite(sheets, slot, edit):
    for card in _cards(sheets):
        card.slots[slot] = edit(card)


def banner(site, sheets, chance):
    text = chance.choice(BANNERS)
    _rewrite(sheets, _slot(site, chance, TEXTS), lambda card: text)


def placeholder(site, sheets, chance):
    slot = _slot(site, chance, (*TEXTS, "price"))
    text = site.money(Decimal(0)) if slot == "price" else chance.choice(PLACEHOLDERS)
    _rewrite(sheets, slot, lambda card: text)


def emptied(site, sheets, chance):
    _rewrite(sheets, _slot(site, chance, (*VALUES, "stock")), lambda card: "")


def swapped(site, sheets, chance):
    one, other = chance.sample(sorted(site.slots - {"key", "badge", "was"}), 2)
    for card in _cards(sheets):
        card.slots[one], card.slots[other] = card.slots[other], card.slots[one]


def shifted(site, sheets, chance):
    """A cell is inserted, so each later value lands in the next field."""
    order = [s for s in (*TEXTS, "weight", "price", "stock", "rating") if s in site.slots]
    order = order[chance.randrange(len(order) - 1) :]
    for card in _cards(sheets):
        card.slots |= dict(zip(order, ["1", *map(card.slots.get, order)], strict=False))


def wrong_key(site, sheets, chance):
    slot, cards = _slot(site, chance, ("name", "text", "price")), _cards(sheets)
    values = [card.slots[slot] for card in cards]
    values = chance.choice((values[1:] + values[:1], chance.sample(values, len(values))))
    for card, value in zip(cards, values, strict=True):
        card.slots[slot] = value


def _reprice(site, sheets, amount):
    _rewrite(sheets, "price", lambda card: site.money(cents(amount(card.item.facts))))


def rating_in_price(site, sheets, chance):
    _reprice(site, sheets, lambda facts: facts.get("rating") or chance.randrange(30, 51) / 10)


def saving_in_price(site, sheets, chance):
    _reprice(site, sheets, lambda facts: facts["price"] * chance.choice((10, 15, 20, 25, 30)) / 100)


def old_price_in_price(site, sheets, chance):
    offs = (10, 15, 20, 25, 30, 40)
    _reprice(site, sheets, lambda facts: facts["price"] * 100 / (100 - chance.choice(offs)))


def unit(site, sheets, chance):
    if "weight" in site.slots and chance.random() < 0.5:
        by, show = Decimal(chance.choice(("1000", "2.2046"))), site.formats["weight"]
        _rewrite(sheets, "weight", lambda card: show(cents(card.item.facts["weight"] * by)))
    else:
        by = Decimal(chance.choice(("100", "0.01", "10", "7.46")))
        _reprice(site, sheets, lambda facts: facts["price"] * by)


def decimal_mark(site, sheets, chance):
    """The cents move into a superscript, so the text has no mark at all."""

    def edit(card):
        price = card.slots["price"]
        at = max(price.rfind("."), price.rfind(","))
        return f"{price[:at].replace(',', '').replace('.', '')}<sup>{price[at + 1 :]}</sup>"

    _rewrite(sheets, "price", edit)


def garbled(site, sheets, chance):
    encode = chance.choice(
        (
            lambda text: text.encode().decode("cp1252", "replace").encode(),
            lambda text: text.encode("cp1252", "replace"),
            lambda text: text.encode("ascii", "replace"),
        )
    )
    for sheet in sheets:
        sheet.encode = encode


def cut_off(site, sheets, chance):
    slot, mark = _slot(site, chance, ("name", "text")), chance.choice(("", "…", "..."))
    length = chance.randint(8, 16) if slot == "name" else chance.randint(20, 45)

    def edit(card):
        text = unescape(card.slots[slot])
        return escape(text[:length] + mark if len(text) > length else text)

    _rewrite(sheets, slot, edit)


def _wrap(site, sheets, chance, forms):
    slot, form = _slot(site, chance, TEXTS), escape(chance.choice(forms))
    _rewrite(sheets, slot, lambda card: form.replace("%", card.slots[slot]))


def markup_leak(site, sheets, chance):
    forms = ('<span class="t">%</span>', "%<br>", "%&nbsp;", ".t{color:red;} %")
    _wrap(site, sheets, chance, forms)


def label_leak(site, sheets, chance):
    _wrap(site, sheets, chance, ("Name: %", "% Add to basket", "Details %", "% Read more"))


def keys_change(site, sheets, chance):
    form = chance.choice(("v2-{}", "{}?session=81f3", "{1:08x}"))
    _rewrite(sheets, "key", lambda card: form.format(card.slots["key"], chance.getrandbits(32)))


def keys_collide(site, sheets, chance):
    keep = chance.choice((0, 2))
    _rewrite(sheets, "key", lambda card: card.slots["key"][:keep] or "item")


def lost_pagination(site, sheets, chance):
    for sheet in sheets:
        sheet.cards, sheet.url = [], None


def challenge(site, sheets, chance):
    page = f"<html><body>{chance.choice(CHALLENGES)}</body></html>"
    for sheet in sheets:
        sheet.cards, sheet.frame = [], page


@dataclass(frozen=True)
class Fault:
    strike: object
    needs: str | None = None  # a slot
    least: int = 1  # rows


FAULTS = {
    "banner": Fault(banner),
    "placeholder": Fault(placeholder),
    "field goes empty": Fault(emptied),
    "fields swapped": Fault(swapped),
    "columns shifted": Fault(shifted),
    "values on the wrong key": Fault(wrong_key, least=3),
    "rating in the price": Fault(rating_in_price, "price"),
    "saving in the price": Fault(saving_in_price, "price"),
    "old price in the price": Fault(old_price_in_price, "price"),
    "unit": Fault(unit, "price"),
    "decimal mark": Fault(decimal_mark, "price"),
    "garbled encoding": Fault(garbled),
    "cut-off text": Fault(cut_off),
    "markup leaks in": Fault(markup_leak),
    "label leaks in": Fault(label_leak),
    "keys change": Fault(keys_change, "key"),
    "keys collide": Fault(keys_collide, "key", least=3),
    "lost pagination": Fault(lost_pagination, least=30),
    "challenge page": Fault(challenge),
    "slow decay": Fault(None, least=30),
}
CREEPING = (banner, placeholder, emptied, cut_off, label_leak, decimal_mark, saving_in_price)
