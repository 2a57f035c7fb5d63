from decimal import Decimal

import pytest

from pipeline.quality import signs

pytestmark = pytest.mark.disable_socket

CASES = {
    signs.is_notice: (
        [
            "This website uses cookies",
            "Wir verwenden Cookies",
            "Nous utilisons des cookies.",
            "Just a moment...",
            "Attention Required! | Example",
            "404 Not Found",
            "403 Forbidden",
            "Verify you’re human",
            "Loading…",
            "{{ product.name }}",
            "[object Object]",
        ],
        ["Oat cookies", "Cookie jar", "The Forbidden City", "Loading ramp", "Peugeot 404", "Naan"],
    ),
    signs.is_garbled: (
        ["CafÃ©", "Â£5", "itâ€™s", "Caf\ufffd", "ÐœÐ¸Ñ€", "Caf\\u00e9"],
        ["Café", "SÃO PAULO", "Âge", "Мир", "日本語", "«Été»", "Größe ½"],
    ),
    signs.has_markup: (
        ["<b>Mug</b>", "Mug<br>", '<img src="x">', "Tea &amp; cake", ".a{color:red;}"],
        ["Gap (<3mm) only", "R&D; more", "List<String>", "{ ALL | ANY }"],
    ),
    signs.is_blank: (["N/A", "—", "tbd", "(none)"], ["0", "Nail", "★★★", "$$", "✓"]),
    signs.tells_time: (
        ["2026-01-02", "3 May", "Dec. 25", "9:30", "2 days ago"],
        ["Marble 3", "v1.2"],
    ),
}


@pytest.mark.parametrize(
    ("test", "text", "expected"),
    [
        (test, text, expected)
        for test, groups in CASES.items()
        for texts, expected in zip(groups, (True, False), strict=True)
        for text in texts
    ],
)
def test_a_sign_is_told_from_its_innocent_neighbours(test, text, expected):
    assert test(text) == expected


@pytest.mark.parametrize(
    ("value", "number"),
    [
        ("£1,299.50", 1299.5),
        ("1.299,50 €", 1299.5),
        ("USD 12", 12),
        (Decimal("4.50"), 4.5),
        ("Item 1", None),
        (True, None),
        (10**400, None),
    ],
)
def test_a_number_is_found_in_an_amount_that_was_left_as_text(value, number):
    assert signs.number_in(value) == number
