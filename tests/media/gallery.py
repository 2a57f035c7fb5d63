"""A listing whose rows have pictures, with a spec that downloads them."""

from tests.support.site import Reply

SPEC = """\
fetch:
  start: {url}
  media: li img
{fetch}
extract:
  rows: li
  fields:
    sku: "::attr(id)"
    photo: {{css: img, as: media{field}}}
  key: sku
"""


def png(mark=""):
    return b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(17) + str(mark).encode()


def jpeg(mark=""):
    return b"\xff\xd8\xff\xe0\0\x10JFIF\0" + str(mark).encode() + b"\xff\xd9"


def picture(body, **options):
    return Reply(body, type="image/png", **options)


class Gallery:
    """Row `K0` shows `/0.png`, and so on."""

    def __init__(self, site, project, size=3, fetch="", field=""):
        self.site, self.project = site, project
        project.spec("shop", SPEC.format(url=site.url(), fetch=f"  {fetch}", field=field))
        self.serve(size)
        self.show([f"/{n}.png" for n in range(size)])

    def serve(self, size):
        for n in range(size):
            self.site[f"/{n}.png"] = picture(png(n))

    def show(self, sources):
        """A row for each source, or for each tuple of them."""
        rows = ([source] if isinstance(source, str) else source for source in sources)
        tags = ("".join(f'<img src="{url}">' for url in row) for row in rows)
        self.site["/"] = "".join(f"<li id=K{n}>{images}</li>" for n, images in enumerate(tags))

    @property
    def paths(self):
        """The delivered value of each row."""
        return [row["photo"] for row in self.project.csv("out/shop.csv")]

    @property
    def contents(self):
        return [(self.project.root / path).read_bytes() if path else None for path in self.paths]

    @property
    def on_disk(self):
        found = (self.project.root / "artifacts/shop/media").rglob("*")
        return sorted(str(path.relative_to(self.project.root)) for path in found if path.is_file())

    def asked(self, invoke, *arguments, **options):
        """The paths that a command asks the site for."""
        self.site.hits.clear()
        invoke(*arguments, **options)
        return self.site.paths
