"""A site, one example row, and the rows that the learned spec should give."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from tests.benchmarks.learn import shops


@dataclass(frozen=True)
class Lesson:
    name: str
    routes: dict  # the first is the page to learn from
    rows: list[dict]
    example: int = 0
    paged: bool = True  # the spec must find the other pages by itself

    def learn(self, site, project):
        """The command's result, and the rows that its spec gives on the whole site."""
        site.routes.update(self.routes)
        urls = list(map(site.url, self.routes))
        examples = [f"--example={name}={value}" for name, value in self.rows[self.example].items()]
        result = project.winnow("learn", "new", urls[0], *examples, code=None)
        if result.code:
            return result, []
        if self.paged:
            project.run("new", code=None)
            return result, project.jsonl("artifacts/new/rows.jsonl")
        project.write("tried.jsonl", project.winnow("try", "new", *urls, "--json", code=None).out)
        return result, project.jsonl("tried.jsonl")


def differences(expected, rows):
    """The expected rows that are missing, and the rows given in their place."""
    names = list(expected[0])
    wanted = Counter(tuple(_text(row[name]) for name in names) for row in expected)
    given = Counter(
        tuple(_text(row["data"].get(name)) for name in names) + ("invalid",) * (not row["valid"])
        for row in rows
    )
    return list((wanted - given).elements()), list((given - wanted).elements())


def _text(value):
    return f"{Decimal(value):.2f}" if isinstance(value, Decimal) else value and str(value)


def rows_of(stock, fields):
    return [{name: getattr(item, name) for name in fields} for item in stock]


def shop_lessons(layouts, examples=(0, 2)):
    """Item 0 is at its full price, and item 2 is reduced."""
    stock = shops.items()
    for example in examples:
        mark = ", reduced example" if stock[example].was else ""
        for layout in layouts.LISTS:
            routes = shops.listing(layout, stock)
            yield Lesson(layout.name + mark, routes, rows_of(stock, layout.fields), example)
        for layout in layouts.PAGES:
            routes = shops.product_pages(layout, stock)
            routes = {stock[example].url: None} | routes
            yield Lesson(layout.name + mark, routes, rows_of(stock, layout.fields), example, False)
