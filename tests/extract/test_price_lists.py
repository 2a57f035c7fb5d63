"""Three chains' statutory price lists, as published, through the real task graph."""

import pytest

from tests.support import data
from tests.support.site import Reply

SPEC = """
fetch: {{start: "{index}", follow: a.list, next: a.older}}
extract:
  rows: {{table: true}}
  locale: {locale}
  fields:
    code: {{column: [šifra, šifra proizvoda, "#2"]}}
    name: {{column: [naziv, naziv proizvoda, naziv + šifra]}}
    price: {{column: [MPC, maloprodajna cijena], as: money}}
  key: code
"""


@pytest.mark.parametrize(
    ("file", "locale", "rows", "sample"),
    [
        (
            "konzum.csv.gz",
            "en",
            12_622,
            ("90970544", "REZANCI RIŽINI PAD T. 250 g SHAN SHI", "3.45"),
        ),
        ("spar.csv.gz", "hr_HR", 17_640, ("1010", "NJOKI CUCINA ITALIA.1 kg", "3.69")),
        ("dm.xlsx", "hr_HR", 23_109, ("3108543", "Zvončići zvučna slikovnica 1 kom.", "24.95")),
    ],
)
def test_every_row_is_delivered(site, project, file, locale, rows, sample):
    site["/"] = f'<a class=list href="/{file}">Today</a>'
    site[f"/{file}"] = Reply(data.file(f"pricelists/{file}").read_bytes())  # as text/html
    project.spec("prices", SPEC.format(index=site.url(), locale=locale))
    project.run("prices")
    delivered = [tuple(row.values()) for row in project.csv("out/prices.csv")]
    assert len(delivered) == rows
    assert sample in delivered
    letters = {letter for _, name, _ in delivered for letter in name.upper()}
    assert set("ŠČĐ") <= letters
    assert "\ufffd" not in letters
