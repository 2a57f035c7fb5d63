import gzip
import time
import zlib

import pytest

from pipeline.net.addresses import Resolver
from pipeline.net.client import Client, NetworkError, retry_after
from tests.support.site import Reply, Site

TEXT = b"winnow " * 100_000


def get(url, timeout=10, limit=700_000, resolver=None, **options):
    with Client(resolver) as client:
        return client.read(url, {}, timeout, limit, **options)


def encoded(body, encoding="gzip"):
    return Reply(body, headers={"Content-Encoding": encoding})


@pytest.mark.parametrize(
    "reply",
    [
        encoded(gzip.compress(TEXT)),
        encoded(gzip.compress(TEXT[:9]) + gzip.compress(TEXT[9:]) + b"\0\0"),
        encoded(gzip.compress(gzip.compress(TEXT)), "gzip, GZIP"),
        encoded(zlib.compress(TEXT), "deflate"),
        encoded(zlib.compress(TEXT, wbits=-15), "deflate"),
        encoded(TEXT, "utf-8"),
        encoded(TEXT),
        Reply(TEXT, headers={"X-Foo ": "1"}),
    ],
)
def test_a_body_arrives_decoded(site, reply):
    site["/"] = reply
    assert get(site.url()).body == TEXT


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        (Reply(TEXT + b"!"), "larger than 700 kB"),
        (encoded(gzip.compress(bytes(30_000_000), 1)), "larger than 700 kB"),
        (encoded(gzip.compress(TEXT)[:-3]), "cut short"),
        (encoded(b"\x1f\x8bnonsense, really"), "damaged"),
        (encoded(b"x", "br"), "did not ask for"),
        (
            lambda r: r.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nx") and None,
            "closed",
        ),
    ],
)
def test_half_a_body_or_too_much_is_an_error(site, reply, problem):
    site["/"] = reply
    with pytest.raises(NetworkError, match=problem):
        get(site.url())


@pytest.mark.parametrize("body", [b"", b"{}", b"<p>Hi</p>", b"hello", "Šalica".encode()])
def test_a_short_body_is_told_from_its_compressed_form(site, body):
    site["/plain"], site["/raw"] = encoded(body), encoded(zlib.compress(body, wbits=-15), "deflate")
    assert get(site.url("/plain")).body == get(site.url("/raw")).body == body


@pytest.mark.parametrize(
    ("first", "last", "counts"),
    [
        ("text/html", "text/html; charset=euc-jp", 1),
        ("text/html; charset=utf-8", "text/html; charset=euc-jp", 1),
        ("text/html; charset=euc-jp", "text/html", 0),
        ("text/html; charset=euc-jp", "application/json", 1),
    ],
)
def test_two_content_types_are_read_as_a_browser_reads_them(site, first, last, counts):
    site["/"] = Reply(type=first, headers={"content-type": last})
    assert get(site.url()).headers["content-type"] == (first, last)[counts]


def test_a_body_may_be_cut_instead(site):
    site["/"] = TEXT
    assert get(site.url(), limit=10, cut=True).body == TEXT[:10]


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_dripping_server_meets_the_deadline(site, start):
    def drip(request):
        request.wfile.write(start)
        for _ in range(200):
            request.wfile.write(b"x")
            time.sleep(0.02)

    site["/"] = drip
    with pytest.raises(NetworkError, match="timed out"):
        get(site.url(), timeout=0.3)


@pytest.mark.parametrize("location", ["mailto:a@b.example", "http://xn--a/", "/b"])
def test_a_redirect_is_only_reported(site, location):
    site["/"] = Reply(status=302, headers={"Location": location})
    assert (get(site.url()).headers["location"], site.paths) == (location, ["/"])


def test_one_connection_serves_many_requests_with_no_cookie_or_login(site):
    ports = set()
    site["/"] = lambda r: ports.add(r.client_address) or Reply(headers={"Set-Cookie": "a=b"})
    with Client() as client:
        for _ in range(2):
            client.post(f"http://u:p@{site.host}/", b"x", {}, 10)
    assert (len(ports), site.hits[1].body) == (1, b"x")
    assert sorted(site.hits[1].headers) == ["Content-Length", "Host"]


@pytest.mark.parametrize("url", ["http://u:secret@HOST/secret?secret", "http://HOST:x/secret"])
def test_an_error_repeats_no_secret_of_the_url(url):
    with Site() as closed:
        pass
    with pytest.raises(NetworkError, match=r"connection refused|cannot be sent") as raised:
        get(url.replace("HOST", closed.host))
    assert "secret" not in str(raised.value)


def test_a_proxy_serves_every_host_but_loopback(site, monkeypatch):
    monkeypatch.setenv("http_proxy", site.url())
    monkeypatch.setenv("no_proxy", "")
    get("http://shop.example/a")
    get(site.url("/b"))
    assert site.paths == ["http://shop.example/a", "/b"]


@pytest.mark.disable_socket
def test_a_public_name_cannot_turn_inward_later():
    answers = [["93.184.216.34", "10.0.0.1"], ["127.0.0.1"]]
    resolver = Resolver(lambda name: answers.pop(0))
    assert resolver.addresses("shop.example", 5) == ["93.184.216.34"]
    with pytest.raises(NetworkError, match="another kind"):
        resolver.addresses("shop.example", 5)


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        (" 3 ", 3),
        ("Thu, 01 Jan 1970 00:01:40 GMT", 90),
        ("Thu, 01 Jan 1970 00:00:00 GMT", 0),
        *((junk, None) for junk in (None, "", "-1", "nan", "soon", "٣")),
    ],
)
def test_retry_after_is_seconds_or_a_date(value, seconds):
    assert retry_after(value, 10) == seconds
