"""The plain way: cosine on TF-IDF trigrams, mutual best match, size and model-number vetoes."""

import re

import numpy as np
from anyascii import anyascii
from sklearn.feature_extraction.text import TfidfVectorizer

NEIGHBOURS = 10
LEAST, STRICT, MARGIN = 0.4, 0.6, 0.2
ROWS_AT_ONCE = 500
SIZE = re.compile(r"(?:(\d+) ?x ?)?(\d+(?:[.,]\d+)?) ?(kg|g|ml|cl|l)\b")
FACTORS = {"kg": 1000, "g": 1, "l": 1000, "cl": 10, "ml": 1}
CODE = re.compile(r"\b(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{5,}\b")


def described(offer):
    name = anyascii(offer.name).lower()
    size = SIZE.search(name)
    amount = size and int(size[1] or 1) * float(size[2].replace(",", ".")) * FACTORS[size[3]]
    text = f"{anyascii(offer.brand or '')} {SIZE.sub(' ', name)} {offer.model or ''}".lower()
    text = re.sub(r"[^a-z\d]+", " ", text.replace("-", ""))
    return text, amount, CODE.findall(text)


def vetoed(one, other):
    if one[1] and other[1] and abs(one[1] - other[1]) > 0.02 * one[1]:
        return True
    shared = any(a in b or b in a for a in one[2] for b in other[2])
    return bool(one[2] and other[2]) and not shared


def ranked(ours, theirs, our_vectors, their_vectors):
    """For each of ours, its neighbours that are not vetoed, as (cosine, position), best first."""
    among = their_vectors.T.tocsr()
    for start in range(0, len(ours), ROWS_AT_ONCE):
        cosines = (our_vectors[start : start + ROWS_AT_ONCE] @ among).toarray()
        nearest = np.argpartition(cosines, -NEIGHBOURS, axis=1)[:, -NEIGHBOURS:]
        for one, row, near in zip(ours[start:], cosines, nearest.tolist(), strict=False):
            yield sorted(((row[n], n) for n in near if not vetoed(one, theirs[n])), reverse=True)


def match(first, second):
    """Pairs of the strict form, pairs of the plain form, and each offer's best three."""
    ours, theirs = [described(o) for o in first], [described(o) for o in second]
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), dtype=np.float32)
    vectors = vectorizer.fit_transform([text for text, _, _ in ours + theirs])
    forward = list(ranked(ours, theirs, vectors[: len(ours)], vectors[len(ours) :]))
    best_for = {}
    for position, near in enumerate(forward):
        for found in near:
            best_for[found[1]] = max(best_for.get(found[1], (0, 0)), (found[0], position))
    strict, plain, three = set(), set(), set()
    for position, near in enumerate(forward):
        pairs = [(first[position].ref, second[n].ref) for _, n in near]
        three.update(pairs[:3])
        if near and near[0][0] >= LEAST and best_for[near[0][1]][1] == position:
            plain.add(pairs[0])
            if near[0][0] >= max(STRICT, MARGIN + (near[1][0] if near[1:] else 0)):
                strict.add(pairs[0])
    return strict, plain, three
