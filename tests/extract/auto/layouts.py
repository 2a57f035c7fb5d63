"""Model-written and model-labelled pages in the manner of common shop software, and their score."""

import hashlib
import json
from collections import Counter
from decimal import Decimal
from pathlib import Path

from pipeline.extract.auto import read_products
from pipeline.parse.document import read_document
from pipeline.parse.values import Context


def layouts():
    """Each case with its parsed page."""
    with Path(__file__).with_suffix(".jsonl").open(encoding="utf-8") as lines:
        for case in map(json.loads, lines):
            body = case["html"].encode()
            yield case, read_document(body, "text/html; charset=utf-8", case["url"])


def hash_names(document):
    """Leaves class names and ids as meaningless as a bundler does."""
    for element in document.root.iter("*"):
        for name in ("class", "id"):
            if words := element.get(name, "").split():
                digests = (hashlib.sha256(word.encode()).hexdigest() for word in words)
                element.set(name, " ".join(f"c{digest[:6]}" for digest in digests))
    return document


def read(document):
    rows = read_products(document, "product", Context(document.url))
    return rows[0] if rows else {}


def tally(field, found, expected):
    accepted = [Decimal(one) if field == "price" else one.strip() for one in expected]
    right = found in accepted
    return Counter(tp=right, fp=found is not None and not right, fn=bool(accepted) and not right)
