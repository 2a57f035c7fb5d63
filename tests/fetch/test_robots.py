import base64
import json

import pytest
from click.testing import CliRunner

from pipeline.cli.hosts import robots as command
from pipeline.fetch.robots import MAX_ROBOTS_BYTES, Robots
from tests.support.data import cases

pytestmark = pytest.mark.disable_socket


def test_the_command_passes_every_binding_public_case(tmp_path):
    binding = [c for c in cases("robots") if c["type"] == "STANDARD" and not c.get("rfc_conflict")]
    file, wrong = tmp_path / "robots.txt", []
    for case in binding:
        file.write_bytes(base64.b64decode(case["robots_b64"]))
        arguments = [case["url"], "--file", str(file), "--agent", case["agent"]]
        answer = CliRunner().invoke(command, arguments).output.split()[0]
        if not case["expected"].lower().startswith(answer):
            wrong.append(case)
    assert (len(binding), wrong) == (121, [])


@pytest.mark.parametrize(
    ("rules", "target", "allowed"),
    [
        ("Disallow: /*sort=", "/?sort=price", False),
        ("Disallow: /*sort=", "/sort/", True),
        ("Disallow: /%62az", "/baz", False),
        ("Disallow: /baz", "/%62az", False),
        ("Disallow: /a%2fb", "/a%2Fb", False),
        ("Disallow: /a%2Fb", "/a/b", True),
        ("Disallow: /ツ", "/%e3%83%84", False),
        ("Disallow: /a b", "/a%20b", False),
        ("Disallow: /file-%2A.html", "/file-*.html", False),
        ("Disallow: /file-%2A.html", "/file-x.html", True),
        ("Disallow: /a$b", "/a$b", False),
        ("Disallow: /go?to=https://x", "/go?to=https%3A%2F%2Fx", False),
        ("Disallow: /*ab$", "/abab", False),
        ("Disallow: /ab*b$", "/ab", True),
        ("Disallow: /ツ\nAllow: /%E3", "/%E3%83%84", False),
        ("Disallow: /\nAllow: /", "/a", True),
        ("Disallow: /", "/robots.txt", True),
        ("Disallow : /a # why", "/a", False),
        ("Disallow: /" + "*a" * 200 + "b", "/" + "a" * 5000, True),
    ],
    ids=lambda value: str(value)[:30],
)
def test_patterns_match_however_they_are_spelt(rules, target, allowed):
    robots = Robots(f"User-agent: *\n{rules}".encode(), "winnow")
    assert robots.decide(target).allowed is allowed


@pytest.mark.parametrize(
    ("named", "ours"),
    [("WINNOW", True), ("winnow/2.0", True), ("win", False), ("winnow-bot", False), ("", False)],
)
def test_the_product_token_is_matched_whole(named, ours):
    robots = Robots(f"User-agent: {named}\nDisallow: /".encode(), "Winnow")
    assert robots.decide("/a").allowed is not ours


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_hides_no_rule(encoding):
    robots = Robots("User-agent: *\r\nDisallow: /cart".encode(encoding), "winnow")
    assert str(robots.decide("/cart")) == "disallow Disallow: /cart (line 2)"


def test_a_crawl_delay_belongs_to_its_own_group():
    text = b"User-agent: other\nCrawl-delay: 60\n\nUser-agent: *\nCrawl-delay: 2.5\nDisallow:"
    assert Robots(text, "winnow").crawl_delay == 2.5


def test_rules_count_up_to_the_limit_and_half_a_line_does_not():
    head = b"User-agent: *\n" + b"# padding\n" * 52000 + b"Disallow: /\n"
    body = head.ljust(MAX_ROBOTS_BYTES - len(b"\nAllow: /"), b"#") + b"\nAllow: /public"
    assert not Robots(body, "winnow").decide("/private").allowed


def test_the_command_prints_json_and_refuses_what_is_no_url(tmp_path):
    (tmp_path / "r").write_text("User-agent: *\nDisallow: /a")
    options = ["--file", str(tmp_path / "r"), "--agent", "x"]
    answers = json.loads(CliRunner().invoke(command, ["/a", "/b", "--json", *options]).output)
    assert [answer["allowed"] for answer in answers] == [False, True]
    assert "not an http" in CliRunner().invoke(command, ["mailto:a", *options]).output
