"""A failure names whose fault it is, and a proxy's answer is not the site's."""

import errno
import socket
import ssl
import subprocess

import pytest

from pipeline.net import egress
from pipeline.net.client import Client, NetworkError
from tests.support.shop import Shop, table
from tests.support.site import Reply, Site

# Only the test's own proxy ever hears of this name.
ELSEWHERE = "http://shop.example"
NO_LOOKUPS = """
import socket
def nowhere(*arguments, real=socket.getaddrinfo, **options):
    if arguments[0] != "127.0.0.1":
        raise socket.gaierror
    return real(*arguments, **options)
socket.getaddrinfo = nowhere
"""


def set_env(project, line):
    project.write(".env", f"{project.read('.env')}{line}\n")


def failure(project):
    run = project.runs[-1]
    return run["cause"], run["reason"]


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    file = tmp_path_factory.mktemp("tls") / "own.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=own"
    more = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", file, "-out", file]
    subprocess.run([*command.split(), *more], check=True, capture_output=True)
    return file


@pytest.fixture
def secure(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    with Site(tls=context) as served:
        yield served


@pytest.fixture
def proxy(site, project):
    set_env(project, f"HTTP_PROXY={site.url()}\nUSER_AGENT='tests/1 (+https://winnow.dev.lan/bot)'")
    project.spec(
        "shop",
        f"""
        permission: {{checked: 2026-01-01, note: It is a mock}}
        fetch: {{start: "{ELSEWHERE}/"}}
        extract: {{fields: {{name: h1}}}}
        """,
    )
    site[f"{ELSEWHERE}/"] = "<h1>Private</h1>"
    return site


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("Log in", 407), "local"),
        (Reply("Log in", 511), "local"),
        (Reply("Denied", 403, headers={"X-Squid-Error": "ERR_ACCESS_DENIED 0"}), "local"),
        (Reply("No", 403, headers={"Proxy-Status": "p; error=http_request_denied"}), "local"),
        (Reply("Too slow", 408), "down"),
    ],
)
def test_what_is_not_the_sites_word_on_robots_txt_allows_nothing(proxy, project, reply, cause):
    proxy[f"{ELSEWHERE}/robots.txt"] = reply
    project.run("shop", before=NO_LOOKUPS, code=1)
    assert failure(project)[0] == cause

    proxy[f"{ELSEWHERE}/robots.txt"] = Reply("User-agent: *\nDisallow: /", type="text/plain")
    assert "forbids" in project.run("shop", before=NO_LOOKUPS, code=1).err
    assert {hit.path for hit in proxy.hits} == {f"{ELSEWHERE}/robots.txt"}


def test_a_proxy_that_is_down_is_not_a_site_that_is_down(proxy, project):
    with Site() as closed:
        set_env(project, f"HTTP_PROXY={closed.url()}")
    project.run("shop", before=NO_LOOKUPS, code=1)
    cause, reason = failure(project)
    assert cause == "local"
    assert "by way of the proxy" in reason


@pytest.mark.parametrize(
    ("host", "direct"),
    [("10.1.2.3", True), ("11.1.2.3", False), ("fd00::1", True), ("a.corp.example", True)],
)
def test_no_proxy_takes_ranges(monkeypatch, host, direct):
    monkeypatch.setenv("http_proxy", "proxy.example:3128")
    monkeypatch.setenv("no_proxy", ".corp.example, 10.0.0.0/8,fd00::/8,junk/99")
    assert (egress.Egress().proxy_for("http", host, host) is None) == direct


def test_a_certificate_is_named_as_the_cause_and_env_can_trust_it(secure, project, certificate):
    project.env.pop("SSL_CERT_FILE", None)
    Shop(secure, project)
    assert "the site is down" not in project.run("shop", code=1).text
    assert failure(project)[0] == "certificate"

    project.write("own.pem", certificate.read_bytes())
    set_env(project, "SSL_CERT_FILE=own.pem")
    project.run("shop")
    assert len(table(project)) == 24


def test_the_systems_certificates_are_trusted(secure, certificate, monkeypatch):
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(egress, "_trusting", egress._trusting.__wrapped__)
    monkeypatch.setattr(
        ssl.SSLContext, "set_default_verify_paths", lambda c: c.load_verify_locations(certificate)
    )
    with Client() as client:
        assert client.read(secure.url(), {}, 10, 1000).status == 404


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("x" * 2000), "limit"),
        (Reply("", 302, headers={"Location": "/"}), "unusable"),
        (Reply("x", headers={"Content-Encoding": "br"}), "unusable"),
        (Reply("Sorry", 501), "down"),
    ],
)
def test_a_start_page_fails_for_its_own_cause(site, project, reply, cause):
    Shop(site, project)
    site["/"] = reply
    set_env(project, "PAGE_MAX_BYTES=1000")
    project.run("shop", code=1)
    assert failure(project)[0] == cause


def test_running_out_of_files_is_our_own_fault(site, monkeypatch):
    def none_left(*arguments, **options):
        raise OSError(errno.EMFILE, "Too many open files")

    monkeypatch.setattr(socket, "create_connection", none_left)
    with Client() as client, pytest.raises(NetworkError, match="too many open files") as raised:
        client.read(site.url(), {}, 10, 1000)
    assert raised.value.fault == "local"
