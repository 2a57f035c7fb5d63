"""The type `boolean`."""

import re

from pipeline.parse.values.text import refusal

_TRUE = (
    "true|t|yes|y|1|on|ja|oui|sí|si|sì|sim|tak|ano|да|так|evet|kyllä|igen|はい|是|✓|✔|☑|✅|"
    "in stock|instock|available"
)
_FALSE = (
    "false|f|no|n|0|off|nein|non|não|nee|nej|nei|nie|ne|нет|ні|hayır|ei|nem|いいえ|否|✗|✘|✕|×|❌|"
    "out of stock|outofstock|sold out|soldout|unavailable|not available|"
    "not in stock|currently unavailable|temporarily out of stock"
)
_WORDS = dict.fromkeys(_TRUE.split("|"), True) | dict.fromkeys(_FALSE.split("|"), False)
_STOCK_COUNT = re.compile(r"(?:only )?[1-9]\d* (?:left )?in stock|in stock \([1-9]\d* \w+\)")


def read_boolean(text: str) -> bool:
    word = text.casefold().strip(" .!\ufe0f")
    for prefix in ("http://schema.org/", "https://schema.org/"):
        word = word.removeprefix(prefix)
    if word not in _WORDS:
        if _STOCK_COUNT.fullmatch(word):
            return True
        raise refusal(text, "is neither true nor false: translate it with `map`")
    return _WORDS[word]
