"""A stored page for the sandbox, less what would reach its site despite the sandbox's policy."""

import re

# No script, form, refresh or pop-up, no origin, and nothing loaded but what the page itself holds.
POLICY = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)

# No policy stops `<link rel=preconnect>`, nor the connection that a browser opens for a link under
# the pointer. Names of tags and attributes have no escapes, so a pattern finds every one.
_REACHING = re.compile(r"<(?:link|meta|base|i?frame|object|embed)(?=[\s/>])", re.I | re.A)
_HREF = re.compile(r"""(?<=[\s"'/:])(?=href\s*=)""", re.I | re.A)


def is_html(content_type: str | None, text: str) -> bool:
    if content_type:
        return "html" in content_type.partition(";")[0].lower()
    return text.lstrip().startswith("<") and not text.lstrip().startswith("<?xml")


def defused(html: str) -> str:
    """Those tags become `basefont`, which is void, allowed in the head, and does nothing."""
    return _HREF.sub("data-", _REACHING.sub("<basefont", html))
