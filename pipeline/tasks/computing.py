"""One spec computes at a time. Python runs one thread anyway, and a hundred that compete for it
use twice the CPU, hold all their rows at once, and slow every crawl that is still under way.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# After this long the next may start beside it, so that a large table holds up no small one.
LONGEST_TURN_SECONDS = 0.5

_ended = threading.Condition()
_taken_until = 0.0


@contextmanager
def turn() -> Iterator[None]:
    global _taken_until
    with _ended:
        while (left := _taken_until - time.monotonic()) > 0:
            _ended.wait(left)
        _taken_until = mine = time.monotonic() + LONGEST_TURN_SECONDS
    try:
        yield
    finally:
        with _ended:
            if _taken_until == mine:
                _taken_until = 0
                _ended.notify()
