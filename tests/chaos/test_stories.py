"""Short stories for every run of the suite. `python -m tests.benchmarks.chaos` tells long ones."""

import pytest

from tests.chaos.story import Story
from tests.support.site import Site


@pytest.mark.parametrize("seed", [1, 3])  # the second has `fetch.recheck`
def test_the_promises_hold_after_every_step(tmp_path, site, seed):
    with Site() as receiver:
        story = Story(tmp_path, site, receiver, seed)
        story.tell(60)
    assert {"exit 0", "status 0", "status 1", "recovered"} <= story.outcomes.keys()
