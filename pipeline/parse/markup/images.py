"""The address of a picture, where `src` may only hold a placeholder until a script runs."""

import re
from collections.abc import Iterator

from pipeline.parse.markup.text import Element

IMAGE_TAGS = ("img", "picture")

# Lazy loaders copy these over `src`, so whatever is there is a placeholder.
_LAZY = ("data-src", "data-lazy-src", "data-original", "data-lazy")
_SWITCHES = ("true", "false", "1", "0")  # which some loaders write there instead
_LAZY_SETS = ("data-srcset", "data-lazy-srcset")
_CANDIDATE = re.compile(r"[\s,]*+(\S*[^\s,])(?:\s+(\d+(?:\.\d+)?)[wx]\s*(?:,|$)|,+\s|\s+,|\s*$)")
_DESCRIPTOR = re.compile(r"\S\s+\d+(?:\.\d+)?[wx]\s*(?:,|$)")


def image_url(element: Element) -> str | None:
    """What an `img`, or the one in a `picture`, ends up showing. Inline data is no address."""
    image = element if element.tag == "img" else next(element.iter("img"), element)
    urls = filter(None, (url.strip() for url in _written(image) if url))
    return next((url for url in urls if not url.startswith(("data:", "about:", "#"))), None)


def _written(image: Element) -> Iterator[str | None]:
    """The likeliest first."""
    own = {str(name): str(value) for name, value in image.items()}
    yield from (own[name] for name in _LAZY if own.get(name, "1") not in _SWITCHES)
    yield from (largest(own[name]) for name in _LAZY_SETS if name in own)
    yield own.get("src")
    yield largest(own.get("srcset", ""))
    yield from (value for name, value in own.items() if re.fullmatch(r"data-[\w-]*src", name))
    for source in next(image.iterancestors("picture"), image).iter("source"):
        yield largest(source.get("data-srcset") or source.get("srcset", ""))
    if (following := image.getnext()) is not None and following.tag == "noscript":
        yield from (copy.get("src") for copy in following.iter("img"))


def largest(srcset: str) -> str | None:
    """The widest or densest of a `srcset`'s candidates."""
    candidates = []
    position = 0
    while found := _CANDIDATE.match(srcset, position):
        candidates.append((float(found[2] or 1), found[1]))
        position = found.end()
    return max(candidates, key=lambda candidate: candidate[0])[1] if candidates else None


def is_srcset(text: str) -> bool:
    return " " in text and bool(_DESCRIPTOR.search(text))
