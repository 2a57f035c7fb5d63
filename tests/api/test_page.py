"""The examples of docs/python.md work as printed."""

import doctest

from tests.support.data import REPOSITORY


def test_the_examples_work_as_printed(project, monkeypatch):
    project.winnow("demo", "tour")
    monkeypatch.setenv("HOME", str(project.root))
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY))
    page = str(REPOSITORY / "docs" / "python.md")
    result = doctest.testfile(page, module_relative=False, encoding="utf-8")
    assert (result.failed, result.attempted > 10) == (0, True)
