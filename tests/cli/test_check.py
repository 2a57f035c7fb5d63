import pytest

SPEC = """
fetch: {start: "%s"}
extract: {fields: {url: "a::attr(href)"}}
"""


@pytest.mark.parametrize("argument", ["spec:shop", "specs/shop.yaml"])
def test_a_spec_may_be_named_by_its_task_or_its_file(project, site, argument):
    project.spec("shop", SPEC % site.url())
    assert "shop: ok" in project.winnow("check", argument).out


def test_a_spec_saved_as_a_text_file_does_not_pass_unnoticed(project, site):
    project.write("specs/shop.yaml.txt", SPEC % site.url())
    assert "no spec yet" in project.winnow("check").text


def test_a_chain_of_relative_links_says_how_to_complete_them(project, site):
    site["/"] = "<a href=/mug>Mug</a>"
    project.spec("shop", SPEC % site.url())
    project.spec("mugs", "fetch: {urls: {spec: shop}}\nextract: {fields: {name: h1}}")
    assert "`as: url`" in project.run("mugs", code="fail").text
