"""The parts of a message that show what was found and what may have been meant."""

from collections.abc import Iterable

from pipeline.model.wording import printable

_ALIKE = 0.7  # by difflib's ratio: a word of four letters may have one wrong


def quoted(text: object) -> str:
    """A user's text, short and harmless on a terminal."""
    return f"'{printable(str(text), 80)}'"


def closest(word: str, choices: Iterable[str], cutoff: float = _ALIKE) -> str | None:
    """The choice that `word` is most likely a slip for, in any case."""
    from difflib import get_close_matches

    folded = {choice.casefold(): choice for choice in choices}
    found = get_close_matches(word.casefold()[:100], folded, n=1, cutoff=cutoff)
    return folded[found[0]] if found else None


def suggest(word: str, choices: Iterable[str]) -> str:
    """`did you mean 'x'?`, or else the choices."""
    choices = list(choices)
    if near := closest(word, choices):
        return f"did you mean {quoted(near)}?"
    return "use one of " + printable(", ".join(choices), 300)
