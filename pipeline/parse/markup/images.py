"""The address of a picture, where `src` may only hold a placeholder until a script runs."""

import re

from pipeline.parse.markup.text import Element

IMAGE_TAGS = ("img", "picture")

# Lazy loaders copy these over `src`, so whatever is there is a placeholder.
_LAZY = ("data-src", "data-lazy-src", "data-original", "data-lazy")
_LAZY_SETS = ("data-srcset", "data-lazy-srcset")
_CANDIDATE = re.compile(r"[\s,]*(\S*[^\s,])(?:\s+(\d+(?:\.\d+)?)[wx]\s*(?:,|$)|,+\s|\s+,|\s*$)")
_DESCRIPTOR = re.compile(r"\S\s+\d+(?:\.\d+)?[wx]\s*(?:,|$)")


def image_url(element: Element) -> str | None:
    """What an `img`, or the one in a `picture`, ends up showing. Inline data is no address."""
    image = next(element.iter("img"), element)
    written = [
        *(url for name in _LAZY if (url := image.get(name)) not in ("true", "false", "1", "0")),
        *(largest(image.get(name, "")) for name in _LAZY_SETS),
        image.get("src"),
        largest(image.get("srcset", "")),
        *(value for name, value in image.items() if re.fullmatch(r"data-[\w-]*src", str(name))),
        *(largest(one.get("data-srcset") or one.get("srcset", "")) for one in _sources(image)),
        _without_scripts(image),
    ]
    urls = filter(None, (url.strip() for url in written if url))
    return next((url for url in urls if not url.startswith(("data:", "about:", "#"))), None)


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


def _sources(image: Element) -> list[Element]:
    picture = next(image.iterancestors("picture"), image)
    return list(picture.iter("source"))


def _without_scripts(image: Element) -> str | None:
    """The copy that is offered to browsers without scripts."""
    following = image.getnext()
    if following is None or following.tag != "noscript":
        return None
    return next((copy.get("src") for copy in following.iter("img")), None)
