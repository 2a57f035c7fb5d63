"""`fetch.media` through the real task graph."""

import hashlib
import re
import threading

import pytest

from tests.media.gallery import Gallery, jpeg, picture, png
from tests.support import steps
from tests.support.process import killed_at, wait_until
from tests.support.shop import states
from tests.support.site import Reply, Site

PATH = re.compile(r"artifacts/shop/media/\d{4}/\d\d/\d\d/[0-9a-f]{16}_\d+\.[a-z0-9]+")
DAY = 86400


def with_sidecars(paths):
    return sorted({name for path in paths if path for name in (path, f"{path}.json")})


def test_a_file_has_a_lasting_path_and_a_sidecar_and_then_costs_one_304(site, project):
    gallery = Gallery(site, project)
    assert "3 files linked: 3 downloaded" in project.run("shop").out
    paths, manifest = gallery.paths, project.read("artifacts/shop/manifest.jsonl")
    assert all(map(PATH.fullmatch, paths))
    assert gallery.contents == [png(0), png(1), png(2)]
    sidecar = project.json(f"{paths[1]}.json")
    assert sidecar.pop("fetched_at")[:10].replace("-", "/") in paths[1]
    assert sidecar == {
        "spec": "shop",
        "page": site.url(),
        "url": site.url("/1.png"),
        "index": 1,
        "kind": "image",
        "content_type": "image/png",
        "size": len(png(1)),
        "sha256": hashlib.sha256(png(1)).hexdigest(),
    }
    project.shift = 3 * DAY
    site.hits.clear()
    assert "3 files linked: 3 unchanged" in project.run("shop").out
    assert [hit.status for hit in site.page_hits] == [304] * 4
    assert (gallery.paths, gallery.on_disk) == (paths, with_sidecars(paths))
    assert project.read("artifacts/shop/manifest.jsonl") == manifest
    assert len(project.sql("SELECT * FROM fetches WHERE url LIKE '%.png' AND run_id = 2")) == 3


def test_a_file_that_a_restored_database_has_forgotten_keeps_its_path(site, project):
    gallery = Gallery(site, project, 2)
    gallery.show(["/0.png"])
    project.run("shop")
    project.winnow("backup", "early.zip")
    gallery.show(["/0.png", "/1.png"])
    project.crawl("shop")
    before = gallery.paths, gallery.on_disk
    project.winnow("restore", "early.zip")
    project.shift = 3 * DAY
    project.run("shop")
    assert (gallery.paths, gallery.on_disk) == before


def test_new_bytes_keep_the_path_and_a_new_type_changes_only_the_extension(site, project):
    gallery = Gallery(site, project)
    project.run("shop")
    before = gallery.paths
    site["/0.png"], site["/1.png"] = picture(png("new")), picture(jpeg())
    site["/2.png"] = picture("<!DOCTYPE html><h1>Sorry</h1>")
    project.shift = 2 * DAY
    assert "1 file kept as last downloaded" in project.run("shop").out
    assert gallery.paths == [before[0], before[1].replace(".png", ".jpg"), before[2]]
    assert gallery.contents == [png("new"), jpeg(), png(2)]
    assert project.json(f"{before[0]}.json")["size"] == len(png("new"))
    assert gallery.on_disk == with_sidecars(before + gallery.paths)  # earlier rows name the old one


def test_a_file_is_asked_for_once_and_no_url_steers_its_path(site, project):
    gallery = Gallery(site, project, 1)
    hostile = ["/..%2f..%2f..%2fdodo.py", "/%00%0a.png", "/" + "é" * 300 + ".png/..;/x.sh"]
    for n, path in enumerate(hostile):
        disposition = {"Content-Disposition": 'attachment; filename="../../.env"'}
        served = Reply(png(f"h{n}"), type="../../x", headers=disposition)
        site[path.replace("é", "%C3%A9")] = served
    site["/moved"] = Reply(status=302, headers={"Location": "/real"})
    site["/real"] = picture(png("real"))
    unusable = ["data:image/png;base64,AAAA", f"http://me:secret@{site.host}/0.png"]
    gallery.show(["/0.png", "0.png#top", "/%30.png?utm_source=x", *hostile, "/moved", *unusable])
    out = project.run("shop").out
    assert site.paths.count("/0.png") == 1
    assert gallery.contents == [
        *[png(0)] * 3,
        *(png(mark) for mark in ("h0", "h1", "h2", "real")),
        *[None] * 2,
    ]
    assert all(PATH.fullmatch(path) and path.endswith(".png") for path in gallery.paths[:7])
    assert gallery.on_disk == with_sidecars(gallery.paths)
    assert "passed over 2 links" in out
    project.crawl("shop")
    assert [hit.status for hit in site.page_hits[-2:]] == [302, 304]


def test_a_url_that_is_only_signed_anew_keeps_its_file(site, project):
    gallery = Gallery(site, project, 1)
    seen = []
    for token in ("a", "b"):
        sources = [f"/photo?id={n}&token={token}" for n in range(4)]
        for n, source in enumerate(sources):
            site[source] = picture(png(min(n, 2)))  # two rows have one placeholder
        gallery.show(sources)
        project.crawl("shop")
        seen.append((gallery.paths, gallery.on_disk))
    assert seen[0] == seen[1]
    site[sources[3]] = picture(png("its own"))
    project.crawl("shop")
    assert gallery.contents == [png(0), png(1), png(2), png("its own")]


def test_a_failed_download_is_reported_and_tried_again_without_its_page(site, project):
    gallery = Gallery(site, project)
    project.edit("shop", "extract:", "schedule: 0 0 29 2 *\nextract:")
    site["/1.png"] = picture("<html><body>We are upgrading</body></html>")
    out = project.doit().out
    assert "2 downloaded, 1 failed" in out
    assert f"{site.url('/1.png')}: the site sent an HTML page" in out
    assert (project.runs[0]["state"], project.runs[0]["complete"]) == ("succeeded", 1)
    assert project.json("artifacts/shop/run.json")["crawl"]["media"]["failed"] == 1
    assert [notice["kind"] for notice in project.ask("status")["notices"]] == ["files"]
    assert gallery.contents == [png(0), None, png(2)]
    assert gallery.on_disk == with_sidecars(gallery.paths)

    project.doit("forget")
    assert gallery.asked(project.doit) == []
    project.shift = 301
    assert gallery.asked(project.run, "shop", "offline=1") == []
    assert gallery.asked(project.doit) == ["/1.png"]
    project.shift += 301  # the wait has doubled
    assert gallery.asked(project.doit) == []
    gallery.serve(3)
    assert gallery.asked(project.run, "shop") == ["/1.png"]
    assert gallery.contents == [png(0), png(1), png(2)]
    assert [(run["state"], run["crawl_id"]) for run in project.runs] == [("succeeded", 1)] * 2
    assert project.ask("fsck")["ok"]


@pytest.mark.parametrize("field", ["", ", all: true"])
def test_files_that_all_fail_and_then_arrive_quarantine_nothing(site, project, field):
    gallery = Gallery(site, project, 0, field=field)
    gallery.show([(f"/{n}.png", f"/{n + 12}.png") for n in range(12)])
    for n in range(24):
        site[f"/{n}.png"] = picture("")
    project.run("shop")
    for arrived in (12, 24):
        gallery.serve(arrived)
        project.run("shop")
    assert all(gallery.paths)
    gallery.show([f"/new/{n}.png" for n in range(12)])
    assert "12 files not downloaded" in project.crawl("shop").out
    assert set(states(project)) == {"succeeded"}


def test_one_dead_link_does_not_hide_pictures_that_left_the_page(site, project):
    gallery = Gallery(site, project, 12)
    project.run("shop")
    gallery.show(["/dead.png", *[()] * 11])
    assert "went empty" in project.crawl("shop", code="fail").err


def test_a_lost_or_altered_copy_is_downloaded_again_to_its_path(site, project):
    gallery = Gallery(site, project, 4)
    project.run("shop")
    paths = gallery.paths
    (project.root / paths[0]).unlink()
    project.write(paths[1], png(9))
    (project.root / f"{paths[2]}.json").unlink()
    assert sorted(gallery.asked(project.run, "shop")) == ["/0.png", "/1.png"]
    assert gallery.contents == [png(n) for n in range(4)]
    (project.root / paths[3]).unlink()
    del site["/3.png"]
    project.shift = 2 * DAY
    project.doit()
    assert gallery.paths == [*paths[:3], ""]
    assert gallery.on_disk == with_sidecars(paths[:3])
    assert project.json(f"{paths[2]}.json")["url"] == site.url("/2.png")


def test_a_download_killed_halfway_leaves_nothing_whole_and_is_finished_next_time(site, project):
    gallery, body, over = Gallery(site, project, 1), png() + bytes(400_000), threading.Event()

    def half(handler):
        head = f"HTTP/1.1 200 OK\r\nContent-Length: {len(body)}\r\n\r\n"
        handler.wfile.write(head.encode() + body[:200_000])
        over.wait(60)

    site["/0.png"] = [half, picture(body)]
    process = project.start("doit", "run", "spec:shop")
    wait_until(lambda: any((project.root / name).stat().st_size for name in gallery.on_disk))
    process.kill()
    over.set()
    (left,) = gallery.on_disk
    assert re.fullmatch(r"artifacts/shop/media/\.[^/]+\.partial", left)
    assert gallery.asked(project.run, "shop") == ["/0.png"]
    assert (gallery.contents, gallery.on_disk) == ([body], with_sidecars(gallery.paths))


@pytest.mark.parametrize("after", [False, True])
def test_a_kill_around_the_rename_in_a_retry_is_mended_a_day_later(site, project, after):
    gallery = Gallery(site, project, 1)
    site["/0.png"] = [picture(""), picture(png())]
    project.run("shop")
    kill = killed_at(steps.INSTALLING_A_DOWNLOAD, after=after)
    assert project.run("shop", before=kill, code=None).code == -9
    project.shift = DAY
    project.doit()
    assert (gallery.contents, gallery.on_disk) == ([png()], with_sidecars(gallery.paths))


def test_a_body_that_breaks_off_is_asked_for_again_from_its_start(site, project):
    def broken(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n" + jpeg() * 9)

    gallery = Gallery(site, project, 2)
    site["/0.png"], site["/1.png"] = [broken, picture(png(0))], picture(png(1), status=206)
    project.run("shop")
    assert gallery.contents == [png(0), None]


def test_robots_hosts_and_the_size_limit_hold_and_are_not_asked_about_again(site, project):
    gallery = Gallery(site, project)
    project.env["MEDIA_MAX_BYTES"] = "1000"
    site["/robots.txt"] = "User-agent: *\nDisallow: /1.png"
    site["/2.png"] = picture(png() + bytes(1000))
    with Site() as cdn:
        cdn["/a.png"] = picture(png("cdn"))
        gallery.show(["/0.png", "/1.png", "/2.png", cdn.url("/a.png")])
        out = project.run("shop").out
        assert (site.paths, cdn.hits) == (["/", "/0.png", "/2.png"], [])
        assert f"{cdn.host} is not in fetch.hosts: add it there" in out
        assert "robots.txt forbids it" in out
        assert "larger than 1 kB (MEDIA_MAX_BYTES)" in out
        assert gallery.asked(project.run, "shop") == []
        project.edit("shop", "  media:", f"  hosts: ['{cdn.host}']\n  media:")
        project.run("shop")
    assert gallery.contents == [png(0), None, None, png("cdn")]
    assert gallery.on_disk == with_sidecars(gallery.paths)


def test_files_past_a_ceiling_wait_and_truncate_the_run_only_while_they_are_missing(site, project):
    gallery = Gallery(site, project, 5, fetch="limits: {requests: 3}")
    assert "2 downloaded, 3 not reached" in project.run("shop").out
    assert (project.runs[0]["complete"], project.runs[0]["truncated"]) == (0, "requests")
    assert sorted(gallery.asked(project.run, "shop")) == ["/2.png", "/3.png", "/4.png"]
    assert gallery.contents == [png(n) for n in range(5)]
    assert gallery.asked(project.crawl, "shop") == ["/", "/0.png", "/1.png"]
    assert "2 unchanged, 3 not reached" in project.crawl("shop").out
    assert site.paths[3:] == ["/", "/2.png", "/3.png"]
    assert (project.runs[-1]["complete"], project.runs[-1]["truncated"]) == (1, None)
    assert all(gallery.paths)


def test_a_preview_shows_the_link_and_downloads_nothing(site, project):
    Gallery(site, project, 1)
    assert project.ask("try", "shop")["data"]["photo"] == site.url("/0.png")
    assert site.paths == ["/"]


def test_a_host_that_refuses_its_files_gets_no_further_request(site, project):
    gallery = Gallery(site, project, 5)
    for n in range(5):
        site[f"/{n}.png"] = Reply(status=403)
    assert "winnow unblock" in project.run("shop").out
    assert len(site.paths) == 4
    assert gallery.asked(project.run, "shop") == []


def test_a_media_field_without_fetch_media_is_refused(site, project):
    Gallery(site, project)
    project.edit("shop", "  media: li img\n", "")
    assert "`as: media` needs fetch.media" in project.winnow("check", code="fail").text
