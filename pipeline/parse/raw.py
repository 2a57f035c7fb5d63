"""The text that an error keeps as evidence."""

from pipeline.model.row import Value, as_text

MAX_RAW_CHARS = 500


def clipped(value: Value) -> str:
    text = as_text(value)
    return text if len(text) <= MAX_RAW_CHARS else text[: MAX_RAW_CHARS - 1] + "…"
