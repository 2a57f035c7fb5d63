"""`fetch.post`, `fetch.headers` and dates in addresses."""

import json
import threading
from datetime import date, timedelta
from urllib.parse import parse_qs

import pytest

from pipeline.model.errors import SpecError
from pipeline.spec import parse_spec
from pipeline.spec.dates import with_dates
from tests.support.process import wait_until
from tests.support.site import Reply, Site

DAY = 86400
SEARCH = """
fetch:
  start: "{url}"
  post: {{form: {{kind: "{{kind}}", since: "{{today-7:%d.%m.%Y}}"}}}}
  vars: {{kind: [gin, rum & cola]}}
  paging: {{param: page, items: li}}
extract: {{rows: li, fields: {{name: b, price: {{css: i, as: money}}}}, key: name}}
"""


def bodies(site):
    return [(hit.method, hit.path, hit.body.decode()) for hit in site.page_hits]


def results(request):
    """Two pages for each kind, which also show the day that was asked for."""
    form = {name: values[0] for name, values in parse_qs(request.hit.body.decode()).items()}
    row = f"<li><b>{form['kind']} {form['page']}</b><i>{form['page']}.50</i>"
    return f"<h1>{form['since']}</h1><ul>{row if int(form['page']) < 3 else ''}</ul>"


@pytest.fixture
def search(site, project):
    site["/search"] = results
    project.spec("drinks", SEARCH.format(url=site.url("/search")))
    return ["gin 1", "gin 2", "rum & cola 1", "rum & cola 2"]


def names(project):
    return sorted(row["name"] for row in project.csv("out/drinks.csv"))


def test_a_search_is_posted_extracted_again_and_verified(site, project, search):
    project.run("drinks")
    assert names(project) == search
    since = f"{date.today() - timedelta(7):%d.%m.%Y}"  # noqa: DTZ011
    assert bodies(site)[3] == ("POST", "/search", f"kind=rum%20%26%20cola&since={since}&page=1")
    assert site.page_hits[0].headers["Content-Type"] == "application/x-www-form-urlencoded"
    first = bodies(site)
    site.hits.clear()
    project.doit("forget", "spec:drinks")
    project.run("drinks")
    assert site.hits == []
    assert project.ask("verify", "drinks", "--key", "gin 2")["ok"]
    assert bodies(site) == [first[1]]


def test_a_killed_search_resumes_without_posting_again(site, project, search):
    release = threading.Event()
    site["/search"] = [results] * 4 + [lambda request: release.wait(30) and None, results]
    running = project.start("doit", "run", "spec:drinks")
    wait_until(lambda: len(site.page_hits) == 5)
    running.kill()
    release.set()
    project.run("drinks")
    assert names(project) == search
    assert [body[-1] for _, _, body in bodies(site)] == list("1231223")


def test_a_date_that_moves_on_is_no_edit_and_its_pages_are_pruned(site, project, search):
    project.run("drinks")
    project.shift = 40 * DAY
    project.run("drinks")
    assert len(site.page_hits) == 12
    assert bodies(site)[0] != bodies(site)[6]
    assert [run["state"] for run in project.runs] == ["succeeded"] * 2
    assert len(project.sql("SELECT DISTINCT asked FROM crawls")) == 1
    assert names(project) == search
    assert project.ask("prune")["snapshots"] == 5
    assert project.ask("fsck")["ok"]


def test_a_row_that_todays_file_lacks_is_removed(site, project):
    def publish(days, numbers):
        day = date.today() + timedelta(days)  # noqa: DTZ011
        text = "Name;Price\n" + "".join(f"Gin {n};{n}.50\n" for n in numbers)
        site[f"/{day:%Y/%m%d}.csv"] = Reply(text, type="text/csv")
        project.shift = days * DAY
        project.run("drinks")

    project.spec(
        "drinks",
        f"""
        fetch: {{start: "{site.url()}{{today:%Y/%m%d}}.csv"}}
        extract: {{rows: {{table: true}}, fields: {{name: {{column: Name}}}}, key: name}}
        """,
    )
    publish(0, range(10, 40))
    publish(1, range(11, 40))
    assert names(project) == [f"Gin {n}" for n in range(11, 40)]


@pytest.mark.parametrize(
    ("start", "post", "paging", "second"),
    [
        ("", "{json: {q: gin, n: 1.50}}", "param: page", '{"q":"gin","n":1.50,"page":2}'),
        ("", "{json: {v: {at: '0'}}}", "param: v.at, step: 20", '{"v":{"at":"20"}}'),
        ("", "{json: [{page: 5}]}", "param: 0.page", '[{"page":6}]'),
        (
            "",
            "{json: {query: '{a{b}}'}}",
            "param: v.c, cursor: c",
            '{"query":"{a{b}}","v":{"c":"#%"}}',
        ),
        ("?page=1", "{form: {k: [a, b], e: ''}}", "param: page", "k=a&k=b&e="),
    ],
)
def test_the_paging_parameter_goes_where_the_site_has_it(
    crawler, site, start, post, paging, second
):
    answers = [Reply(json.dumps({"c": c}), type="application/json") for c in ("#%", "")]
    site.routes = dict.fromkeys(["/api", "/api?page=1", "/api?page=2"], answers)
    crawler(f"start: '@/api{start}'; post: {post}; paging: {{{paging}}}")
    assert bodies(site)[1] == ("POST", "/api" + start.replace("1", "2"), second)


def test_a_post_has_no_validators_and_obeys_robots(crawler, site):
    site["/robots.txt"] = "User-agent: *\nDisallow: /b$"
    site["/a"] = site["/b"] = "<h1>Gin</h1>"
    for _ in range(2):
        crawled = crawler("start: ['@/a', '@/b']; post: {form: {q: gin}}")
        assert list(crawled.outcomes.values()) == ["ok", "forbidden"]
        assert [(hit.path, hit.status) for hit in site.page_hits] == [("/a", 200)]


def test_only_the_spec_can_make_a_request_a_post(crawler, site):
    site["/307"] = Reply(status=307, headers={"Location": "/303"})
    site["/303"] = Reply(status=303, headers={"Location": "/list#post:form:x=1"})
    site["/list"], site["/buy"] = '<a href="/buy#post:form:n=9">Gin</a>', "<h1>Gin</h1>"
    crawler("start: '@/307'; post: {form: {q: gin}}; follow: a")
    assert bodies(site) == [
        ("POST", "/307", "q=gin"),
        ("POST", "/303", "q=gin"),
        ("GET", "/list", ""),
        ("GET", "/buy", ""),
    ]
    crawler("start: '@/buy#post:form:n=9'")
    assert bodies(site) == [("GET", "/buy", "")]


def spec_with(fetch):
    return parse_spec("s", f"fetch: {{{fetch}}}\nextract: {{fields: {{name: h1}}}}")


def test_dates_are_filled_in_wherever_they_stand():
    start = "'http://h/{today:%Y/%-m}/{today}?d={day}'"
    spec = spec_with(f"start: {start}, vars: {{today: x, day: ['{{today+1:%d %b}}']}}")
    assert with_dates(spec.fetch.start[0], date(2026, 2, 28)) == "http://h/2026/2/x?d=01%20Mar"


@pytest.mark.parametrize(
    ("fetch", "message"),
    [
        ("post: {form: {user: me, Password: x}}", "'Password' is refused"),
        ("post: {json: {login: [{pwd: x}]}}", "'pwd' is refused"),
        ("post: {json: {query: 'mutation { buy }'}}", "mutation is refused"),
        ("post: {form: {key: '${KEY}'}}", "takes no ${NAME}"),
        ("post: {form: {}, json: {}}", "write one of form and json"),
        ("post: {form: {q: a}}, render: true", "a browser cannot start from a POST"),
        ("post: {form: {q: '{knid}'}}, vars: {kind: [a]}", "fetch.vars.kind"),
        (f"post: {{form: {{q: {'a' * 30_000}}}}}", "over the limit of 30,000"),
        ("post: {form: {from: '{today}'}}", "write a day and its format"),
        ("post: {form: {from: '{today:YYYY-MM-DD}'}}", "write a day and its format"),
        ("headers: {cookie: a=b}", "never logs in"),
        ("headers: {Authorization: '${KEY}'}", "never logs in"),
        *(
            (f"headers: {{{name}: x}}", "never poses")
            for name in ("User-Agent", "Referer", "Origin", "Sec-Fetch-Mode", "X-Forwarded-For")
        ),
        ("headers: {Host: other}", "how a request travels"),
        ('headers: {X-A: "a\\nb"}', "one line"),
    ],
    ids=lambda value: value[:40],
)
def test_what_is_no_search_is_refused(fetch, message):
    with pytest.raises(SpecError) as refused:
        spec_with(f"start: 'http://h/', {fetch}")
    assert message in str(refused.value)


def test_a_secret_header_reaches_its_own_host_and_nothing_else(site, project):
    with Site() as other:
        site["/"] = f'<a href="/a">a</a><a href="/away">b</a><a href="{other.url("/c")}">c</a>'
        site["/away"] = Reply(status=302, headers={"Location": other.url("/b")})
        site["/a"], other["/b"], other["/c"] = "<h1>A</h1>", "<h1>B</h1>", "<h1>C</h1>"
        project.spec(
            "shop",
            f"""
            fetch:
              start: {site.url()}
              follow: a
              hosts: ["{other.host}"]
              headers: {{X-Api-Key: "key ${{SHOP_KEY}}", accept: text/html}}
            extract: {{fields: {{name: h1}}, key: name}}
            """,
        )
        assert "needs SHOP_KEY" in project.winnow("check", code="fail").text
        assert "needs SHOP_KEY" in project.run("shop", code="fail").text
        project.env["SHOP_KEY"] = "hunter2hunter2"
        said = project.run("shop").text
    assert {hit.headers["X-Api-Key"] for hit in site.page_hits} == {"key hunter2hunter2"}
    assert other.paths == ["/b", "/c"]
    assert {hit.headers["X-Api-Key"] for hit in [site.hits[0], *other.hits]} == {None}
    assert other.page_hits[0].headers.get_all("Accept") == ["text/html"]
    assert "hunter2" not in said
    files = [path for path in project.root.rglob("*") if path.is_file()]
    assert [path for path in files if b"hunter2" in path.read_bytes()] == []


def test_a_copy_in_one_language_never_stands_in_for_another(crawler, site):
    def page(request):  # with one ETag for all languages
        if request.headers["If-None-Match"]:
            return Reply(status=304)
        text = request.headers["Accept-Language"] or "en"
        return Reply(text, etag=False, headers={"ETag": '"1"'})

    def text(headers, **options):
        found = crawler(f"start: '@/'{headers}", **options).page("/")
        return crawler.workspace.snapshots.get(found.snapshot), [h.status for h in site.page_hits]

    site["/"] = page
    german = "; headers: {Accept-Language: de}"
    assert [text(german), text(german), text("")] == [
        (b"de", [200]),
        (b"de", [304]),
        (b"en", [200]),
    ]
    assert text(german, resume=[2]) == (b"de", [200])
