"""The type `boolean`."""

from pipeline.parse.values.refusal import refusal

_TRUE = (
    "true|yes|y|1|on|ja|oui|sí|si|sì|sim|tak|ano|да|так|evet|kyllä|igen|はい|是|✓|✔|☑|✅|"
    "in stock|instock|available"
)
_FALSE = (
    "false|no|n|0|off|nein|non|não|nee|nej|nei|nie|ne|нет|ні|hayır|ei|nem|いいえ|否|✗|✘|✕|×|❌|"
    "out of stock|outofstock|sold out|soldout|unavailable|not available"
)
_WORDS = dict.fromkeys(_TRUE.split("|"), True) | dict.fromkeys(_FALSE.split("|"), False)


def read_boolean(text: str) -> bool:
    word = text.casefold().strip(" .!\ufe0f")
    for prefix in ("http://schema.org/", "https://schema.org/"):
        word = word.removeprefix(prefix)
    if word not in _WORDS:
        raise refusal(text, "is neither true nor false: translate it with `map`")
    return _WORDS[word]
