import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from pipeline.model.errors import SettingsError
from pipeline.model.settings import Settings
from pipeline.spec import (
    env_example,
    is_example_agent,
    load_environment,
    load_settings,
    product_token,
)

pytestmark = pytest.mark.disable_socket

ROOT = Path(__file__).parents[2]
AGENT = "acme/1.0 (+https://acme.example/bot)"


@pytest.fixture
def load(tmp_path):
    def load_with(lines, encoding="utf-8"):
        (tmp_path / ".env").write_bytes(f"USER_AGENT={AGENT}\n{lines}".encode(encoding))
        return load_settings(tmp_path)

    return load_with


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_env_is_read_however_it_was_saved(load, encoding):
    lines = "# mine\r\n\r\nexport SNAPSHOT_DIR = 'pagés'\r\n RUN_MAX_REQUESTS=5 # few\r\n"
    assert load(lines, encoding) == Settings(AGENT, snapshot_dir="pagés", run_max_requests=5)


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("DEFAULT_RATE_PER_SECOND=1e9", 1e9),
        ("ROBOTS_CACHE_SECONDS=24h", 86400),
        ("ROBOTS_FORBIDDEN=Refuse", "refuse"),
        ("RUN_MAX_BYTES=1.5 GiB", 3 * 2**29),
        ("RUN_MAX_BYTES=1000", 1000),
        ("RUN_MAX_SECONDS=", 3600),
        ("SNAPSHOT_RETENTION_DAYS=0", 0),
        ("SNAPSHOT_RETENTION_DAYS=2w", 14),
        ("DRIFT_ROW_COUNT_TOLERANCE=35%", 0.35),
    ],
)
def test_a_setting_takes_units(load, line, value):
    assert getattr(load(line), line.partition("=")[0].lower()) == value


def test_the_environment_wins_and_is_never_changed(load, tmp_path, monkeypatch):
    monkeypatch.setenv("RUN_MAX_REQUESTS", "7")
    before = dict(os.environ)
    assert (
        load("RUN_MAX_REQUESTS=5\nHOOK=http://localhost/${RUN_MAX_REQUESTS}").run_max_requests == 7
    )
    assert load_environment(tmp_path)["HOOK"] == "http://localhost/7"
    assert dict(os.environ) == before


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ROBOTS_CACHE_SECONDS=86401", "found '86401'; RFC 9309 allows 24 hours"),
        ("ROBOTS_FORBIDDEN=ignore", "write allow or refuse"),
        ("DEFAULT_RATE_PER_SECOND=0", "above zero"),
        ("DEFAULT_RATE_PER_SECOND=nan", "write a positive number"),
        ("DEFAULT_RATE_PER_SECOND=0,5", "with a point"),
        ("RUN_MAX_REQUESTS=2.000", "whole number"),
        ("RUN_MAX_BYTES=lots", "write a size"),
        ("DRIFT_ROW_COUNT_TOLERANCE=20", "0.2 or 20%"),
        ("DATABASE_PATH=postgresql://me:hunter2@db/x", "the path of a local file"),
        ("NOTIFY_URL=hunter2", "Apprise URL"),
        ("RUN_MAX_REQUEST=5", "did you mean RUN_MAX_REQUESTS?"),
        ("user_agent=x", "did you mean USER_AGENT?"),
        ("DEFAULT_RATE=5", "did you mean DEFAULT_RATE_PER_SECOND?"),
        ('KEY="hunter2', "not NAME=value"),
        ("KEY: hunter2", "not NAME=value"),
        ("KEY=“hunter2”", "curly quotes"),
        ("USER_AGENT=acme/1.0", "no contact"),
        ("USER_AGENT=me@acme.example", "the crawler's name"),
        ("USER_AGENT=https://acme.example", "the crawler's name"),
        ('USER_AGENT="acme (me@acme.example)\\r\\nCookie: a"', "a header cannot carry '\\r'"),
        ("USER_AGENT=café (me@acme.example)", "a header cannot carry"),
        ("USER_AGENT=Mozilla/5.0 (compatible; acme; +https://acme.example)", "poses as a browser"),
        ("USER_AGENT=acme (me@acme.example) Chrome/120", "poses as a browser"),
    ],
)
def test_a_bad_setting_is_refused_with_its_line_and_no_secret(load, line, expected):
    with pytest.raises(SettingsError, match=rf"^\.env:4: .*{re.escape(expected)}") as caught:
        load(f"\n\n{line}\n")
    assert "hunter2" not in str(caught.value)


def test_other_names_are_welcome(load):
    names = ["DATABASE_URL", "NOTIFY_URL_2", "HOOK_URL", "OLD_USER_AGENT", "PGPASSWORD", "USER"]
    assert load("\n".join(f"{name}=x" for name in names)) == Settings(AGENT)


def test_every_problem_is_told_at_once_with_its_origin(tmp_path, monkeypatch):
    monkeypatch.setenv("RUN_MAX_SECONDS", "-1")
    with pytest.raises(SettingsError) as caught:
        load_settings(tmp_path)
    first, second = str(caught.value).splitlines()
    assert first.startswith("environment: RUN_MAX_SECONDS: found '-1'")
    assert second.startswith(".env: USER_AGENT is not set")


@pytest.mark.parametrize(
    ("agent", "token", "is_example"),
    [
        ("winnow/0.1 (+https://example.com/contact)", "winnow", True),
        ("Price_Bot (me@mail.EXAMPLE.org)", "Price_Bot", True),
        ("edge-prices(+http://shop.test:8000/)", "edge-prices", True),
        ("acme/2 (+https://notexample.com/example.com)", "acme", False),
        ("acme/2 (+https://example.com; me@testing.org)", "acme", False),
    ],
)
def test_an_agent_has_a_token_and_a_real_or_example_contact(load, agent, token, is_example):
    assert load(f"USER_AGENT={agent}").user_agent == agent
    assert (product_token(agent), is_example_agent(agent)) == (token, is_example)


def test_the_template_works_as_it_stands_and_shows_every_default(load):
    template = env_example()
    assert (ROOT / ".env.example").read_text() == template
    uncommented = re.sub(r"(?m)^# (?=[A-Z_]+=)", "", template)
    for field in Settings.__struct_fields__:
        assert f"\n{field.upper()}=" in uncommented
    settings = load(template)
    assert load(uncommented) == settings == Settings(settings.user_agent)
    assert is_example_agent(settings.user_agent)


def test_slow_libraries_load_only_when_needed(tmp_path):
    (tmp_path / ".env").write_text(env_example())
    script = f"""
import sys, pathlib, pipeline.spec as spec
slow = {{"yaml", "jsonschema", "babel", "regex", "cronsim"}}
spec.load_settings(pathlib.Path({str(tmp_path)!r}))
print(sorted(slow & sys.modules.keys()))
spec.parse_spec("a", "fetch: {{urls: a.txt}}\\nextract: {{auto: product}}")
print(sorted(slow & sys.modules.keys()))
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    assert output.splitlines() == ["[]", "['yaml']"]
