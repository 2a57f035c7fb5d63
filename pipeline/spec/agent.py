"""The User-Agent: who we say we are, and how a site's owner reaches us."""

import re

MAX_AGENT_LENGTH = 300

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_.-]*(?=[/ (;,]|$)")
_CONTACT = re.compile(
    r"https?://(\[[0-9a-f:]+\]|[a-z0-9][a-z0-9.-]*)|[\w.+-]@(localhost|[a-z0-9-]+(?:\.[a-z0-9-]+)+)",
    re.IGNORECASE,
)
_BROWSERS = "mozilla|applewebkit|gecko|(?:headless)?chrome|chromium|safari|firefox|edge?|opera|opr"
_BROWSER = re.compile(rf"^(?:{_BROWSERS})(?![\w-])|(?<![\w-])(?:{_BROWSERS})/|\bmsie ", re.I)
_EXAMPLE = re.compile(r"(?:^|\.)(?:example\.(?:com|org|net)|example|invalid|test|localhost)$")
_FORM = 'write it as "acme-prices/1.0 (+https://acme.example/bot)", with your own name and address'


def product_token(user_agent: str) -> str:
    """The crawler's name, which robots.txt groups are matched against."""
    return re.split(r"[/\s(;,]", user_agent.strip(), maxsplit=1)[0]


def is_example_agent(user_agent: str) -> bool:
    """Whether every contact is at a domain reserved for examples, so that it reaches nobody."""
    hosts = [(url or mail).lower().rstrip(".") for url, mail in _CONTACT.findall(user_agent)]
    return all(_EXAMPLE.search(host) for host in hosts)


def checked_agent(user_agent: str) -> str:
    """The User-Agent if it is honest and fits in a header; otherwise ValueError."""
    if len(user_agent) > MAX_AGENT_LENGTH:
        raise ValueError(f"it is over {MAX_AGENT_LENGTH} characters long; shorten it")
    if odd := re.search(r"[^ -~]", user_agent):
        raise ValueError(f"a header cannot carry {odd[0]!a}; use plain ASCII and straight quotes")
    if _BROWSER.search(_CONTACT.sub(" ", user_agent)):
        raise ValueError(f"it poses as a browser, and Winnow always says what it is; {_FORM}")
    if not _NAME.match(user_agent):
        raise ValueError(f"it does not start with the crawler's name; {_FORM}")
    if not _CONTACT.search(user_agent):
        raise ValueError(f"it has no contact (a URL or an e-mail address); {_FORM}")
    return user_agent
