"""What makes a stage run again, and what never causes a request or a second delivery."""

import pytest

from tests.support.shop import Shop, states, table


@pytest.fixture
def delivered(site, project):
    """A shop that has been crawled, with the site's log and the ledger's size noted."""
    shop = Shop(site, project, more="enabled: false\ndeliver: {to: out/shop.csv, mode: append}\n")
    project.run("shop")
    site.hits.clear()
    return shop


def test_every_form_of_forget_extracts_again_without_a_request_or_a_delivery(
    delivered, site, project
):
    for form in ([], ["spec:shop"], ["extract:shop"], ["fetch:shop"], ["--all"], ["-s", "spec"]):
        project.doit("forget", *form)
        again = ["extract", "stats", "gate"] if form[:1] in (["--all"], ["-s"]) else ["extract"]
        assert project.run("shop").ran == [f"{s}:shop" for s in (*again, "spec")], form
    assert project.run("shop").ran == ["spec:shop"]
    assert site.hits == []
    assert len(table(project)) == 24
    assert states(project) == ["succeeded"]


@pytest.mark.parametrize("content", [None, b"not a database" * 100])
def test_losing_doits_state_costs_no_request_and_no_duplicate(delivered, site, project, content):
    (project.root / "state/.doit.db").unlink()
    if content:
        project.write("state/.doit.db", content)
    project.run("shop")
    project.doit("run", "--always-execute", "spec:shop")
    project.doit("clean", "spec:shop")

    assert site.hits == []
    assert len(table(project)) == 24
    assert states(project) == ["succeeded"]


def test_a_selector_edit_opens_a_run_with_no_fetches(site, project):
    Shop(site, project)
    project.run("shop")
    site.hits.clear()
    project.edit("shop", "name: h3", "name: .stock")
    result = project.run("shop")

    assert result.ran == [f"{s}:shop" for s in ("extract", "stats", "gate", "deliver", "spec")]
    assert site.hits == []
    assert table(project)["K-100"]["name"].endswith("in stock")
    first, second = project.runs
    assert (second["pages_fetched"], second["observed_at"]) == (0, first["observed_at"])
    assert [spec["version"] for spec in project.sql("SELECT version FROM specs")] == [1, 2]


def test_an_edit_that_changes_no_row_opens_no_run(delivered, site, project):
    project.edit("shop", "name: h3", "name: h3 a")
    assert "extract:shop" in project.run("shop").ran
    project.edit("shop", "  next:", "  # slowly\n  rate: 5\n  next:")
    assert project.run("shop").ran == ["spec:shop"]

    assert states(project) == ["succeeded"]
    assert site.hits == []
    assert [spec["version"] for spec in project.sql("SELECT version FROM specs")] == [1, 2, 3]


def test_asking_for_other_pages_crawls_unless_offline(delivered, site, project):
    project.edit("shop", "a[rel=next]", "main > a[rel=next]")
    project.run("shop", "offline=1")
    project.doit("run", "extract:shop")
    project.doit("run", "deliver:shop")
    assert site.hits == []

    assert "fetch:shop" in project.run("shop").ran
    assert len(site.paths) == 3


def test_a_hand_edited_or_deleted_artifact_is_made_again_and_flows_nowhere(delivered, project):
    names = ("manifest.jsonl", "rows.jsonl", "stats.json", "run.json", "accepted.jsonl")
    originals = {name: project.read(f"artifacts/shop/{name}") for name in names}
    for name in names[:2]:
        project.write(f"artifacts/shop/{name}", originals[name].replace("K-100", "K-999")[:-9])
    for name in names[2:]:
        (project.root / "artifacts/shop" / name).unlink()
    project.run("shop")

    assert {name: project.read(f"artifacts/shop/{name}") for name in names} == originals
    assert project.read("artifacts/shop/runs/1/rows.jsonl") == originals["rows.jsonl"]
    assert len(table(project)) == 24


def test_stages_can_be_run_one_at_a_time_within_one_run(site, project):
    Shop(site, project)
    assert "no pages are stored" in project.doit("run", "extract:shop", code="fail").err
    assert "no pages are stored" in project.run("shop", "offline=1", code="fail").err
    assert site.hits == []

    for stage in ("fetch", "extract", "gate", "deliver"):
        project.doit("run", f"{stage}:shop")
    assert states(project) == ["succeeded"]
    assert len(table(project)) == 24


def test_a_damaged_snapshot_is_named_and_the_next_crawl_mends_it(delivered, project):
    digest = project.jsonl("artifacts/shop/rows.jsonl")[0]["snapshot"]
    project.write(f"artifacts/snapshots/{digest[:2]}/{digest}.zst", b"rubbish")
    project.doit("forget")

    assert f"{digest} is damaged" in project.run("shop", code="fail").err
    project.crawl("shop")
    assert states(project) == ["succeeded", "succeeded"]


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        (["dryrun=1"], "unknown variable 'dryrun'"),
        (["offline=perhaps"], "takes 1 or 0"),
        (["offline=1", "refresh=1"], "drop one"),
    ],
)
def test_a_wrong_variable_stops_the_run_before_any_request(site, project, variables, message):
    Shop(site, project)
    assert message in project.run("shop", *variables, code="fail").err
    assert site.hits == []


def test_a_mistyped_spec_gets_a_suggestion(site, project):
    Shop(site, project)
    assert "did you mean 'shop'?" in project.run("shpo", code="fail").err


def test_wrong_settings_stop_a_run_but_not_a_listing(site, project):
    Shop(site, project)
    project.write(".env", "")
    assert "USER_AGENT" in project.run("shop", code="fail").err
    assert "spec:shop" in project.doit("list", "--all").out
    assert site.hits == []


def test_a_spec_says_that_it_waits_for_the_one_that_it_is_chained_from(site, project):
    Shop(site, project)
    del site["/"]
    project.spec("mugs", "fetch: {urls: {spec: shop, field: name}}\nextract: {fields: {n: h1}}")
    result = project.doit(code="fail")
    assert "mugs: not run, as it takes its URLs from shop, which failed" in result.err
    assert "UnmetDependency" not in result.text


def test_specs_that_wait_for_each_other_fail_alone(site, project):
    Shop(site, project)
    for name, other in ("ab", "ba"):
        fields = "extract: {fields: {url: {page: url}}}"
        project.spec(name, f"fetch:\n  urls: {{spec: {other}, field: url}}\n{fields}\n")
    project.spec("x=y", "")

    assert "a -> b -> a" in project.doit(code="fail").err
    assert len(table(project)) == 24
