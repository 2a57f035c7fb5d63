"""Regular expressions in a spec."""

import re

MAX_UNROLLED = 100_000

_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{([0-9]{1,20})(?:,[0-9]*)?\}|.", re.DOTALL)


def checked_pattern(pattern: str) -> str:
    """The pattern if it compiles; otherwise ValueError."""
    import regex

    if _unrolled_size(pattern) > MAX_UNROLLED:
        raise ValueError(f"its repeat counts multiply to over {MAX_UNROLLED:,}; use + or * instead")
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(f"this is not a regular expression: {error}") from None
    return pattern


def _unrolled_size(pattern: str) -> int:
    """The compiler copies whatever `{n}` repeats, so nested counts can exhaust memory."""
    groups = [0]
    last = 0
    for token in _TOKEN.finditer(pattern):
        if token[1]:
            groups[-1] += last * max(int(token[1]) - 1, 0)
        elif token[0] == "(":
            groups.append(0)
        else:
            last = groups.pop() if token[0] == ")" and len(groups) > 1 else 1
            groups[-1] += last
    return sum(groups)
