"""Which of a page's requests may be sent. No browser is needed to tell."""

import json

import pytest

from pipeline.fetch.render.subrequests import Subrequest, objection
from pipeline.model.errors import SpecError


def is_sent(method, path, body):
    url = f"https://shop.example{path}"
    body = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    return objection(Subrequest("data", method, url, {}, body), url, ["/search"]) is None


@pytest.mark.parametrize(
    ("method", "path", "body", "sent"),
    [
        ("GET", "/cart", b"", True),
        ("POST", "/cart", b"add=1", False),
        ("POST", "/cart?from=/search", b"", False),
        ("POST", "/search?page=2", b"q=mug", True),
        ("POST", "/search", None, False),
        ("PUT", "/search", b"", False),
        ("POST", "/gql", {"query": "{ mugs }"}, True),
        ("POST", "/gql", {"query": '# all\nquery Q($n: Int) { mugs(q: "} mutation") }'}, True),
        ("POST", "/gql", [{"query": "fragment F on M { id } query { ...F }"}], True),
        ("POST", "/gql", {"query": "mug"}, False),
        ("POST", "/gql", {"query": '{"match": "mug"}'}, False),
        ("POST", "/gql", {"extensions": {"persistedQuery": {}}}, False),
        ("POST", "/gql", {"query": "query A { mugs }, mutation B { buy }"}, False),
        ("POST", "/gql", [{"query": "{ mugs }"}, {"id": 7}], False),
        ("POST", "/search", [{"query": "{ mugs }"}, {"query": " mutation { buy }"}], False),
        pytest.param("POST", "/gql", b"[" * 100_000, False, id="deep JSON"),
    ],
)
def test_only_a_request_that_reads_is_sent(method, path, body, sent):
    assert is_sent(method, path, body) == sent


def test_post_takes_paths_and_no_urls(crawler):
    with pytest.raises(SpecError, match="write a path's start"):
        crawler.spec("start: @/; render: {post: ['@/search']}")
