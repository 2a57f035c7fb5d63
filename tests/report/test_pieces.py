from decimal import Decimal

import pytest

from pipeline.model.quality import Bin, Spread
from pipeline.report import charts, comparing, formats
from pipeline.web.stored import defused

pytestmark = pytest.mark.disable_socket


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("https://shop.example/a?b=c", True),
        ("HTTP://shop.example", True),
        ("javascript:alert(1)//http://shop.example", False),
        (" https://shop.example", False),
        ("data:text/html,x", False),
        ("//shop.example", False),
        ("http:///runs/1", False),
        ("https://shop.example/\n", False),
        ("httpſ://shop.example", False),
        ("https://shop.example is our address", False),
        ("https://shop.example/" + "a" * 2000, False),
        (["https://shop.example"], False),
    ],
)
def test_only_web_addresses_become_links(value, expected):
    assert formats.is_link(value) is expected


@pytest.mark.parametrize(
    ("share", "text"),
    [(None, "–"), (0, "0%"), (0.00001, "<0.1%"), (0.5, "50%"), (0.99999, "99.9%"), (1, "100%")],
)
def test_a_share_is_never_rounded_to_all_or_none(share, text):
    assert formats.percent(share) == text


def test_a_message_gets_no_markup_but_its_own():
    assert formats.prose("<b> `a<i>` \u202e") == "&lt;b&gt; <code>a&lt;i&gt;</code> \\u202e"


def test_long_texts_are_cut_where_they_differ():
    old, new = ({"text": "same " * 200 + end, "n": 1} for end in ("red", "blue"))
    (cell,) = comparing.row_change("k", old, new).cells.items
    assert cell.old.endswith("same red")
    assert cell.new.endswith("same blue")


def test_evidence_leads_with_its_field_and_counts_those_left_out():
    row = {f"f{n}": Decimal(n) for n in range(10)}
    cells = comparing.row_change("k", row, row | {"f9": None}, about="f9").cells
    assert (cells.items[0].field, cells.items[0].new, cells.more) == ("f9", None, 4)


@pytest.mark.parametrize(("low", "high"), [(5, 5), (0, 1), (-3, 1e-9), (-1.7e308, 1.7e308)])
def test_bars_stay_inside_their_box(low, high):
    spread = Spread(low, low, low, high, high, (Bin(low, low, 1), Bin(high, high, 5000)))
    bars = charts.bars(spread, charts.shared_scale(spread, None))
    assert len(bars) == 2
    assert all(0 <= bar.x < bar.x + bar.width <= 100 and 0 < bar.height <= 100 for bar in bars)


@pytest.mark.parametrize(
    "html",
    [
        "<link rel=preconnect href=//shop.example>",
        "<LINK/rel=dns-prefetch/href=//shop.example>",
        "<meta\nhttp-equiv=refresh content=0>",
        "<iframe srcdoc='&lt;link rel=preconnect&gt;'>",
        '<a title=""HREF = "//shop.example">',
        "<svg><a xlink:href=//shop.example>",
    ],
)
def test_a_stored_page_keeps_nothing_that_opens_a_connection(html):
    left = defused(html).lower().replace("data-href", "")
    assert not any(word in left for word in ("<link", "<meta", "<iframe", "href"))


def test_a_stored_page_keeps_its_text_and_styles():
    html = '<style>p{color:red}</style><p class="link">A link, a meta and a <frameset-like> href'
    assert defused(html) == html
