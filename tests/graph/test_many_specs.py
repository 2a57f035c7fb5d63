"""Specs that run side by side do not hold each other up."""

from threading import Event

from tests.support import steps
from tests.support.process import paused_at, wait_until
from tests.support.shop import Shop, states
from tests.support.site import Site


def test_more_specs_on_a_slow_host_than_there_are_threads_leave_one_to_another_host(site, project):
    may_answer = Event()
    with Site() as slow:
        for number in range(4):
            Shop(slow, project, 1, name=f"slow{number}")
        slow["/robots.txt"] = lambda request: may_answer.wait() and ""
        Shop(site, project, 1, name="the-last")
        process = project.start("doit", "run", "-n", "3")
        try:
            wait_until(lambda: "the-last: run 1 succeeded" in process.out, 20)
        finally:
            may_answer.set()
            result = process.wait()
    assert (result.code, states(project)) == (0, ["succeeded"] * 5)


def test_a_stage_that_takes_long_does_not_keep_its_turn(site, project, tmp_path):
    def once_the_other_is_at_work(request):
        wait_until((tmp_path / "paused").exists)
        return ""

    with Site() as other:
        Shop(site, project, 1, name="large", more="deliver: out/large.jsonl\n")
        Shop(other, project, 1, name="small")
        other["/robots.txt"] = once_the_other_is_at_work
        pause = paused_at(steps.WRITING_A_JSON_ROW, tmp_path)
        process = project.start("doit", before=pause)
        try:
            wait_until(lambda: "small: run" in process.out, 20)
        finally:
            (tmp_path / "go").touch()
            result = process.wait()
    assert (result.code, states(project)) == (0, ["succeeded"] * 2)
