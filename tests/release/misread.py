"""A site that the release misread, and the workspace that it made of it.

To make `fixtures/misread.tar.xz`, do as `make.py` says, with `python -m tests.release.misread`.
"""

import tempfile
from pathlib import Path

from tests.release import world
from tests.support.project import Project

LAST_DAY = 3
PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACw="
COUNTRIES = """Belgium Chad Niger Nigeria Peru Mali Oman Laos Fiji Togo Cuba Iran Iraq Nepal Benin
    Chile Ghana Haiti India Italy Japan Kenya Libya Malta Samoa Spain Sudan Tonga Yemen Gabon"""
COUNTRIES = COUNTRIES.split()
PER_PAGE = 3

_TABLE = """
  rows: {table: true}
  fields:
    name: {column: Country}
    seat: {column: Seat}
    people: {column: People, as: integer}"""
SPECS = {
    "countries": f"fetch: {{start: 'SITE/countries'}}\nextract:{_TABLE}\n  key: name\n",
    "keyless": f"fetch: {{start: 'SITE/countries'}}\nextract:{_TABLE}\n",
    # Larger than its ceiling, so its rows were last read by several runs.
    "atlas": "fetch: {start: 'SITE/atlas', follow: a.part, limits: {requests: 6}}\n"
    f"extract:{_TABLE}\n  key: name\n",
    "flats": """fetch: {start: 'SITE/flats'}
extract:
  rows: li
  fields:
    id: "::attr(id)"
    price: {css: b, as: money}
    image: {css: img, as: url}
  key: id
deliver: {to: out/flats.csv, mode: changes}
""",
}


def people(number, day):
    return 1000 + 37 * number + (day if number == 0 else 0)


def show(site, day, seat="{} City"):
    """Only Belgium's people change from day to day."""

    def table(first, end):
        rows = (
            f"<tr><td>{name}<sup><a href='#n'>[{n + 1}]</a></sup><td><i style='display:none'>"
            f"{n:03}</i>{seat.format(name)}<td>{people(n, day)}"
            for n, name in enumerate(COUNTRIES[first:end], first)
        )
        return f"<table><tr><th>Country<th>Seat<th>People{''.join(rows)}</table>"

    site["/countries"] = table(0, len(COUNTRIES))
    starts = range(0, len(COUNTRIES), PER_PAGE)
    site["/atlas"] = "".join(f"<a class=part href=/atlas/{n}>{n}</a>" for n in starts)
    for first in starts:
        site[f"/atlas/{first}"] = table(first, first + PER_PAGE)
    flats = (
        f"<li id=F{n}><b>{400 + 13 * n} tys. zł</b><img src='{PIXEL}' data-src=/i/{n}.jpg>"
        for n in range(25)
    )
    site["/flats"] = f"<meta charset=utf-8><ul>{''.join(flats)}</ul>"


def unpacked(root):
    project = Project(root)
    world.unpack("misread.tar.xz", root)
    world.set_clock(project, LAST_DAY, 12)
    return project


def main():
    from tests.release.make import pack

    with tempfile.TemporaryDirectory(prefix="winnow-", dir="/tmp") as name:
        project = Project(Path(name))
        for spec, text in SPECS.items():
            project.spec(spec, text.replace("SITE", f"http://{world.HOST}"))
        with world.FixedSite() as site:
            for day in range(1, LAST_DAY + 1):
                show(site, day)
                world.set_clock(project, day, 6)
                project.doit()
        assert len(project.csv("out/atlas.csv")) == len(COUNTRIES)
        assert project.csv("out/countries.csv")[0]["name"] == "Belgium[1]", "this is no release"
        pack(project.root, "misread.tar.xz")


if __name__ == "__main__":
    main()
