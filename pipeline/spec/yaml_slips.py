"""The usual slips in hand-written YAML. No message quotes a line: it may hold a secret."""

import re

CURLY_QUOTES = 'these are curly quotes, which YAML takes for text; use straight ones (")'
_QUOTE = "put the whole value in quotes"
_VALUE = r"(?::|^\s*-) +"
_SYNTAX_HINTS = (
    (r"^ *\t", "this line is indented with a tab; use spaces"),
    (
        r"[\x00-\x08\x0b-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]",
        "remove the control character",
    ),
    (r"^\s*```", "remove the Markdown fence"),
    (r"^\s*(?:[\w-]+:|-)\xa0", "a no-break space stands where an ordinary one is needed"),
    (_VALUE + "[“”„‘’]", CURLY_QUOTES),
    (r"[{\[][^\"'}\]]*\s#\S", f"# starts a comment; {_QUOTE}"),
    (_VALUE + r'"[^"]*\\[^"\\/nt]', "a backslash is special in double quotes; use single quotes"),
    (_VALUE + r"""(?:"[^"]*|'[^']*)$""", "a quote is not closed"),
    (r"[{\[].*: +[^\"'\s{\[][^,}\"']*[\[{]", f"[ and {{ are special inside braces; {_QUOTE}"),
    (_VALUE + r"(?:[@`%*&!:?]|[>|] *[a-zA-Z.#*])", f"its first character is special; {_QUOTE}"),
    (_VALUE + r"\[[^\]]*\] *[^\s,}#]", f"[ starts a list; if this is a selector, {_QUOTE}"),
    (r"^[^{\"'#]*: +[^{\"'#\s][^#]*:(?: |$)", f"a second ': ' starts a mapping; {_QUOTE}"),
    (r"^\s*[\w-]+(?::[^\s/]| *=)", "write key: value, with a space after the colon"),
)
_ELEMENTS = (
    "a abbr address article aside b blockquote body button caption cite code data dd del details "
    "div dl dt em figcaption figure footer form header i iframe img input ins label li link main "
    "mark meta nav ol option p picture pre s script section select small source span strong sub "
    "summary sup svg table tbody td textarea tfoot th thead time tr u ul video"
)


def explain_syntax(error: Exception, lines: list[str]) -> tuple[int, str]:
    """The line to look at, and what to do there. The parser often stops after the real slip."""
    marks = [getattr(error, name, None) for name in ("problem_mark", "context_mark")]
    numbers = [min(mark.line, len(lines) - 1) for mark in marks if mark]
    problem = getattr(error, "problem", None) or "it holds a character that YAML forbids"
    context = getattr(error, "context", None) or ""
    if "block" in context:
        numbers = numbers[:1]
    elif context:
        numbers.reverse()
    suspects = [*numbers, max(numbers[0] - 1, 0)] if numbers else range(len(lines))
    for number in suspects:
        for pattern, hint in _SYNTAX_HINTS if numbers else _SYNTAX_HINTS[1:2]:
            if re.search(pattern, lines[number][:500]):
                return number + 1, f"this is not valid YAML: {hint}"
    advice = "check the indentation, and that brackets and quotes are closed"
    if "flow" in context and numbers:
        advice = f"check the commas and brackets from line {numbers[0] + 1} to here"
    return max(numbers, default=0) + 1, f"this is not valid YAML ({problem}); {advice}"


def lost_to_comment(rest: str) -> str | None:
    """The `#...` after a bare value, if it reads as more of that value rather than as a remark."""
    match = re.match(r"\s+(#(?![\s#]).*)", rest)
    if not match:
        return None
    first, *others = match[1].partition(" # ")[0].split()
    words = {word.rstrip(",.") for word in others if word.rstrip(",.").isalpha()}
    is_prose = re.fullmatch(r"#\w+[,:]?", first) and words - set(_ELEMENTS.split())
    return None if is_prose else match[1].rstrip()


def is_attribute_selector(item: str) -> bool:
    """Whether the only item of a list in brackets was meant as `[name=value]` or `[data-name]`."""
    return bool(re.match(r"[\w-]+[~|^$*]?=(?!=)|(?:data-[\w-]+|itemscope|itemprop)$", item))
