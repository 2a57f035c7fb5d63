import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.model.errors import SpecError
from pipeline.spec import parse_spec

pytestmark = pytest.mark.disable_socket

MISTAKES = {
    "top": [
        ("shedule: daily", ":7: shedule: unknown key 'shedule'; did you mean 'schedule'?"),
        ("follow: a", "'follow' belongs under fetch"),
        ("enabled: maybe", "enabled: found 'maybe'; write true or false"),
        ("schedule: dayly", "did you mean 'daily'?"),
        ("schedule: 15", "a period such as 15m"),
        ("schedule: 0s", "at least 1s"),
        ("schedule: 61 * * * *", "not a cron expression (bad minute)"),
        ("schedule: 0 0 30 2 *", "cron expression"),
        ("schedule: 0 6 * *", "five parts"),
        ("permission: true", "found 'true'; write a mapping"),
        ("permission: {checked: 2026-02-30, note: x}", "permission.checked: found '2026-02-30'"),
        ("permission: {checked: 2026-02-03, note: ' '}", "permission.note: this is missing"),
        ("permission: {checked: 2026-02-03, note: Public, robots.txt allows it}", "has a comma"),
        ("permission: {note: x}", "permission.checked: this is missing"),
        (
            "drift: {numeric: [prise]}",
            "drift.numeric.0: 'prise' is not a field; did you mean 'price'?",
        ),
        ("drift: {row_count: 20}", "such as 0.2 or 20%"),
        ("drift: {null_rate: -0.1}", "a share from 0 to 1"),
        ("deliver: out/a.cvs", "'.cvs' is not known; did you mean '.csv'?"),
        ("deliver: out/", "there is no extension"),
        ("deliver: $HOOK", "write a variable as ${NAME}"),
        ("deliver: mysql://db/x", "not a sink"),
        ("deliver: {to: a.xlsx, mode: append}", "deliver.mode: .xlsx files take upsert only"),
        ("deliver: {mode: change}", "did you mean 'changes'?"),
        ("deliver: {watch: cost}", "'cost' is not a field; use one of name, price"),
        ("deliver: {watch: price, ignore: price}", "is in watch too"),
        ("deliver: {removed_after: 0}", "found 0; write 1 or more"),
    ],
    "fetch": [
        ("next:", ":3: fetch.next: found nothing; write text"),
        ("follow: [a, '']", "fetch.follow.1: this is empty"),
        ("follow: {}", "nothing says where to look"),
        ("match: '('", "fetch.match: found '('; this is not a regular expression"),
        ("match: '((a{1000}){1000}){5}'", "repeat counts multiply to over 100,000"),
        ("rate: 0", "write a number above 0"),
        ("rate: 0,5", "found '0,5'; write a number"),
        ("hosts: '*.example.org'", "no wildcard"),
        ("sitemap: /sitemap.xml", "starts with http://"),
        ("urls: https://a.example/list.txt", "move it to fetch.start"),
        ("urls: {spec: mugs}", "from itself"),
        ("urls: {spec: ../x}", "cannot name a spec"),
        ("urls: {field: url}", "fetch.urls.spec: this is missing"),
        ("paging: next", "write link"),
        ("paging: {items: li}", "param is missing"),
        ("paging: {parm: p}", "did you mean 'param'?"),
        ("paging: {param: p, step: 0}", "never leaves the first page"),
        ("paging: {param: p, cursor: c, from: 2}", "keep one kind"),
        ("paging: {link: true, param: p}", "takes no other key"),
        ("limits: {time: soon}", "write a duration"),
        ("limits: {bytes: 0MB}", "above zero"),
        ("limits: {requests: 1.5}", "write a whole number"),
        ("render: {scroll: 101}", "the limit is 100"),
        ("render: {clicks: 2}", "clicks needs click"),
        ("vars: {n: 1..3}", "fetch.vars.n: no start URL uses it"),
        ("cookies: {a: b}", "'cookies' is refused. Winnow sends no cookies"),
        ("referer: x", "is refused. Winnow never poses"),
        ("login: {user: me}", "is refused. Winnow never logs in"),
        ("basic_auth: x", "is refused. Winnow never logs in"),
        ("proxies: [a]", "no proxies or address rotation"),
        ("rotate-ips: true", "no proxies or address rotation"),
        ("User-Agent: x", "USER_AGENT in .env"),
        ("ignore_robots: true", "always obeys robots.txt"),
    ],
    "start": [
        ("shop.example/mugs", ":2: fetch.start: found 'shop.example/mugs'; write a full URL"),
        ("file:///list.html", "starts with http://"),
        ("https://", "host or port"),
        ("http://[oops/", "host or port"),
        ("http://a.example:99999/", "host or port"),
        ("http://a.example/ http://b.example/", "one URL at a time"),
        ("http://a.example/{page}", "'{page}' is not in fetch.vars"),
        ("[]", "this is empty"),
    ],
    "fields": [
        ("x: {css: b, as: mony}", "extract.fields.x.as: found 'mony'; did you mean 'money'?"),
        ("x: {css: b, as: float}", "did you mean 'number'?"),
        ("x: {selector: b}", "did you mean 'css'?"),
        ("x: {as: money}", "nothing says where to look"),
        ("x: {css: b, const: 1}", "css and const cannot be combined"),
        ("x: {item: Product}", "item needs json"),
        ("x: {column: Price}", "column reads a table"),
        ("x: {css: b, re: '[a'}", "extract.fields.x.re: found '[a'"),
        ("x: {css: b, locale: xx_YY}", "no such locale"),
        ("Price: b", "differs from 'price' only by case"),
        ("_Run: b", "delivery adds a column of this name"),
        ('"a\\e[2J": b', "extract.fields.a\\x1b[2J: a name has 1 to 200 visible characters"),
    ],
    "extract": [
        ("key: Name", "extract.key: 'Name' is not a field; did you mean 'name'?"),
        ("auto: products", "did you mean 'product'?"),
        ("locale: german", "no such locale"),
        ("rows: {table: false}", "true for the first table"),
        ("detail: {fields: {ean: b}}", "extract.detail: there is no detail page"),
        ("schema: {requird: [name]}", "not a JSON Schema keyword; did you mean 'required'?"),
        ("schema: {price: {minimum: 0}}", "put this field under properties"),
        ("schema: {required: [sku]}", "extract.schema.required.0: 'sku' is not a field"),
        ("schema: {anyOf: [{properties: {prize: {}}}]}", "did you mean 'price'?"),
        ("schema: {properties: {price: {minimun: 0}}}", "did you mean 'minimum'?"),
        ("schema: {properties: {price: {type: money}}}", "not a JSON Schema type"),
        ("schema: {properties: {price: {required: true}}}", "takes a list of fields"),
        ("schema: {$ref: 'https://a.example/s.json'}", "a remote $ref is never followed"),
        ("schema: https://a.example/s.json", "never downloaded"),
        ("schema: row.json", "there is no file 'row.json' in the workspace or in specs/"),
    ],
}


@pytest.mark.parametrize(
    ("part", "text", "expected"), [(part, *case) for part in MISTAKES for case in MISTAKES[part]]
)
def test_one_mistake_gets_one_message_with_the_fix(refusal, part, text, expected):
    assert expected in refusal(**{part: text})


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ("a: 9..1, b: x", "a rising range"),
        ("a: a..z, b: x", "a rising range"),
        ("a: [], b: x", "this is empty"),
        ("a: 1..999999999999, b: x", "the limit is 100,000"),
        ("a: 1..1000, b: 1..1000", "this makes 1,000,000 URLs; the limit is 100,000"),
    ],
)
def test_bad_vars_are_refused_before_they_are_expanded(refusal, variables, expected):
    assert expected in refusal(start="http://a.example/{a}/{b}", fetch=f"vars: {{{variables}}}")


def test_a_spec_needs_somewhere_to_begin(refusal):
    assert "add start, urls or sitemap" in refusal(start=None, fetch="next: a")


def test_a_misspelt_key_is_not_also_reported_as_missing(refusal):
    assert "did you mean 'start'?" in refusal(start=None, fetch="strat: http://a.example/")


def test_a_field_cannot_come_from_both_levels(refusal):
    message = refusal(fetch="follow: a", extract="detail: {fields: {price: b}}")
    assert "extract.detail.fields.price: this field is in extract.fields too" in message


@pytest.mark.parametrize(
    "parts",
    [
        {"start": "https://me:hunter2@shop.example/"},
        {"start": "https://hunter2@shop.example/"},
        {"start": "https://me:hunter2/x@shop.example/"},
        {"start": "me:hunter2@shop.example"},
        {"fetch": "sitemap: https://me:hunter2@shop.example/"},
        {"fetch": "hosts: me:hunter2@shop.example"},
        {"fetch": "password: hunter2"},
        {"top": "deliver: postgresql://me:hunter2@db/x"},
        {"top": "deliver: postgresql://me:a/hunter2?@db/x"},
        {"top": "deliver: postgresql://me@corp:hunter2@db/x"},
        {"top": "deliver: postgresql://db/x?user=me&password=hunter2"},
        {"top": "deliver: host=db password=hunter2"},
        {"top": "deliver: https://me:hunter2@hooks.example/"},
        {"top": "deliver: {to: 'https://hooks.example/', secret: hunter2}"},
        {"top": "deliver: {to: [postgresql://me:hunter2@db/x}"},
        {"top": "deliver:\n  secret: #hunter2"},
    ],
)
def test_a_secret_is_refused_without_being_repeated(refusal, parts):
    assert "hunter2" not in refusal(**parts)


def test_every_problem_is_told_at_once_in_line_order(spec):
    with pytest.raises(SpecError) as caught:
        spec(
            fetch="rate: fast\nmatch: '('",
            fields="x: {css: b, as: mony}",
            extract="key: [x, sku]",
            top="schedule: often\ncookies: a",
        )
    assert [line.split(": ")[:2] for line in str(caught.value).splitlines()] == [
        ["specs/mugs.yaml:3", "fetch.rate"],
        ["specs/mugs.yaml:4", "fetch.match"],
        ["specs/mugs.yaml:9", "extract.fields.x.as"],
        ["specs/mugs.yaml:10", "extract.key.1"],
        ["specs/mugs.yaml:11", "schedule"],
        ["specs/mugs.yaml:12", "cookies"],
    ]


def test_a_flood_of_problems_is_cut_short(spec):
    with pytest.raises(SpecError, match=r"only the first 50 problems are shown$") as caught:
        spec("\n".join(f"key{n}: 1" for n in range(500)))
    assert len(str(caught.value).splitlines()) == 51


FULL = """\
permission: {checked: @, note: @}
schedule: @
fetch: {start: @, vars: {a: @}, urls: @, paging: {param: @, from: @, cursor: @}, follow: [@, @],
  hosts: @, limits: {time: @, bytes: @}, render: {scroll: @}, match: @, rate: @,
  post: {form: {a: @}, json: @}, headers: {a: @}}
extract: {rows: {table: @}, fields: {a: @, fields: {css: @, map: @, as: @, locale: @}}, key: @,
  detail: @, schema: {type: @, required: @, properties: @, allOf: @}}
drift: {numeric: @, row_count: @}
deliver: {to: @, watch: @, timeout: @}
"""
ODDITIES = ["a", "''", "~", "1", "-0.5", "true", "[]", "[a, [~]]", "[{a: 1}]", "{}", "{a: {b: ~}}"]


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.sampled_from(ODDITIES), min_size=FULL.count("@"), max_size=FULL.count("@")))
def test_values_of_any_shape_never_cause_a_crash(values):
    text = FULL
    for value in values:
        text = text.replace("@", value, 1)
    with pytest.raises(SpecError, match=r"^specs/a\.yaml:\d+: "):
        parse_spec("a", text)
