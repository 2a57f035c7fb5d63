"""What the picker's routes refuse."""

import pytest

from pipeline.cli import shop
from pipeline.commands.picker.pages import Pages
from pipeline.net.addresses import Resolver
from pipeline.web.access import TOKEN
from pipeline.web.app import create_app
from pipeline.web.picker import PAGES
from tests.support.site import Reply, Site
from tests.web.picking import Picker, RefusedError

GUARDED = ("picker.", "running.", "repair.")


class PublicSite(Resolver):
    """Stands in for the internet: 127.0.0.1 counts as public, and the rest of loopback does not."""

    def is_public(self, name, timeout):
        return name == "127.0.0.1"


def test_every_route_that_fetches_or_writes_needs_the_token(project, site):
    app = create_app(project.root)
    client = app.test_client()
    client.get("/new?token=wrong")
    client.set_cookie("winnow-localhost", "wröng")
    rules = [rule for rule in app.url_map.iter_rules() if rule.endpoint.startswith(GUARDED)]
    assert len(rules) > 10
    for rule in rules:
        path = rule.rule.replace("<name>", "shop").replace("<int:run_id>", "1")
        method = "POST" if "POST" in rule.methods else "GET"
        answer = client.open(path, method=method, json={"url": site.url()})
        assert (answer.status_code, "needs the token" in answer.text) == (403, True), rule
    assert (site.hits, client.get("/").status_code) == ([], 200)


def test_the_token_becomes_a_cookie_that_another_site_cannot_use(project, site):
    app = create_app(project.root)
    client = app.test_client()
    answer = client.get(f"/new?a=1&token={app.config[TOKEN]}")
    assert answer.location == "/new?a=1"
    assert "HttpOnly; Path=/; SameSite=Strict" in answer.headers["Set-Cookie"]
    assert client.get("/new").status_code == 200
    foreign = client.post(
        "/picker/open.json", json={"url": site.url()}, headers={"Origin": site.url("")}
    )
    assert (foreign.status_code, site.hits) == (403, [])
    assert create_app(project.root).config[TOKEN] != app.config[TOKEN]


def test_a_public_page_leads_to_no_private_address(project, site):
    app = create_app(project.root)
    app.config[PAGES] = Pages(PublicSite())
    with Site("127.0.0.2") as private:
        site["/"] = shop.pages(shop.catalogue(9))["/"].replace("/page/2", private.url("/2"))
        site["/moved"] = Reply(status=302, headers={"Location": private.url()})
        picker = Picker(project, app).open(site.url())
        picker.type_spec(picker.state["text"].replace("fetch:", "fetch:\n  hosts: [127.0.0.2]"))
        assert "private" in picker.call("page", state=picker.state, url=private.url("/2"))["reason"]
        with pytest.raises(RefusedError, match="private"):
            picker.call("resource", url=private.url("/a.css"), source=site.url())
        with pytest.raises(RefusedError, match="redirects to"):
            picker.call("resource", url=site.url("/moved"), source=site.url(), image=True)
        with pytest.raises(RefusedError, match="redirects to"):
            picker.open(site.url("/moved"))
        assert private.hits == []


def test_a_destination_stays_inside_the_workspace(project, site, tmp_path):
    site.routes.update(shop.pages(shop.catalogue(5)))
    (project.root / "away").symlink_to(tmp_path)
    picker = Picker(project).open(site.url())
    outside = ["../a.csv", str(tmp_path / "a.csv"), "~/a.csv", "away/a.csv", "${HOME}/a.csv"]
    for to in (*outside, site.url("/hook"), "state/pipeline.db", "out/../Artifacts/a/rows.jsonl"):
        with pytest.raises(RefusedError, match="name a file in the workspace"):
            picker.save(destination=to)
    picker.type_spec(picker.state["text"] + "deliver: [out/a.csv, ../b.csv]\n")
    with pytest.raises(RefusedError, match="name a file in the workspace"):
        picker.save()
    with pytest.raises(RefusedError, match="cannot name a spec"):
        picker.save("../shop")
    assert list((project.root / "specs").iterdir()) == []


def test_only_a_stored_page_is_read(project, site):
    site["/"] = "<p>One</p>"
    picker = Picker(project).open(site.url())
    picker.state["pages"][site.url()]["snapshot"] = "../../.env"
    with pytest.raises(RefusedError, match="not a stored page"):
        picker.step()
