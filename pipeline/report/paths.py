"""The addresses of the live pages. A key or a URL may hold anything, so it goes in the query."""

from urllib.parse import quote, urlencode


def run(run_id: int) -> str:
    return f"/runs/{run_id}"


def spec(name: str, page: int = 1) -> str:
    return f"/specs/{quote(name, safe='')}" + (f"?page={page}" if page > 1 else "")


def rows(name: str, run_id: int | None = None, *, suffix: str = "", **query: object) -> str:
    """A run's own rows or, without a run, the spec's current table."""
    return _with_query(f"{spec(name) if run_id is None else run(run_id)}/rows{suffix}", **query)


def progress(name: str) -> str:
    return f"{spec(name)}/run"


def edit(name: str, **query: object) -> str:
    return _with_query(f"{spec(name)}/edit", **query)


def history(name: str, key: str) -> str:
    return _with_query(f"{spec(name)}/history", key=key)


def products(name: str, **query: object) -> str:
    return _with_query(f"{spec(name)}/products", **query)


def product(name: str, product_id: str) -> str:
    return f"{products(name)}/{quote(product_id, safe='')}"


def matches(name: str, **query: object) -> str:
    return _with_query(f"{spec(name)}/matches", **query)


def stored(run_id: int, url: str, part: str = "") -> str:
    return _with_query(f"{run(run_id)}/page{part}", url=url)


def _with_query(path: str, **query: object) -> str:
    encoded = urlencode({name: value for name, value in query.items() if value})
    return f"{path}?{encoded}" if encoded else path
