"""autoscraper on a lesson, in a Python of its own: it needs beautifulsoup4 4.12.

It learns several rules for a field and has no notion of a row. Each field gets the rule that the
answers show to be its best, and the columns are joined by position, so this is its upper bound.
"""

import json
import subprocess
from itertools import zip_longest
from urllib.parse import urljoin

from tests.support.pages import SITE

_SCRIPT = """
import json, sys
from autoscraper import AutoScraper

job = json.load(sys.stdin)
scraper = AutoScraper()
scraper.build(html=job["pages"][0], wanted_dict={k: [v] for k, v in job["example"].items()})
rules = {rule["stack_id"]: rule["alias"] for rule in scraper.stack_list}
read = scraper.get_result_exact if job["kind"] == "detail" else scraper.get_result_similar
blank = {} if job["kind"] == "detail" else {"keep_blank": True}
results = [read(html=page, grouped=True, unique=False, **blank) for page in job["pages"]]
json.dump([[name, [found.get(rule, []) for found in results]] for rule, name in rules.items()], sys.stdout)
"""  # noqa: E501


def differences(python, site):
    case = site.case
    pages = [site.body(page).decode(page["charset"], "replace") for page in case["pages"]]
    job = json.dumps({"pages": pages, "example": case["example"], "kind": case["kind"]})
    done = subprocess.run(
        [python, "-c", _SCRIPT], input=job, text=True, capture_output=True, check=True
    )
    rules = json.loads(done.stdout)
    columns = {}
    for name in case["example"]:
        right = {" ".join(s.split()) for row in case["expected"] for s in row["values"][name]}
        own = (
            [[" ".join((t or "").split()) or None for t in page] for page in texts]
            for field, texts in rules
            if field == name
        )
        columns[name] = max(
            own, key=lambda pages: _agreement(pages, right), default=[[]] * len(pages)
        )
    rows = []
    for number, page in enumerate(case["pages"]):
        url = SITE + page["url_path"]
        for texts in zip_longest(*(column[number] for column in columns.values())):
            values = dict(zip(columns, texts, strict=True))
            links = {
                n: urljoin(url, t) for n, t in values.items() if t and case["types"][n] == "url"
            }
            rows += [(url, values | links)] * any(texts)
    return site.differences(rows)


def _agreement(pages, right):
    return sum(1 if text in right else -1 for page in pages for text in page if text)
