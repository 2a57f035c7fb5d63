"""What one value looks like, whatever table it is in."""

import re
from collections.abc import Callable
from decimal import Decimal

from pipeline.model.row import Value
from pipeline.quality.thresholds import LINE

_LARGEST = 10**100  # well within a float
_OPENING = 300  # characters, by which a text has shown what it is
_SENTENCE = 6  # words


def _anywhere(pattern: str) -> Callable[[str], bool]:
    search = re.compile(pattern).search
    return lambda text: bool(search(text))


def _in_label(pattern: str) -> Callable[[str], bool]:
    search = re.compile(pattern).search
    return lambda text: len(text) <= LINE and bool(search(text.lower()))


# Phrases, never single words: a bakery sells cookies and a manual explains errors.
_NOTICE = re.compile(
    r"""\b(?:
      (?:uses?|using|accept|allow|reject|manage|enable|use\ of)\ (?:\w+\ ){0,2}cookies
    | cookies?\ (?:policy|settings|preferences|consent|notice|help\ us|to\ (?:improve|give|ensure))
    | (?:value|respect|care\ about)\ your\ privacy | your\ privacy\ (?:matters|choices|is)
    | we\ and\ our\ partners | by\ continuing\ (?:to|you) | before\ you\ continue
    | (?:verwende[nt]|nutz(?:en|t)|utilis\w+|usamos|utiliz+\w+|gebruik\w*)\ (?:\w+\ ){0,2}cookies?
    | cookies\ (?:akzeptieren|accepteren) | (?:accepter|aceptar)\ (?:\w+\ ){0,2}cookies
    | (?:enable|turn\ on|requires?)\ javascript | javascript\ (?:is\ )?(?:required|disabled)
    | checking\ (?:your\ browser|if\ the\ site) | are\ you\ a\ (?:robot|human)
    | you(?:\ are|'re)\ (?:a\ )?(?:human|not\ a\ robot) | unusual\ traffic
    | (?:complete|solve)\ the\ (?:captcha|security\ check) | you\ have\ been\ blocked
    | pardon\ our\ interruption | something\ went\ wrong | try\ again\ later
    | (?:down\ for|under|undergoing)\ (?:scheduled\ )?maintenance
    | we(?:'ll|\ will)\ be\ (?:right\ )?back
    | (?:subscribe\ to|sign\ up\ (?:for|to)|join)\ (?:our|the)\ (?:newsletter|mailing\ list)
    | (?:sign|log)\ ?in\ to\ (?:see|view|continue) | session\ (?:has\ )?expired
    | your\ browser\ is\ (?:not\ supported|out\ of\ date)
    )\b
    | ^\W*(?:(?:error\W*)?[45]\d\d\W*)?(?:
      just\ a\ moment | one\ moment | please\ wait | attention\ required | access\ denied
    | (?:page\ )?not\ found | (?:internal\ )?server\ error | bad\ gateway | gateway\ time-?out
    | service\ (?:temporarily\ )?unavailable | too\ many\ requests | an\ error\ (?:has\ )?occurred
    | accept\ all | loading | undefined | nan | \[object\ object\]
    )\W*(?:$|\|)
    | ^\W*(?:403\W*forbidden|error\W*[45]\d\d)\b
    | ^\W{0,3}(?:\{\{.*\}\}|\$\{.*\}|\{%.*%\})$""",
    re.VERBOSE,
)
is_blank = _in_label(
    r"^(?:[-–—.…?_ ]+|\W*(?:n/?a|null|none|tb[acd]|unknown|untitled|placeholder)\W*)$"
)
# A label such as `Price:`, or the caption of a button.
is_caption = _anywhere(
    r"(?i)^\w[\w ]{0,20}: *$|\b(?:add to \w+|(?:read|learn|show|see) more|(?:buy|shop) now"
    r"|quick view|view details|click here)\b"
)
_ADDRESSES_READER = re.compile(
    r"\b(?:we|our|us|please|sign up|subscribe|click|cookie\w*)\b", re.IGNORECASE
)

# The bytes of UTF-8 as Windows-1252 shows them, replacement characters, C1 controls, raw escapes.
_TRAIL = "\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ"
is_garbled = _anywhere(
    f"[ÂÃÄÅÎÐÑ][{_TRAIL}]|[à-ï][{_TRAIL}]{{2}}|[\ufffd\x80-\x9f]|\\\\u[0-9a-f]{{4}}"
)
has_markup = _anywhere(
    r"</[a-zA-Z]\w*>|<[a-zA-Z]\w*(?: [\w-]+=[^<>]*| ?/)>|<(?:br|p|b|i|div|span)>|<!--"
    r"|&(?:amp|lt|gt|quot|nbsp|#\d+|#x[0-9a-fA-F]+);"
    r"|\{[\w -]+:[^{}]+;\s*\}|\bfunction\s*\(\w*\)\s*\{"
)
tells_stock = _in_label(
    r"\b(?:(?:in|out.?of|low|no|limited).?stock|(?:un)?available|sold.?out|\d+ left|pre.?order"
    r"|back.?order\w*|discontinued|coming soon|ships|dispatch\w*|last (?:one|few)|few left"
    r"|lieferbar|auf lager|ausverkauft|verfügbar|en stock|épuisé|rupture|agotado|disponib\w+)\b"
)
is_switch = _in_label(
    "^(?:yes|no|true|false|on|off|open|closed|up|down|(?:in)?active|ja|nein|oui|non)$"
)
is_sold_out = _in_label(
    r"out.?of.?stock|sold.?out|unavailable|not available|discontinued|ausverkauft|épuisé|agotado"
)
tells_time = _in_label(
    r"\d{4}-\d\d-\d\d|\b\d\d?[./]\d\d?[./](?:\d\d){1,2}\b|\b\d\d?:\d\d\b|\bago\b"
    r"|\b(?:today|yesterday|tomorrow|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"
    r"|\d(?:st|nd|rd|th)?\.? MONTH|MONTH\.? \d".replace(
        "MONTH",
        r"\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
        r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b",
    )
)
_AMOUNT = re.compile(
    r"(?:[A-Z]{3} |[A-Z]{0,2}[$£€¥₹] ?|#)?([+-]?\d[\d.,]{0,20})(?: ?(?:[$£€¥₹%]|[A-Z]{3}|kr|zł))?"
)
has_currency = _anywhere("[$£€¥₹]|kr|zł")
is_currency_code = _anywhere("^[A-Z]{3}$")
_DECIMALS = re.compile(r"(.*)[.,](\d{1,2}|\d{4,})")
_LETTERS = re.compile(r"[^\W\d_]+(?:[ '’-]+[^\W\d_]+)*")
_DIGITS = re.compile(r"\d+")


def is_notice(text: str) -> bool:
    """A consent banner, a challenge, an error page, or a template that was never filled in."""
    return bool(_NOTICE.search(text[: 2 * _OPENING].lower().replace("’", "'")))


def trails_off(text: str) -> bool:
    return text.endswith(("…", "..."))


def addresses_reader(text: str) -> bool:
    return len(text.split()) >= _SENTENCE and bool(_ADDRESSES_READER.search(text))


def number_in(value: Value) -> float | None:
    """A number, also one that was left as text, such as `£1,299.00`."""
    if isinstance(value, int | Decimal) and not isinstance(value, bool):
        return float(value) if -_LARGEST < value < _LARGEST else None
    found = _AMOUNT.fullmatch(value) if isinstance(value, str) else None
    if found is None:
        return None
    split = _DECIMALS.fullmatch(found[1])
    whole, decimals = split.groups() if split else (found[1], "0")
    return float(f"{whole.replace(',', '').replace('.', '')}.{decimals}")


def shape(text: str) -> str:
    """`AB-12.50` becomes `a-9.9`: runs of words and of digits, and the marks between them."""
    return _DIGITS.sub("9", _LETTERS.sub("a", text[:_OPENING].lstrip("+-")))


def without_digits(text: str) -> str:
    return _DIGITS.sub("", text)


def resembles(one: str, other: str) -> bool:
    """Whether one text could be an edit of the other: they share a third of their trigrams."""
    first, second = _trigrams(one), _trigrams(other)
    return 3 * len(first & second) >= max(len(first), len(second))


def _trigrams(text: str) -> set[str]:
    padded = f" {text[:_OPENING].lower()} "
    return {padded[start : start + 3] for start in range(len(padded) - 2)}
