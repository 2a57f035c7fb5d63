"""A plain parsel and jsonschema loop over the shop's pages: `loop.py FOLDER PAGES URL OUT`."""

import json
import sys
from pathlib import Path
from urllib.parse import urljoin

from jsonschema import Draft202012Validator
from parsel import Selector

SCHEMA = {
    "type": "object",
    "required": ["sku", "name", "price"],
    "properties": {
        "sku": {"type": "string"},
        "name": {"type": "string"},
        "price": {"type": "number", "exclusiveMinimum": 0},
        "stock": {"type": "integer", "minimum": 0},
        "url": {"type": "string"},
    },
}


def rows(html, url):
    for product in Selector(html).css("li.product"):
        yield {
            "sku": product.attrib["data-sku"],
            "name": product.css("h3 a::text").get().strip(),
            "price": float(product.css(".price::text").get().lstrip("$").replace(",", "")),
            "stock": int(product.css(".stock::text").get()),
            "url": urljoin(url, product.css("h3 a::attr(href)").get()),
        }


def main(folder, pages, site, target):
    validator = Draft202012Validator(SCHEMA)
    with Path(target).open("w") as out:
        for number in range(int(pages)):
            html = Path(folder, f"{number}.html").read_text("utf-8")
            for row in rows(html, f"{site}/{number}.html"):
                out.write(json.dumps({"data": row, "valid": validator.is_valid(row)}) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
