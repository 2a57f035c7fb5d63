from decimal import Decimal

import pytest

from pipeline.model.record import from_json, to_json
from pipeline.model.spec import (
    Chain,
    Deliver,
    Drift,
    Field,
    Limits,
    Paging,
    Permission,
    Render,
    Schedule,
    Source,
    Spec,
)
from pipeline.spec import parse_spec

pytestmark = pytest.mark.disable_socket


def plain(*selectors):
    return Source(plain=selectors)


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("urls: lists/mugs.csv", "lists/mugs.csv"),
        ("urls: {spec: shops}", Chain("shops", "url")),
        ("urls: {spec: shops, field: link}", Chain("shops", "link")),
        ("sitemap: https://shop.example", ("https://shop.example",)),
        ("match: /p/\\p{L}+", "/p/\\p{L}+"),
        ("next: a[rel=next]", plain("a[rel=next]")),
        ("next: [.next, .more]", plain(".next", ".more")),
        ("next: {json: links.next}", Source(json=("links.next",))),
        ("follow: h3 a", (plain("h3 a"),)),
        ("follow: [nav a, {xpath: //h3/a}]", (plain("nav a"), Source(xpath=("//h3/a",)))),
        ("media: [img, a.pdf]", (plain("img"), plain("a.pdf"))),
        ("paging: link", Paging("link")),
        ("paging: {link: true}", Paging("link")),
        ("paging: {param: page}", Paging("count", "page")),
        (
            "paging: {param: o, from: 0, step: 20, items: li}",
            Paging("count", "o", 0, 20, plain("li")),
        ),
        ("paging: {param: c, cursor: meta.next}", Paging("cursor", "c", cursor=plain("meta.next"))),
        ("hosts: [CDN.example, 'http://localhost:81/']", ("cdn.example", "localhost:81")),
        ("rate: .5", 0.5),
        ("rate: '2'", 2),
        ("match: '(a{99}[)]){99}(b{99}){99}'", "(a{99}[)]){99}(b{99}){99}"),
        ("rate: 1e6", 1e6),
        ("limits: {requests: 10_000, time: 1h30m, bytes: 1.5GB}", Limits(10_000, 5400, 15 * 10**8)),
        ("limits: {time: 0.5, bytes: 2 KiB}", Limits(None, 0.5, 2048)),
        ("render: true", Render()),
        ("render: no", None),
        ("render: {wait_for: li, scroll: 3, click: .more, clicks: 5}", Render("li", 3, ".more", 5)),
    ],
)
def test_each_fetch_key_reaches_the_record(spec, line, value):
    assert getattr(spec(fetch=line).fetch, line.partition(":")[0]) == value


@pytest.mark.parametrize(
    ("template", "variables", "paths"),
    [
        ("{n}", "n: 8..10", ["8", "9", "10"]),
        ("{n}", "n: 08..10", ["08", "09", "10"]),
        ("{n}", "n: 0..1", ["0", "1"]),
        ("{a}/{b}/{a}", "a: [x, y], b: 1..2", ["x/1/x", "x/2/x", "y/1/y", "y/2/y"]),
        ("{c}", "c: [no, 007, 1.10, no]", ["no", "007", "1.10"]),
        (
            "?q={q}",
            "q: ['a&b=c #d', é/x, '{q}']",
            ["?q=a%26b%3Dc%20%23d", "?q=%C3%A9%2Fx", "?q=%7Bq%7D"],
        ),
        ("{c}", "c: [home/mugs, 'a b?']", ["home/mugs", "a%20b%3F"]),
        ('?f={"a":{n}}', "n: 7", ['?f={"a":7}']),
    ],
)
def test_vars_fill_start_urls_and_stay_text(spec, template, variables, paths):
    fetch = spec(start=f"https://a.example/{template}", fetch=f"vars: {{{variables}}}").fetch
    assert fetch.start == tuple(f"https://a.example/{path}" for path in paths)


@pytest.mark.parametrize(
    ("written", "field"),
    [
        ("h2", Field("x", plain("h2"))),
        ("[ins, .price]", Field("x", plain("ins", ".price"))),
        ("{css: script, json: [a, b]}", Field("x", Source(css=("script",), json=("a", "b")))),
        ("{item: Product, json: sku}", Field("x", Source(item="Product", json=("sku",)))),
        ("{page: url, as: url}", Field("x", Source(page="url"), "url")),
        ("{css: img, as: media, all: yes}", Field("x", Source(css=("img",)), "media", all=True)),
        (
            "{label: EAN, re: '(\\d+)', null_if: n/a, default: 0, locale: de-de}",
            Field("x", Source(label=("EAN",)), "text", "(\\d+)", None, ("n/a",), 0, False, "de_DE"),
        ),
    ],
)
def test_a_field_is_a_selector_a_list_or_a_mapping(spec, written, field):
    assert spec(fields=f"x: {written}").extract.fields[-1] == field


@pytest.mark.parametrize(
    ("written", "rows"),
    [
        ("li", plain("li")),
        ("{table: true}", Source(table="table")),
        ("{table: '#locks'}", Source(table="#locks")),
        ("{item: Product}", Source(item="Product")),
    ],
)
def test_rows_take_each_kind_of_source(spec, written, rows):
    assert spec(extract=f"rows: {written}").extract.rows == rows


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("schedule: Hourly", Schedule("hourly", 3600)),
        ("schedule: daily", Schedule()),
        ("schedule: 15m", Schedule("15m", 900)),
        ("schedule: 2 days", Schedule("2 days", 172800)),
        ("schedule: 0 6 * * mon-fri", Schedule("0 6 * * mon-fri", None, "0 6 * * mon-fri")),
        ("permission:", None),
        ("permission: {checked: , note: }", None),
        ("permission: {checked: 2026-12-25, note: Asked.}", Permission("2026-12-25", "Asked.")),
        ("drift:", Drift()),
        ("drift: {numeric: price, sparse: [name]}", Drift(numeric=("price",), sparse=("name",))),
        ("drift: {row_count: 150%, null_rate: 0.1}", Drift(row_count=1.5, null_rate=0.1)),
        ("drift: {row_count: 0}", Drift(row_count=0)),
        ("deliver:", Deliver("out/mugs.csv", "mugs")),
        ("deliver: out/x.JSONL", Deliver("out/x.JSONL", "mugs")),
        ("deliver: {to: a.db, table: t, mode: append}", Deliver("a.db", "t", "append")),
        (
            "deliver: {to: '${HOOK}', watch: price, batch: 9, timeout: 2m, secret: '${KEY}'}",
            Deliver("${HOOK}", "mugs", watch=("price",), batch=9, timeout=120, secret="${KEY}"),
        ),
    ],
)
def test_each_other_section_reaches_the_record(spec, line, value):
    assert getattr(spec(line), line.partition(":")[0]) == value


@pytest.mark.parametrize(
    "to",
    [
        "postgresql://me:${PASSWORD}@db/prices",
        "postgresql://me@db:5432/prices?password=${PASSWORD}",
        "postgres:///prices",
        "http://127.0.0.1:8080/hook?from=a@b",
        "${OUT}/mugs.csv",
        "out/${FILE}",
    ],
)
def test_a_destination_is_kept_as_written(spec, to):
    assert spec(f"deliver: {to}").deliver.to == to


def test_automatic_columns_count_as_fields():
    text = (
        "fetch: {urls: a.txt}\nextract: {auto: offers, key: [url, variant]}\ndrift: {stable: sku}"
    )
    assert parse_spec("a", text).extract.key == ("url", "variant")


def test_a_spec_survives_storage_with_exact_numbers(spec):
    parsed = spec(extract="schema: {properties: {price: {multipleOf: 0.01, maximum: 1e3}}}")
    assert parsed.extract.schema["properties"]["price"] == {
        "multipleOf": Decimal("0.01"),
        "maximum": 1000,
    }
    assert from_json(to_json(parsed), Spec) == parsed
