import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.model.spec import Source
from pipeline.parse.document import read_document
from pipeline.parse.selectors.direct import direct_search
from pipeline.parse.selectors.sources import compile_source

pytestmark = pytest.mark.disable_socket

ATTRIBUTES = ["", "class=x", "class='xy\ty'", "class='y\xa0x' id=1", "id=''", "class=' y x' id=2"]
TREES = st.recursive(
    st.just("<!-- -->"),
    lambda inner: st.builds(
        lambda tag, attributes, children: f"<{tag} {attributes}>{''.join(children)}</{tag}>",
        st.sampled_from(["div", "span"]),
        st.sampled_from(ATTRIBUTES),
        st.lists(inner, min_size=1, max_size=3),
    ),
    max_leaves=8,
)
STEPS = ["", "div", ".x", "span.y", "div span", ".x .y", "div.x div"]
SELECTORS = [step + end for step in STEPS for end in ("::text", "::attr(id)")]
PAIRS = [(direct_search(css), compile_source(Source(css=(css,)))) for css in SELECTORS]


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(TREES)
def test_a_direct_search_finds_what_xpath_finds_first(html):
    document = read_document(html.encode(), "text/html", "http://a.test/")
    for row in document.root.iter("body", "div", "span"):
        for direct, xpath in PAIRS:
            assert direct(row) == next(iter(xpath(row, document)), None)


@pytest.mark.parametrize(
    "css", ["a > b", "a, b", "#a", "A", ".a.b", "a b c", "a ::attr(b)", "a[b]"]
)
def test_other_selectors_are_left_to_xpath(css):
    assert direct_search(css) is None
