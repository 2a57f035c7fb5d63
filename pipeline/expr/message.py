"""A `message`: text with expressions in braces, such as `{name} is now {price:,.2f}`."""

import re

from pipeline.expr.syntax import Expression, Namespace, parse

_PIECE = re.compile(r"\{\{|\}\}|\{([^{}]*?)(?::(,?(?:\.\d[f%])?))?\}|[^{}]+|.", re.DOTALL)

# Plain text, or an expression and the format of its number.
Piece = str | tuple[Expression, str]


def parse_message(text: str, scope: Namespace) -> list[Piece]:
    """Raises ValueError."""
    pieces: list[Piece] = []
    for match in _PIECE.finditer(text):
        if match[0] in "{}":
            raise ValueError("a brace has no partner; write {{ or }} for the brace itself")
        if match[1] is not None:
            pieces.append((parse(match[1], scope), match[2] or ""))
        else:
            pieces.append(match[0][0] if match[0] in ("{{", "}}") else match[0])
    return pieces
