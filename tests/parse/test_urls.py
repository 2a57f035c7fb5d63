from contextlib import suppress
from itertools import product

import pytest
from ada_url import join_url

from pipeline.parse.urls import identity, request_url, resolve

pytestmark = pytest.mark.disable_socket


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("../x?q=1#top", "http://a.test/x?q=1#top"),
        (" /one\n/two\t", "http://a.test/one/two"),
        ("//B.test:80\\c", "http://b.test/c"),
        ("?page=2", "http://a.test/b/c?page=2"),
        ("café au lait", "http://a.test/b/caf%C3%A9%20au%20lait"),
        ("http://bücher.test", "http://xn--bcher-kva.test/"),
        ("mailto:a@b.test", "mailto:a@b.test"),
        ("http://[oops/", None),
        ("http://a.test:99999/", None),
    ],
)
def test_links_resolve_as_in_a_browser(href, expected):
    assert resolve("http://a.test/b/c?page=1", href) == expected


@pytest.mark.parametrize(
    "base",
    ["http://a.test", "HTTPS://u:p@A.test:443/b/../c/d.html?q=/1#e/f", "file:///C:/b", "a:b", "b"],
)
def test_a_plain_path_resolves_as_the_library_would_have_it(base):
    for pieces in product(["", "a", "-", ".", "/", "#", "%2e", "é", "\n"], repeat=4):
        href, expected = "".join(pieces), None
        with suppress(ValueError):
            expected = join_url(base, href)
        found = resolve(base, href)
        # Older versions of the library join a malformed link with a fragment to `about:blank`.
        assert found == expected or (expected is None and found.startswith("about:")), href


@pytest.mark.parametrize("url", ["mailto:a@b.test", "javascript:void(0)", "/relative", "", "#x"])
def test_only_web_addresses_are_requested(url):
    assert request_url(url) is None


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("/x/../a#top", "/a?", True),
        ("/%7Eme/%c3%a9", "/~me/é", True),
        ("/?a=1&b=x+y", "/?b=x%20y&a=1&", True),
        ("/?f[]=1", "/?f%5B%5D=1", True),
        ("/a?utm_source=mail", "/a", True),
        ("/a", "/a/", False),
        ("/a", "/A", False),
        ("/a%2Fb", "/a/b", False),
        ("/?a=1&a=2", "/?a=2&a=1", False),
        ("/?q=a%2Bb", "/?q=a+b", False),
    ],
)
def test_identity_joins_spellings_and_never_different_pages(one, other, same):
    assert (identity("HTTP://A.test:80" + one) == identity("http://a.test" + other)) is same
