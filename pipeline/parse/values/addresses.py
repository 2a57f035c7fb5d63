"""The types `url` and `media`."""

from pipeline.parse.urls import resolve, without_session
from pipeline.parse.values.text import Context, refusal

_SCRIPTS = ("javascript:", "vbscript:")


def read_url(text: str, context: Context) -> str:
    url = resolve(context.base_url or text, text)
    if url is None:
        raise refusal(text, "is not a well-formed URL")
    if url.startswith(_SCRIPTS):
        raise refusal(text, "is a script, not an address: list it under `null_if`")
    return without_session(url)


def read_media(text: str, context: Context) -> str | None:
    """The stored file's path, or None if it was not downloaded."""
    url = read_url(text, context).partition("#")[0]
    return context.media(url) if context.media else None
