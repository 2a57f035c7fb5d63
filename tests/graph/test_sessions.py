"""A site that writes a new session id into every link, on every visit."""


def test_a_new_session_changes_no_row_and_doubles_no_page(site, project):
    project.spec(
        "shop",
        f"""
        fetch: {{start: "{site.url("/")}", follow: a}}
        extract:
          fields:
            name: h1
            url: {{page: url}}
        deliver: {{to: out/shop.csv, mode: changes}}
        """,
    )
    for visit in ("A1", "B2"):
        paths = [f"/p/{n};jsessionid={visit}{twice}" for n in range(12) for twice in "xy"]
        site["/"] = "".join(f"<a href='{path}'>More</a>" for path in paths)
        for path in paths:
            site[path] = f"<h1>Mug {path.partition(';')[0]}</h1>"
        project.crawl("shop")
        assert sum(visit in path for path in site.paths) == 12
    assert [run["state"] for run in project.runs] == ["succeeded"] * 2
    assert [row["url"] for row in project.csv("out/shop.csv")] == [
        site.url(f"/p/{n}") for n in range(12)
    ]
