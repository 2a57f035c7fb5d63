"""Driving the picker: through its calls, and through a browser."""

import gzip
import json
import re

from pipeline.web.access import TOKEN
from pipeline.web.app import create_app
from tests.support import data
from tests.support.site import Reply

_HOST = re.compile(rb"(?:https?:)?(?:\\?/){2}[a-z0-9-]+(?:\.[a-z0-9-]+)+(?::\d+)?", re.I)


def serve_lesson(site, name):
    """Its saved pages, with every host in them turned into the site's. Gives its case."""
    folder = data.file(f"lessons/{name}")
    case = json.loads((folder / "case.json").read_text("utf-8"))
    for page in case["pages"]:
        body = _HOST.sub(
            site.url("").encode(), gzip.decompress((folder / page["file"]).read_bytes())
        )
        charset = f"; charset={page['charset']}" if page.get("charset") else ""
        site[page["url_path"]] = Reply(body, type=f"text/html{charset}")
    return case


class RefusedError(Exception):
    pass


class Picker:
    """Does what the picker's script does, without a browser."""

    def __init__(self, project, app=None):
        self.app = app or create_app(project.root)
        self.client = self.app.test_client()
        self.client.get(f"/new?token={self.app.config[TOKEN]}")

    def call(self, call, **body):
        answer = self.client.post(f"/picker/{call}.json", json=body)
        if answer.status_code != 200:
            raise RefusedError(answer.json["error"])
        return answer.json

    def open(self, url="", **more):
        opened = self.call("open", url=url, **more)
        self.version = opened["version"]
        return self.settle(self.call("propose" if url else "step", state=opened["state"]))

    def step(self, action="show", **step):
        return self.settle(self.call("step", state=self.state, step={"action": action, **step}))

    def type_spec(self, text):
        return self.settle(self.call("step", state=self.state | {"text": text}))

    def node(self, text, tab=0, nth=0):
        url = self.shown["tabs"][tab]["url"]
        nodes = self.call("view", state=self.state, url=url)["nodes"]
        return {
            "page": url,
            "node": [n for n, node in enumerate(nodes) if node[3].strip() == text][nth],
        }

    def click(self, text, action="pick", tab=0, nth=0, absent=False, **step):
        return self.step(action, click=self.node(text, tab, nth) | {"absent": absent}, **step)

    def save(self, name="shop", contact="", **form):
        usual = {
            "key": self.shown["key"],
            "schedule": self.shown["schedule"],
            "destination": "",
            "permission": "",
        }
        form = {"name": name, "version": self.version, **usual, **form}
        return self.call("save", state=self.state, form=form, contact=contact)

    @property
    def names(self):
        return [column["name"] for column in self.shown["columns"]]

    def column(self, name):
        return [row[self.names.index(name)]["text"] for row in self.shown["rows"]]

    def settle(self, shown):
        self.shown, self.state = shown, shown["state"]
        for url in shown["wanted"]:
            self.state["pages"][url] = self.call("page", state=self.state, url=url)
        return self.step() if shown["wanted"] else self
