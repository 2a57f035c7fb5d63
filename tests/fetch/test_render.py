"""What real Chromium makes of pages."""

import json
import select
import shutil
import socket
import time
from contextlib import closing

import pytest

from pipeline.extract import extract_rows
from pipeline.parse.document import read_document
from tests.support.project import USER_AGENT
from tests.support.scripted import data, javascript, needs_browser, page
from tests.support.site import Reply, Site

pytestmark = needs_browser


@pytest.fixture(scope="module", autouse=True)
def one_browser():
    """A browser is slow to start. The tests through the graph each have their own."""
    from pipeline.fetch.render import chromium, renderer

    shared = chromium.Chromium(shutil.which("chromium"), USER_AGENT)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(renderer, "Chromium", lambda *arguments: shared)
        patch.setattr(shared, "close", lambda: None)
        yield
    shared.close()


def render(crawler, pages, options="true", more=""):
    crawler.site.routes |= pages
    start = ", ".join(f'"@{path}"' for path in pages)
    return crawler(f"start: [{start}]; render: {options}{more}")


def dom(crawler, crawled, path):
    found = crawled.page(path)
    assert found.outcome == "ok", found.reason
    # Without its Content-Type, as when the snapshot is opened as a file.
    return read_document(crawler.workspace.snapshots.get(found.snapshot), None, found.address).root


def items(crawler, crawled, path):
    return [item.text for item in dom(crawler, crawled, path).iter("li")]


def rows(crawler, crawled, extract="{rows: li, fields: {name: {xpath: .}}}", fetch=""):
    spec = crawler.spec(f"start: '@/'; render: true{fetch}", extract)
    found = extract_rows(spec, crawled.pages, crawler.workspace.snapshots.get).rows
    assert crawled.result.gaps == ()
    return [value for row in found for value in row.data.values()]


def gap_of(crawled, path):
    return "".join(gap for gap in crawled.result.gaps if gap.startswith(f"{crawled.base}{path}:"))


ESCAPES = """
const attempt = (action) => { try { Promise.resolve(action()).catch(() => {}) } catch {} };
const blob = (source) => URL.createObjectURL(new Blob([source], {type: "text/javascript"}));
attempt(() => new WebSocket("ws://TRAP/"));
attempt(() => new WebTransport("https://TRAP/").ready);
attempt(() => new EventSource("/events"));
attempt(() => navigator.sendBeacon("/beacon", "x"));
attempt(() => navigator.serviceWorker.register("/service.js"));
attempt(() => new Worker(blob("fetch('http://TRAP/'); new WebSocket('ws://TRAP/')")));
attempt(() => new SharedWorker(blob("fetch('http://TRAP/')")));
attempt(() => new FontFace("f", "url(/font.woff)").load());
attempt(() => fetch("http://TRAP/"));
attempt(() => fetch("/private/data"));
attempt(() => fetch("/to-private"));
attempt(() => fetch("/to-trap"));
attempt(() => fetch("/cart", {method: "POST", body: "add"}));
attempt(() => fetch("/cart", {method: "DELETE"}));
attempt(() => {
  const urls = ["stun:TRAP", "turn:TRAP", "turn:TRAP?transport=tcp"];
  window.call = new RTCPeerConnection({iceServers: [{urls, username: "u", credential: "c"}]});
  call.createDataChannel("c");
  return call.setLocalDescription();
});
document.querySelectorAll("a").forEach((link) => link.click());
attempt(() => window.open("http://TRAP/popup"));
addEventListener("pagehide", () => fetch("/leaving", {keepalive: true}));
setTimeout(() => load("/api"), 500);
"""
HINTS = """
<link rel=preconnect href="http://TRAP/"><link rel=prefetch href="/prefetched">
<link rel=icon href="/icon.png"><iframe src="/framed"></iframe><video src="/film.mp4"></video>
<img src="/mug.png" onerror="this.src = '/none.png'"><a href="/file" download>file</a>
<a href="http://TRAP/tab" target=_blank>tab</a>
<script type=speculationrules>{"prefetch": [{"urls": ["/guessed"]}],
"prerender": [{"urls": ["/prerendered"]}]}</script>
"""


def test_nothing_leaves_the_browser_but_through_the_gate(crawler, site):
    with (
        closing(socket.create_server(("127.0.0.1", 0))) as tcp,
        closing(socket.socket(type=socket.SOCK_DGRAM)) as udp,
    ):
        udp.bind(tcp.getsockname())
        trap = "{}:{}".format(*tcp.getsockname())
        site["/robots.txt"] = "User-agent: *\nDisallow: /private"
        site["/to-private"] = Reply(status=302, headers={"Location": "/private/hop"})
        site["/to-trap"] = Reply(status=302, headers={"Location": f"http://{trap}/"})
        site["/api"] = data(["mug"])
        crawled = render(crawler, {"/": page(ESCAPES, HINTS).replace("TRAP", trap)})
        assert select.select([tcp, udp], [], [], 0)[0] == []
    assert items(crawler, crawled, "/") == ["mug"]
    assert dom(crawler, crawled, "/").find(".//img").get("src") == "/mug.png"
    assert sorted(site.paths) == ["/", "/api", "/to-private", "/to-trap"]
    assert crawled.result.requests == 4
    refused = "SELECT url FROM fetches WHERE robots_decision LIKE 'disallow%' ORDER BY url"
    urls = [url for (url,) in crawler.workspace.db.execute(refused)]
    assert urls == [site.url("/private/data"), site.url("/private/hop")]
    notes = " ".join(crawled.result.notes)
    assert f"{trap} is not in fetch.hosts" in notes
    assert "fetch.render.post" in notes


def test_pages_are_paced_and_share_scripts_but_no_state(crawler, site):
    state = """
        show([navigator.userAgent, navigator.webdriver, `${document.cookie}|${localStorage.seen}`]);
        document.cookie = "seen=1"; localStorage.seen = 1;
        load("/api", {headers: {Authorization: "Bearer 1", "X-Shop": "7"}})
          .then(() => load("/menu"))
    """
    site["/app.js"] = Reply(status=301, headers={"Location": "/v2/app.js"})
    site["/v2/app.js"] = javascript("import './part.js'")
    site["/v2/part.js"] = javascript(state)
    site["/style.css"] = Reply("li {background: url(/dot.png)}", type="text/css")
    site["/api"] = data(["mug"], headers={"Set-Cookie": "id=1"})
    site["/menu"] = data([], headers={"Cache-Control": "max-age=600"})
    shell = page(
        "", "<link rel=stylesheet href=/style.css><script type=module src=/app.js></script>"
    )
    crawled = render(crawler, {"/a": shell, "/b": shell}, more="; rate: 0.1")
    assert items(crawler, crawled, "/b") == [USER_AGENT, "true", "|undefined", "mug"]
    assert site.paths[-2:] == ["/b", "/api"]
    assert len(site.paths) == crawled.result.requests == 9
    assert crawled.result.pages_fetched == 2
    for hit in site.hits:
        assert hit.headers.get_all("User-Agent") == [USER_AGENT]
        assert not {"Cookie", "Authorization"} & set(hit.headers)
    assert site.hits[-1].headers["X-Shop"] == "7"
    times = crawler.request_times()
    assert times[-1] - times[0] > 9 * (len(times) - 1)


def test_posts_are_sent_only_if_they_read(crawler, site):
    with Site() as api:
        api["/graphql"] = data(["by query"], headers={"X-Total": "9"})
        site["/search"] = Reply(status=307, headers={"Location": "/search/v2"})
        site["/search/v2"] = data(["by search"])
        script = f"""
            const post = (body) => (
              {{method: "POST", headers: {{"Content-Type": "application/json"}}, body}});
            fetch("{api.url("/graphql")}", post('{{"query": "mutation {{ buy }}"}}'));
            fetch("{api.url("/graphql")}", post('{{"query": "{{ mugs }}"}}'))
              .then((answer) => show([answer.headers.get("X-Total")]))
              .then(() => load("/search", post('"Tässchen"')));
        """
        more = f'; hosts: "{api.host}"'
        crawled = render(crawler, {"/": page(script)}, "{post: /search}", more)
    assert items(crawler, crawled, "/") == ["9", "by search"]
    assert [(hit.method, hit.body) for hit in api.page_hits] == [("POST", b'{"query": "{ mugs }"}')]
    assert json.loads(site.hits[-1].body) == "Tässchen"
    assert site.hits[-1].headers["Content-Type"] == "application/json"


COMPONENT = """
const root = document.body.attachShadow({mode: "open"});
root.innerHTML = "<ol><li>inside</li></ol><slot></slot>";
show(["slotted"]);
"""


def test_the_snapshot_is_what_the_page_shows(crawler, site):
    site["/between"] = "<meta http-equiv=refresh content='0; url=/moved'>"
    site["/moved"] = page("show(['arrived'])")
    cyrillic = page("show(['Чашка', '\\u732b\\ud800'])", "<meta charset=koi8-r><a href=?q=Ч>a</a>")
    pages = {
        "/koi8": Reply(cyrillic.encode("koi8-r"), type="text/html"),
        "/late": page(
            "setTimeout(() => show(['late']), 700); confirm('Terms?') || show(['early'])"
        ),
        "/polling": page("show(['mug']); setInterval(() => fetch(`/poll?_=${Date.now()}`), 100)"),
        "/component": page(COMPONENT),
        "/moving": page("location.replace('/between')"),
        "/json": data(["as it came"]),
    }
    crawled = render(crawler, pages, "{wait_for: li}")
    assert items(crawler, crawled, "/koi8") == ["Чашка", "猫\ufffd"]
    assert dom(crawler, crawled, "/koi8").find(".//a").get("href") == site.url("/koi8?q=%FE")
    assert items(crawler, crawled, "/late") == ["early", "late"]
    assert items(crawler, crawled, "/polling") == ["mug"]
    assert items(crawler, crawled, "/component") == ["inside", "slotted"]
    assert items(crawler, crawled, "/moving") == ["arrived"]
    assert crawled.page("/moving").final_url == site.url("/moved")
    assert dom(crawler, crawled, "/json") == ["as it came"]


def test_a_page_without_its_data_fails_and_says_why(crawler, site):
    def slow(handler):
        time.sleep(1.5)
        return data([])

    site.routes |= {"/down": Reply(status=503), "/slow": slow}
    site["/robots.txt"] = "User-agent: *\nDisallow: /private"
    impatient = "load('/slow', {signal: AbortSignal.timeout(300)}).catch(() => show(['sorry']))"
    causes = {
        "/a": (page("show(['half']); load('/down')"), "/down (HTTP 503)"),
        "/b": (page("show(['half']); load('/missing')"), "/missing (HTTP 404)"),
        "/c": (page("load('/private/api')"), "robots.txt forbids it"),
        "/d": (page(impatient), "stopped waiting"),
    }
    crawled = render(crawler, {path: shell for path, (shell, _) in causes.items()})
    for path, (_, cause) in causes.items():
        assert crawled.page(path).outcome == "failed"
        assert cause in crawled.page(path).reason
    assert site.paths.count("/down") == 3
    assert crawled.result.pages_fetched == 0


def test_a_page_that_never_gets_ready_fails_within_its_time(crawler, site):
    crawler.configure(request_timeout_seconds=1)
    crawled = render(crawler, {"/endless": page("while (true);")})
    assert "did not come to rest within 1 s" in crawled.page("/endless").reason
    crawler.configure(request_timeout_seconds=6)
    never = page("load('/missing').catch(() => { throw new Error('no mugs') })")
    reason = render(crawler, {"/never": never}, "{wait_for: li}").page("/never").reason
    assert "wait_for, li, did not appear within 6 s" in reason
    assert "HTTP 404" in reason
    assert "no mugs" in reason


def batches(site, name, number):
    for n in range(number):
        site[f"/{name}/{n}"] = data(
            {"names": [f"mug {n}.{k}" for k in range(5)], "more": n < number - 1}
        )


def clicking(name, each=""):
    script = f"""
        let n = 0;
        const button = document.querySelector("button");
        (button.onclick = async () => {{
          const batch = await (await fetch(`/{name}/${{n++}}`)).json();
          {each}; show(batch.names); button.hidden = !batch.more;
        }})();
    """
    return page(
        script, "<button>More</button><div style='position: fixed; inset: 0'>Cookies?</div>"
    )


def test_clicks_load_everything_or_leave_a_gap(crawler, site):
    for name, number in {"all": 3, "long": 4, "deny": 2}.items():
        batches(site, name, number)
    site["/deny/1"] = Reply(status=400)
    pages = {f"/{name}": clicking(name) for name in ("all", "long", "deny")}
    crawled = render(crawler, pages, "{click: button, clicks: 2, wait_for: li}")
    assert len(items(crawler, crawled, "/all")) == len(items(crawler, crawled, "/long")) == 15
    assert gap_of(crawled, "/all") == ""
    assert "raise fetch.render.clicks" in gap_of(crawled, "/long")
    assert "HTTP 400" in gap_of(crawled, "/deny")
    assert not [note for note in crawled.result.notes if "no button" in note]


def scrolling(name):
    script = f"""
        let n = 0, more = true;
        new IntersectionObserver(async (seen) => {{
          if (!more || !seen.some((entry) => entry.isIntersecting)) return;
          more = false;
          const batch = await (await fetch(`/{name}/${{n++}}`)).json();
          show(batch.names); setTimeout(() => more = batch.more, 200);
        }}).observe(document.querySelector("hr"));
    """
    return page(script, "<style>li, footer {height: 1000px}</style><hr><footer></footer>")


def test_scrolling_loads_everything_or_leaves_a_gap(crawler, site):
    batches(site, "all", 2)
    batches(site, "long", 3)
    crawled = render(crawler, {"/all": scrolling("all"), "/long": scrolling("long")}, "{scroll: 1}")
    assert len(items(crawler, crawled, "/all")) == len(items(crawler, crawled, "/long")) == 10
    assert gap_of(crawled, "/all") == ""
    assert "raise fetch.render.scroll" in gap_of(crawled, "/long")
    assert "/long/2" not in site.paths


@pytest.mark.parametrize("goes_round", [False, True])
def test_a_pager_that_replaces_its_list_gives_all_rows(crawler, site, goes_round):
    batches(site, "swap", 3)
    each = "document.querySelector('ul').replaceChildren()"
    each += "; n %= 3; batch.more = true" if goes_round else ""
    crawled = render(crawler, {"/": clicking("swap", each)}, "{click: button}")
    assert rows(crawler, crawled) == [f"mug {n}.{k}" for n in range(3) for k in range(5)]


def test_a_pager_of_figures_alone_gives_all_rows(crawler, site):
    for n in range(2):
        site[f"/rates/{n}"] = data({"names": [f"{n}.{k}" for k in range(5)], "more": not n})
    shell = clicking("rates", "document.querySelector('ul').replaceChildren()")
    assert len(rows(crawler, render(crawler, {"/": shell}, "{click: button}"))) == 10


RECYCLING = """
const list = document.querySelector("ul");
const draw = () => {
  const first = Math.floor(scrollY / 100);
  list.replaceChildren();
  list.style.paddingTop = `${first * 100}px`;
  show([...Array(40).keys()].slice(first, first + 10).map((n) => `mug ${n}`));
};
let timer;
onscroll = () => { clearTimeout(timer); timer = setTimeout(draw, 120) };
draw();
"""


def test_a_scroller_that_recycles_its_rows_gives_all_rows(crawler):
    style = "<style>body {height: 4000px; overflow-anchor: none} li {height: 100px}</style>"
    crawled = render(crawler, {"/": page(RECYCLING, style)}, "{scroll: 3}")
    assert sorted(rows(crawler, crawled)) == sorted(f"mug {n}" for n in range(40))


ROUTES = """
const [, kind, id] = location.hash.split("/");
document.body.innerHTML = kind == "list"
  ? `<li><a href="#/mug/${id}">Mug ${id}</a><a href="#top">Up</a></li>`
  : `<h1>${kind ? `About ${id}` : "Home"}</h1>`;
"""


def test_hash_routes_are_pages_of_their_own(crawler, site):
    site["/old"], site["/"] = Reply(status=301, headers={"Location": "/"}), page(ROUTES)
    extract = "{rows: li, fields: {name: a}, detail: {fields: {about: h1}}}"
    crawled = crawler(
        "start: ['@/#/list/1', '@/old#/list/2']; render: true; follow: a", extract=extract
    )
    assert list(crawled.outcomes) == ["/#/list/1", "/#/mug/1", "/old#/list/2", "/#/mug/2"]
    assert rows(crawler, crawled, extract, "; follow: a") == [
        "Mug 1",
        "About 1",
        "Mug 2",
        "About 2",
    ]
    assert set(site.paths) == {"/", "/old"}
    assert list(crawler("start: ['@/#/list/1', '@/#/list/2']").outcomes) == ["/"]


@pytest.mark.parametrize("stop", ["ceiling", "refusal"])
def test_background_requests_stop_the_crawl_like_any_other(crawler, site, stop):
    for n in range(5):
        site[f"/api/{n}"] = data([n], status=200 if stop == "ceiling" else 403)
    shell = page("for (let n = 0; n < 5; n++) load(`/api/${n}`)")
    crawled = render(crawler, {"/a": shell, "/b": shell}, more="; limits: {requests: 4}")
    assert len(site.paths) == 4
    assert crawled.outcomes == {"/a": "unreached", "/b": "unreached"}
    assert crawled.result.truncated == ("requests" if stop == "ceiling" else None)
    assert crawled.result.failure.cause == ("spec" if stop == "ceiling" else "refused")


def test_a_selector_that_is_no_css_ends_the_crawl(crawler, site):
    crawled = render(crawler, {"/a": page(""), "/b": page("")}, "{wait_for: 'li['}")
    assert "not CSS" in crawled.result.failure.detail
    assert site.paths == ["/a"]


def test_truncated_crawls_find_their_way_through_stored_renderings(crawler, site):
    site["/"] = page("document.body.innerHTML = [1, 2].map((n) => `<a href=/${n}>mug</a>`)")
    site["/1"], site["/2"] = data("one"), data("two")
    fetch = "start: @/; follow: a; render: true; limits: {requests: 2}"
    crawler(fetch)
    assert site.paths == ["/", "/1"]
    crawler(fetch)
    assert site.paths[0] == "/2"
