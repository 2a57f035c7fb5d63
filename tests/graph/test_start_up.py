"""What a tick costs is mostly what it imports."""

import subprocess
import sys

from tests.support.shop import Shop

HEAVY = {"httpx", "jinja2", "jsonschema", "jsonschema_rs", "lxml", "parsel", "rich", "yaml"}


def imported_by_doit(folder, env):
    command = [sys.executable, "-X", "importtime", "-m", "doit"]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_a_tick_with_nothing_due_loads_no_parser_client_or_template(site, project):
    Shop(site, project)
    project.doit()
    imported = imported_by_doit(project.root, project.env)
    assert "pipeline.stages.outcome" in imported
    assert imported & HEAVY == set()


def test_a_crawl_from_cron_loads_nothing_for_a_terminal(site, project):
    Shop(site, project)
    imported = imported_by_doit(project.root, project.env)
    assert "httpx" in imported
    assert imported & {"pygments", "rich"} == set()


def test_the_doit_of_another_project_loads_no_stage(project):
    project.write("dodo.py", "")
    imported = imported_by_doit(project.root, project.env)
    assert "doit.runner" in imported
    assert "pipeline.stages" not in imported
