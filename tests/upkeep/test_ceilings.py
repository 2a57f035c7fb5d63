"""What stops a crawl short, as the commands show it."""

import random
from collections import Counter

import pytest

from tests.support.shop import Shop, states, table
from tests.support.site import Reply
from tests.upkeep.helpers import full_disk


@pytest.mark.parametrize(
    ("settings", "ceiling"),
    [
        ({"RUN_MAX_BYTES": "2000"}, "bytes"),
        ({"HOST_DAILY_REQUESTS": "3"}, "host_budget"),
        ({"RUN_MAX_SECONDS": "600"}, "time"),
    ],
)
def test_a_ceiling_is_named_in_the_run_and_in_the_status(site, project, settings, ceiling):
    Shop(site, project)
    if ceiling == "time":
        site["/page/2"] = Reply("Later", 429, headers={"Retry-After": "900"})
    project.env |= settings
    project.doit(code=None)
    assert project.runs[0]["truncated"] == ceiling
    assert "/page/3" not in site.paths
    (notice,) = project.ask("status", code=None)["notices"]
    assert ceiling in notice["message"]


def test_after_a_full_disk_no_stored_page_is_downloaded_again(site, project):
    Shop(site, project, detail=True)
    site.routes["/product/k-110"] += f"<!-- {random.Random(0).randbytes(2_000_000).hex()} -->"
    assert project.doit(before=full_disk(1_500_000), code="fail").err
    assert "/product/k-109" in site.paths
    project.doit()
    assert states(project) == ["failed", "succeeded"]
    assert [path for path, n in Counter(site.paths).items() if n > 1] == ["/product/k-110"]
    assert len(table(project)) == 24
