"""Which offers become one product, with no workspace."""

import random
from decimal import Decimal
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from pipeline.compare import matching, synonyms
from pipeline.compare.grouping import group
from pipeline.compare.ids import assign_ids, resolve
from pipeline.compare.matching import find_links
from pipeline.compare.scoring import SHIPPED
from pipeline.compare.traits import Catalogue, global_gtin
from pipeline.compare.vetoes import veto
from pipeline.model.comparison import Decision, Link, Offer
from tests.benchmarks.matching import sets

GIN, RUM = "5010327755014", "7501035042131"
A, B, C = ("a", "1"), ("b", "1"), ("c", "1")


def offer(ref, described):
    fields = {"name": described} if isinstance(described, str) else described
    return Offer(*ref, **{"price": Decimal(20)} | fields)


def grouped(*described, decisions=(), aliases=None):
    """One offer for each of the shops a, b and c."""
    catalogue = Catalogue(map(offer, (A, B, C), described), aliases or {})
    return group(catalogue, find_links(catalogue), decisions, {})


def outcome(*described, **options):
    found = grouped(*described, **options)
    return found.matched_by.get(A) or ("suggested" if found.suggestions else "apart")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Hendrick's Gin 70cl", "HENDRICKS GIN 700 ml"),
        ("Hendrick’s Gin 41,4% vol 0,7 L", "Gin Hendrick's 70 cl"),
        ("Jägermeister Kräuterlikör 1 l", "Jagermeister Krauterlikor 1000ml"),
        ("Dior Sauvage Eau de Toilette 100 ml", "DIOR Sauvage EDT 3.4 fl oz"),
        ("Jogurt protein skyr bourbon vanilija 150 g", "JOG.PROT.SKYR B.VAN.150 g"),
        ("Молоко Простоквашино 3,2% 930 мл", "ПРОСТОКВАШИНО молоко 3.2% 0,93 л"),
        ("青岛啤酒 经典 500毫升", "青岛 经典啤酒 500ml"),
        ("Ariel Powder Mountain Spring 4.4 kg", "Ariel Powder Mountain Spring MS 4,4 kg"),
        ("Gillette Mach3 blades 8 pcs", "GILLETTE MACH3 BLADES 8"),
        ("Aquafresh Intense Clean 75 ml", "Aqua Fresh Intense Clean 75ml"),
        ("Heineken Lager 6 x 330 ml", {"name": "Heineken Lager 33cl", "size": "1.98 l"}),
        ("Sony WH-1000XM5 Wireless Headphones", "Sony WH1000XM5"),
        ({"name": "Rye 70cl", "brand": "Bols Gin"}, {"name": "Rye 70cl", "brand": "BOLS Spirits"}),
        ("Aperol Aperitivo 70cl", {"name": "Aperol Aperitivo", "size": "0,7 l"}),
        (
            {"name": "Coco Mademoiselle 50 ml", "brand": "CHANEL"},
            {"name": "Chanel Coco Mademoiselle 50ml", "brand": "Chanel Parfums"},
        ),
    ],
)
def test_two_wordings_of_one_product_merge(one, other):
    assert outcome(one, other) == outcome(other, one) == "name"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Aperol Aperitivo 70cl", "Aperol Aperitivo 1 l"),
        ("Aperol Aperitivo 70cl", "Aperol Aperitivo 75cl"),
        ("Heineken Lager 6 x 330 ml", "Heineken Lager 330 ml"),
        ("Heineken Lager 2 x 500 ml", "Heineken Lager 4 x 250 ml"),
        ("Heineken Lager 330 ml, pack of 24", "Heineken Lager 330 ml, pack of 12"),
        ("Pampers Baby Dry 44 pcs", "Pampers Baby Dry 43 pcs"),
        ("Gordon's Dry Gin 37.5% 70cl", "Gordon's Dry Gin 47.3% 70cl"),
        ("Dior Sauvage EDT 100 ml", "Dior Sauvage Eau de Parfum 100 ml"),
        ({"name": "Levi's Tee", "size": "XL"}, {"name": "Levi's Tee", "size": "M"}),
        ("Bosch kettle 1.7 l", "Dulux emulsion 1.7 l"),
        ("", "..."),
    ],
)
def test_plainly_different_products_are_not_even_suggested(one, other):
    assert outcome(one, other) == "apart"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Coca-Cola Original 2 x 500 ml", "Coca-Cola Original 1 l"),
        ("Coca-Cola Zero 330 ml", "Coca-Cola 330 ml"),
        ("Gordon's Pink Gin 70cl", "Gordon's Sloe Gin 70cl"),
        ("Glenfiddich Single Malt 12 Years 70cl", "Glenfiddich Single Malt 15 Years 70cl"),
        ("Glenfiddich Single Malt 18 70cl", "Glenfiddich Single Malt 70cl"),
        ("Maybelline Fit Me Foundation 120 30 ml", "Maybelline Fit Me Foundation 128 30 ml"),
        ("MAC Matte Lipstick Ruby Woo 3 g", "MAC Matte Lipstick Velvet Teddy 3 g"),
        ("Double Wear Foundation 2N1 30 ml", "Double Wear Foundation 2C1 30 ml"),
        ("Double Wear Foundation 2N1 30 ml", "Double Wear Foundation 1N2 30 ml"),
        ("Panasonic KX-TS208W Corded Phone", "Panasonic KX-TS208B Corded Phone"),
        ("Sony WH-1000XM5 Black", "Sony WH-1000XM5 Silver"),
        ("Sony WH-1000XM5", {"name": "Case for Sony WH-1000XM5", "price": Decimal(2)}),
        ("Nivea Sun Kids SPF50 200 ml", "Nivea Sun SPF50 200 ml"),
        ({"name": "Coca-Cola 1 l", "size": "2 x 500 ml"}, "Coca-Cola 1 l"),
        ({"name": "Dry 70cl", "brand": "Gordon's Gin"}, {"name": "Dry 70cl", "brand": "Bols Gin"}),
        ({"name": "Rye 70cl", "brand": "The Botanist"}, {"name": "Rye 70cl", "brand": "The Lakes"}),
        ("Aptamil Infant Milk 1 800 g", "Aptamil Infant Milk 800 g"),
        ("Apple iPhone 15 128GB", "Apple iPhone 15 256GB"),
        ("Aperol Aperitivo 70cl", "Aperol Aperitivo"),
        ({"name": "Gouda Block 3 kg", "size": "1 kg"}, {"name": "Gouda Block", "size": "1 kg"}),
        ({"name": "Drill", "model": "GSB18"}, {"name": "Toaster", "model": "GSB18"}),
        ({"name": "Dry Gin 70cl", "brand": "Gordon's"}, {"name": "Dry Gin 70cl", "brand": "Tesco"}),
        ({"name": "Dry Gin 70cl", "gtin": GIN}, {"name": "Dry Gin 70cl", "gtin": RUM}),
    ],
)
def test_what_may_be_another_variant_is_left_to_a_person(one, other):
    assert outcome(one, other) in ("suggested", "apart")


def test_a_suggestion_says_what_is_in_doubt():
    (link,) = grouped("Coca-Cola Zero 330 ml", "Coca-Cola 330 ml").suggestions
    assert (link.a, link.b, link.why) == (A, B, 'only one says "zero"')


@pytest.mark.parametrize("variant", ["", "Cherry"])
def test_variants_in_a_short_list_do_not_vouch_for_each_other(variant):
    drinks = ("Coca-Cola", "Fanta Orange", "Sprite Lemon", "Schweppes Tonic")
    offers = [Offer("a", name, f"{name} {variant} 330 ml") for name in drinks]
    offers += [Offer("b", name, f"{name} Zero 330 ml") for name in drinks]
    assert not any(link.sure for link in find_links(Catalogue(offers, {})))


def test_a_price_is_judged_by_how_dear_its_shop_is():
    def score(factor):
        names = [f"{kind} Bitter 70cl" for kind in ("Campari", "Cynar", "Averna", "Ramazzotti")]
        offers = [offer(("a", name), name) for name in names]
        offers += [Offer("b", name, name, price=Decimal(20 * factor)) for name in names]
        offers += [offer(A, "Aperol Spritz 70cl"), Offer(*B, "Aperol 70cl", price=Decimal(40))]
        return next(link.score for link in find_links(Catalogue(offers, {})) if link.a == A)

    assert score(2) > score(1)


def test_two_words_for_one_thing_are_learnt_from_other_pairs_of_long_lists(monkeypatch):
    def merges(word_elsewhere):
        offers = [offer(A, "Vittel Lemon 1 l"), offer(B, "Vittel Limun 1 l")]
        for brand in ("Schweppes", "Jamnica", "Radenska", "Lipton"):
            offers.append(offer(("a", brand), f"{brand} Lemon 330 ml"))
            offers.append(offer(("b", brand), f"{brand} {word_elsewhere} 330 ml"))
        return any(link.sure for link in find_links(Catalogue(offers, {})) if link.a == A)

    assert not merges("Limun")
    monkeypatch.setattr(synonyms, "MIN_OFFERS", 5)
    assert merges("Limun")
    assert not merges("Zitrone")


def test_an_alias_joins_two_names_of_a_brand():
    one = {"name": "YSL Libre EDP 50 ml", "brand": "YSL"}
    other = {"name": "Yves Saint Laurent Libre EDP 50 ml", "brand": "Yves Saint Laurent"}
    assert outcome(one, other) != "name"
    assert outcome(one, other, aliases={"ysl": "Yves Saint Laurent"}) == "name"


@pytest.mark.parametrize(
    ("written", "padded"),
    [
        (GIN, f"0{GIN}"),
        ("036000291452", "00036000291452"),
        ("36000291452", "00036000291452"),
        ("96385074", "00000096385074"),
        ("5010327755015", None),
        ("2001234567893", None),
        ("212345678909", None),
        ("20123451", None),
        ("0000000000000", None),
    ],
)
def test_a_gtin_is_padded_unless_it_is_unsound_or_a_shops_own(written, padded):
    assert global_gtin(written) == padded


def test_equal_gtins_merge_whatever_the_names_unless_the_sizes_differ():
    one = {"name": "Hendrick's 70cl", "gtin": GIN}
    assert outcome(one, {"name": "Gurkengin", "gtin": f"0{GIN}"}) == "gtin"

    found = grouped(one, {"name": "Hendrick's 1 l", "gtin": GIN})
    assert found.products == [[A], [B]]
    assert found.suggestions == found.conflicts
    assert found.conflicts[0].why == "the same GTIN, but the sizes differ: 700 ml and 1 l"


def test_a_gtin_that_a_shop_gives_to_everything_merges_nothing():
    names = ("Mug", "Bowl", "Jug", "Teapot", "Plate", "Tray")
    offers = [Offer("a", name, name, gtin=GIN) for name in names] + [Offer(*B, "Gin", gtin=GIN)]
    assert group(Catalogue(offers, {}), [], (), {}).matched_by == {}


def test_groups_do_not_chain():
    sizes = [{"name": f"Hendrick's Gin {size}", "gtin": GIN} for size in ("", "70cl", "1 l")]
    assert grouped(*sizes).products == [[A, B], [C]]

    strengths = [f"Gordon's Dry Gin {strength} 70cl" for strength in ("", "37.5%", "47.3%")]
    assert sorted(map(len, grouped(*strengths).products)) == [1, 2]

    same = ["Hendrick's Gin 70cl"] * 3
    assert grouped(*same).products == [[A, B, C]]
    assert grouped(*same, decisions=[Decision("split", A, C)]).products == [[A, B], [C]]


def test_a_new_shops_better_name_does_not_take_an_offer_from_its_product():
    names = [f"Gordon's Dry Gin {strength} 70cl" for strength in ("", "37.5%", "47.3%")]
    catalogue = Catalogue(map(offer, (A, B, C), names), {})
    links = [Link(A, C, 0.99, "", "sure"), Link(A, B, 0.9, "", "sure")]
    assert group(catalogue, links, (), {}).products == [[A, C], [B]]
    assert group(catalogue, links, (), assign_ids([[A, B]], {})).products == [[A, B], [C]]


def test_decisions_outrank_the_rules_and_the_last_one_stands():
    merge, split = Decision("merge", A, B), Decision("split", B, A)
    assert outcome("Gin 70cl", "Rum 1 l", decisions=[split, merge]) == "decision"
    same = [{"name": "Gin 70cl", "gtin": GIN}] * 2
    assert outcome(*same, decisions=[merge, split]) == "apart"
    assert outcome(*same, decisions=[merge, Decision("split", A, None)]) == "apart"
    assert outcome(*same, decisions=[Decision("split", A, None), merge]) == "decision"


def test_a_merge_that_would_undo_a_split_is_reported():
    decisions = [Decision("merge", A, B), Decision("merge", B, C), Decision("split", A, C)]
    found = grouped("Gin", "Rum", "Port", decisions=decisions)
    assert (found.products, found.overruled) == ([[A], [B, C]], decisions[:1])


def test_an_offer_that_has_gone_still_links_those_merged_with_it():
    decisions = [Decision("merge", A, C), Decision("merge", C, B)]
    assert grouped("Gin", "Rum", decisions=decisions).products == [[A, B]]


def test_a_sale_does_not_undo_a_merge():
    offers = [offer(A, "Hendrick's Gin 70cl"), offer(B, "Hendricks Gin 0.7 l")]
    before = find_links(Catalogue(offers, {}))
    on_sale = Catalogue([offers[0], replace(offers[1], price=Decimal(3))], {})
    assert not find_links(on_sale)[0].sure
    assert find_links(on_sale, before)[0].sure


def test_no_product_ever_holds_two_offers_that_are_vetoed_or_split():
    chance = random.Random(1)
    parts = [("Gin", "Rum"), ("", "40%", "47%"), ("", "70cl", "1 l", "2 x 35cl"), ("", "12", "15")]
    for _ in range(30):
        refs = [(shop, str(key)) for shop in "abcd" for key in range(3)]
        names = [f"Plymouth {' '.join(map(chance.choice, parts))}" for _ in refs]
        catalogue = Catalogue(map(offer, refs, names), {})
        splits = [sorted(chance.sample(refs, 2)) for _ in range(8)]
        decisions = [Decision("split", *split) for split in splits]
        links = find_links(catalogue)
        found = group(catalogue, links, decisions, {})
        assert group(catalogue, links, decisions, assign_ids(found.products, {})) == found
        assert sorted(ref for product in found.products for ref in product) == refs
        for a, b in (pair for product in found.products for pair in combinations(product, 2)):
            assert [a, b] not in splits
            assert not veto(catalogue.traits(a), catalogue.traits(b))


PIECES = st.sampled_from([*"0159 .,x/%+-#éÆ青\x00", "9" * 40, "ml", " kg", "oz", " pack", "gin"])
TEXTS = st.lists(PIECES, max_size=12).map("".join)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.fixed_dictionaries(dict.fromkeys(Offer.__struct_fields__[2:7], TEXTS)), max_size=3)
)
def test_any_text_can_be_matched_and_its_size_shown(described):
    catalogue = Catalogue(map(offer, (A, B, C), described), {"+": "青"})
    found = group(catalogue, find_links(catalogue), (), {})
    assert sum(map(len, found.products)) == len(described)
    assert all(str(catalogue.traits(ref).sizes.main) for ref in catalogue.offers)


def test_an_id_outlasts_new_shops_and_its_first_offer_and_a_merge_keeps_the_older():
    first = assign_ids([[B], [C]], {})
    joined = assign_ids([[A, B], [C]], first)
    left = assign_ids([[A], [C]], joined)
    assert first[B] == joined[A] == left[A] != first[C]

    merged = assign_ids([[A, C]], left)
    assert merged[C] == resolve(first[C], merged) == first[B]
    assert assign_ids([[A], [C]], merged) == left
    assert resolve("p0", merged) is None


def test_two_products_never_share_an_id_and_every_old_id_resolves():
    chance, known, ever = random.Random(2), {}, set()
    refs = [("a", str(key)) for key in range(8)]
    for _ in range(300):
        places = {ref: chance.randrange(4) for ref in refs if chance.random() < 0.7}
        products = [[ref for ref in places if places[ref] == n] for n in set(places.values())]
        known = assign_ids(products, known)
        assert len({known[ref] for ref in places}) == len(products)
        assert list(assign_ids(products, known).items()) == list(known.items())
        ever |= set(known.values())
        assert all(resolve(old, known) for old in ever)


@pytest.fixture(scope="module")
def electronics():
    if not sets.FOLDER.exists():
        pytest.skip(f"no data set at {sets.FOLDER}: point WINNOW_TEST_DATA at the public data")
    pair = next(pair for pair in sets.PAIRS if pair.folder == "abt-buy")
    first, second = pair.offers()
    return first + second, pair.answers()


def test_real_catalogues_merge_rightly(electronics):
    offers, answers = electronics
    links = find_links(Catalogue(offers, {}))
    merged = {(link.a, link.b) for link in links if link.sure}
    likely = {(link.a, link.b) for link in links if link.score >= 0.5}
    assert len(merged & answers) >= max(0.99 * len(merged), 0.4 * len(answers))
    assert 2 * len(likely & answers) / (len(likely) + len(answers)) >= 0.92


def test_shared_gtins_mend_weights_that_do_not_suit_the_shops(electronics, monkeypatch):
    offers, answers = electronics
    labelled, rest = sorted(answers)[::2], set(sorted(answers)[1::2])
    gtins = {
        ref: next(filter(global_gtin, (f"50{number:010}{digit}" for digit in range(10))))
        for number, pair in enumerate(labelled)
        for ref in pair
    }
    catalogue = Catalogue([replace(one, gtin=gtins.get(one.ref)) for one in offers], {})
    monkeypatch.setattr(matching, "SHIPPED", SHIPPED - 8 * np.eye(len(SHIPPED))[0])

    def found():
        return len({(link.a, link.b) for link in find_links(catalogue) if link.score >= 0.5} & rest)

    calibrated = found()
    monkeypatch.setattr(matching, "MIN_LABELS", len(offers))
    assert calibrated > found() + 0.1 * len(rest)
