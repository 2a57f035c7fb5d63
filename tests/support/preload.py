"""What the fork server imports once, so that the processes of the tests start quickly."""

from importlib import import_module

for library in (
    "ada_url",
    "apprise",
    "asyncio",
    "click",
    "doit.__main__",
    "dotenv",
    "httpcore",
    "httpx",
    "jinja2",
    "jmespath",
    "jsonschema",
    "jsonschema_rs",
    "lxml.html",
    "msgspec",
    "parsel",
    "regex",
    "sqlite3",
    "sqlite_utils",
    "yaml",
    "zstandard",
):
    import_module(library)
