import pytest

from tests.report.market import words


@pytest.mark.parametrize("action", ["approve", "replay"])
@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://localhost:8000"},
        {"Origin": "http://localhost.other.example"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Origin": "http://localhost"},
        {"Referer": "http://localhost.other.example/"},
        {"Host": "other.example", "Origin": "http://other.example"},
    ],
)
def test_an_action_from_elsewhere_is_refused(held, client_of, action, headers):
    answer = client_of(held).post(f"/runs/2/{action}", data={"reason": "x"}, headers=headers)
    assert answer.status_code == 403
    assert held.runs[1]["state"] == "quarantined"


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Origin": "http://localhost"},
        {"Host": "127.0.0.1:9", "Origin": "http://127.0.0.1:9", "Sec-Fetch-Site": "same-origin"},
        {"Host": "[::1]:9", "Referer": "http://[::1]:9/runs/1"},
    ],
)
def test_an_action_from_our_own_page_is_carried_out(held, client_of, headers):
    answer = client_of(held).post("/runs/1/replay", headers=headers)
    assert words(answer.text, "h1") == "Dry run: nothing to send"


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example", "127.0.0.1.example"])
@pytest.mark.parametrize("path", ["/", "/runs/1", "/specs/mugs/rows.csv", "/healthz"])
def test_a_foreign_host_can_read_nothing(held, client_of, host, path):
    answer = client_of(held).get(path, headers={"Host": host})
    assert answer.status_code == 403
    assert "mugs" not in answer.text


@pytest.mark.parametrize("action", ["approve?reason=x", "replay"])
def test_a_link_cannot_act(held, client_of, action):
    assert client_of(held).get(f"/runs/2/{action}").status_code == 405


@pytest.mark.parametrize("path", ["/", "/runs/2", "/specs/mugs/rows", "/nowhere"])
def test_every_page_forbids_scripts_and_framing(held, client_of, path):
    headers = client_of(held).get(path).headers
    policy = headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    assert headers["X-Content-Type-Options"] == "nosniff"
