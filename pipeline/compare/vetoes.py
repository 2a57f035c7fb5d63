"""What keeps two offers apart, however alike their names are."""

from rapidfuzz.distance import Indel

from pipeline.compare.sizes import Fit, fit
from pipeline.compare.traits import Traits, is_number

SIBLING_CODES = 0.6  # model numbers this alike, yet not the same, are two models of one range


def veto(one: Traits, other: Traits) -> str | None:
    """Why the rules may not put these offers in one product, if they may not."""
    if one.gtin and one.gtin == other.gtin:
        return size_conflict(one, other)
    return size_conflict(one, other) or _variants(one, other) or _doubt(one, other)


def size_conflict(one: Traits, other: Traits) -> str | None:
    """The one thing that outweighs an equal GTIN."""
    if fit(one.sizes, other.sizes) is Fit.DIFFERENT:
        return f"the sizes differ: {one.sizes.main} and {other.sizes.main}"
    return None


def variant(traits: Traits) -> tuple[frozenset[str], ...]:
    return traits.strengths, traits.concentrations, traits.label


def variants_differ(one: tuple[frozenset[str], ...], other: tuple[frozenset[str], ...]) -> bool:
    return any(ours - theirs and theirs - ours for ours, theirs in zip(one, other, strict=True))


def models_differ(one: Traits, other: Traits) -> bool:
    both = bool(one.model and other.model)
    return both and one.model not in other.letters and other.model not in one.letters


def sibling_codes(one: Traits, other: Traits) -> float:
    """How alike the closest two model numbers are that the offers do not share, or 0."""
    ours = [code for code in one.codes if code not in other.letters]
    theirs = [code for code in other.codes if code not in one.letters]
    pairs = ((a, b) for a in ours for b in theirs)
    return max(
        (Indel.normalized_similarity(*pair, score_cutoff=SIBLING_CODES) for pair in pairs),
        default=0.0,
    )


def _variants(one: Traits, other: Traits) -> str | None:
    if variants_differ(variant(one), variant(other)):
        return "the strength, concentration or size differs"
    return None


def _doubt(one: Traits, other: Traits) -> str | None:
    """Differences that shops also make in writing of one product, so a person is asked."""
    if one.gtin and other.gtin:
        return "the GTINs differ"
    if fit(one.sizes, other.sizes) is Fit.CLOSE:
        return f"the sizes differ: {one.sizes.main} and {other.sizes.main}"
    if models_differ(one, other) or sibling_codes(one, other):
        return "the model numbers differ"
    ours, theirs = _own_numbers(one, other), _own_numbers(other, one)
    if ours and theirs:  # a shade, an age, a count or a capacity
        return f"the numbers differ: {ours[0]} and {theirs[0]}"
    return None


def _own_numbers(one: Traits, other: Traits) -> list[str]:
    shared = [code for code in one.codes if code in other.letters]
    return [shade for shade in one.shades if shade not in other.letters] + [
        word
        for word in one.words
        if is_number(word)
        and word not in other.words
        and word not in one.strengths
        and not any(word in code for code in shared)
    ]
