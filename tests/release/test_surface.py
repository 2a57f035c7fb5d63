"""All that the release offered is still there. Additions are welcome."""

import json
import os
import pkgutil
import re
import signal
import tomllib
from contextlib import closing
from http.client import HTTPConnection
from importlib import import_module
from urllib.parse import urlencode

import pytest

from tests.release import surface, world
from tests.support.data import REPOSITORY
from tests.support.process import wait_until

RELEASE = json.loads((world.FIXTURES / "surface.json").read_text())


@pytest.mark.parametrize("name", RELEASE["commands"])
def test_a_command_takes_what_it_took(name):
    then, now = RELEASE["commands"][name], surface.commands()[name]
    for flag, was in then["flags"].items():
        assert now["flags"][flag]["values"] == was["values"], flag
        assert now["flags"][flag]["many"] >= was["many"], flag
        choices = now["flags"][flag]["choices"]
        assert not choices or (was["choices"] and set(choices) >= set(was["choices"])), flag
    assert required(now["flags"]) <= required(then["flags"])
    assert len(now["arguments"]) >= len(then["arguments"])
    for argument, was in zip(now["arguments"], then["arguments"], strict=False):
        assert argument["many"] >= was["many"], was["name"]
    assert required(dict(enumerate(now["arguments"]))) <= required(
        dict(enumerate(then["arguments"]))
    )


def required(parameters):
    return {name for name, parameter in parameters.items() if parameter["required"]}


def test_doit_has_its_tasks_and_variables(tmp_path):
    project = world.unpacked(tmp_path / "workspace")
    assert set(project.doit("list", "--all", "--quiet").out.split()) >= set(RELEASE["tasks"])
    project.doit("run", "extract:prices", *(f"{name}=0" for name in RELEASE["variables"]))


@pytest.mark.parametrize("name", RELEASE["settings"])
def test_a_setting_is_still_read(name, project, monkeypatch):
    from pipeline.spec import load_settings

    for setting in set(RELEASE["settings"]) & set(os.environ):
        monkeypatch.delenv(setting)
    value = {
        "USER_AGENT": "other/2.0 (+https://example.org/contact)",
        "ROBOTS_FORBIDDEN": "refuse",
        "DRIFT_ROW_COUNT_TOLERANCE": "35%",
        "NOTIFY_URL": "json://127.0.0.1/alerts",
        "EXTRACT_CLUSTER": "tcp://127.0.0.1:8786",
    }.get(name, "77")
    unset = load_settings(project.root)
    project.write(".env", project.read(".env") + f'{name}="{value}"\n')
    assert load_settings(project.root) != unset


def test_specs_have_their_keys(project):
    project.winnow("init", ".")
    keys = surface.spec_keys(project.json("specs/spec.schema.json"))
    assert set(RELEASE["spec_keys"]) - keys == set()


def test_the_server_has_its_routes(tmp_path):
    project = world.unpacked(tmp_path / "workspace")
    run = max(run["id"] for run in project.runs if run["spec"] == "prices")
    query = urlencode({"key": "K-101", "url": f"http://{world.HOST}/shop/1"})
    server = project.start("winnow", "serve", "--port", "0")
    try:
        wait_until(lambda: "Ctrl+C" in server.out or not server.alive)
        port = int(re.search(r"127\.0\.0\.1:(\d+)", server.out)[1])
        for route in RELEASE["routes"]:
            method, path = route.split()
            path = path.replace("<int:run_id>", str(run)).replace("<name>", "prices")
            with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
                connection.request("GET" if method == "GET" else "OPTIONS", f"{path}?{query}")
                response = connection.getresponse()
                response.read()
            assert response.status == 200, route
            assert method == "GET" or method in response.headers["Allow"], route
    finally:
        server.kill(signal.SIGTERM)


def test_the_entry_points_and_extras_remain():
    package = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    today = {"console_scripts": package["scripts"], **package["entry-points"]}
    for group, points in RELEASE["entry_points"].items():
        for name, target in points.items():
            # An editable install keeps the old target until it is installed again.
            assert pkgutil.resolve_name(today[group][name]) is pkgutil.resolve_name(target)
    assert set(package["optional-dependencies"]) >= set(RELEASE["extras"])


@pytest.mark.parametrize("path", RELEASE["python"])
def test_a_module_has_its_names(path):
    module = import_module(path)
    for name, then in RELEASE["python"][path].items():
        now = surface.describe(getattr(module, name))
        if then["kind"] == "function":
            assert surface.accepts(now["parameters"], then["parameters"]), (name, now, then)
        elif then["kind"] == "class":
            assert set(then["attributes"]) - set(now["attributes"]) == set(), name
            assert set(now["abstract"]) <= set(then["abstract"]), name
            for method, was in then["methods"].items():
                assert surface.accepts(now["methods"][method], was), (name, method, was)
