"""The first screen of a run's page: what happened, and what to do next."""

from collections.abc import Iterator

from msgspec.structs import replace

from pipeline.model.crawl import CAUSES, Cause
from pipeline.model.record import Record
from pipeline.model.wording import count
from pipeline.report.views import RunView


class NextStep(Record, frozen=True):
    text: str
    command: str | None = None


class Story(Record, frozen=True):
    title: str
    text: str
    steps: tuple[NextStep, ...]
    detail: str | None = None  # of a failure


_AFTER_FAILURE: dict[Cause, tuple[NextStep, ...]] = {
    "refused": (
        NextStep(
            "Winnow does not work around a refusal. Ask the site's owner, or crawl other pages."
        ),
        NextStep("See whether the host is marked as refusing:", "winnow status"),
    ),
    "down": (
        NextStep("A bare doit tries again after a pause. To try at once:", "doit run spec:{}"),
    ),
    "spec": (
        NextStep("Mend the spec, and preview its rows:", "winnow try {}"),
        NextStep("Then run it again:", "doit run spec:{}"),
    ),
    "interrupted": (
        NextStep("Run it again. The pages that it stored are kept:", "doit run spec:{}"),
    ),
    "certificate": (
        NextStep("If you trust its issuer, name that one's certificate in SSL_CERT_FILE."),
        NextStep("If not, the site's owner has to mend it. Then:", "doit run spec:{}"),
    ),
    "limit": (NextStep("Raise PAGE_MAX_BYTES in .env, and run it again:", "doit run spec:{}"),),
    "unusable": (NextStep("Check the page's address, and preview it:", "winnow try {}"),),
    "local": (NextStep("Mend the cause, and run it again:", "doit run spec:{}"),),
}


def tell(view: RunView) -> Story:
    tellers = {
        "running": _running,
        "failed": _failed,
        "quarantined": _quarantined,
        "succeeded": _succeeded,
    }
    story = tellers[view.run.state](view)
    if view.standing.spec_error is None:
        return story
    step = NextStep(
        "Mend the spec's file as the notice says, and check it:", f"winnow try {view.run.spec}"
    )
    return replace(story, steps=(step,))  # every other step loads the spec


def _running(view: RunView) -> Story:
    step = NextStep("If nothing is at work on it, finish it:", f"doit run spec:{view.run.spec}")
    text = "Its pages are being fetched, or its rows have not been checked. Nothing is delivered."
    return Story("This run has no verdict yet", text, (step,))


def _failed(view: RunView) -> Story:
    run = view.run
    cause = run.cause or "local"
    detail = (run.reason or "").removeprefix(f"{CAUSES[cause]}: ")
    steps = tuple(
        NextStep(step.text, step.command and step.command.format(run.spec))
        for step in _AFTER_FAILURE[cause]
    )
    if view.standing.overtaken:
        steps = (NextStep("Nothing: a later run has been accepted."),)
    text = "Nothing was delivered, and no row was removed."
    return Story(CAUSES[cause].capitalize(), text, steps, detail)


def _quarantined(view: RunView) -> Story:
    run = view.run
    approve = f'winnow approve {run.id} --reason "…"'
    # A repair learns from accepted rows, so it has nothing to offer a spec that never had any.
    steps: tuple[NextStep, ...] = (
        NextStep("If the site changed, find new selectors:", f"winnow repair {run.spec}")
        if view.before
        else NextStep("Mend the spec, and preview its rows:", f"winnow try {run.spec}"),
        NextStep("After an edit, extract the stored pages again:", f"doit run spec:{run.spec}"),
        NextStep("If the rows are right, approve them:", approve),
    )
    if view.crawl and view.crawl.shops:  # a comparison has no selectors to mend
        steps = steps[-1:]
    if all(finding.is_growth for finding in view.findings.items):
        steps = steps[-1:]  # no selector is at fault
    later = (
        NextStep("Nothing: a later run has been accepted."),
        NextStep(
            "If these rows were right too, approving them leaves the table as it is:", approve
        ),
    )
    text = (
        f"{count(view.findings.total, 'check')} failed, so nothing of this run was delivered. "
        + ("The table kept its values." if view.before else "")
    )
    title = "These rows look wrong, and were held back" if run.rows_extracted else "No rows found"
    return Story(title, text.strip(), later if view.standing.overtaken else steps)


def _succeeded(view: RunView) -> Story:
    run, delivery = view.run, view.standing.delivery
    steps = tuple(_loose_ends(view))
    if delivery and delivery.owed:
        title = "Accepted, but not yet delivered"
    elif delivery and delivery.sent:
        title = f"{delivery.in_words} delivered to {delivery.sink}"
    elif any(listing.total for listing in view.excerpts.changes.values()) or not run.applied:
        title = "These rows were accepted"
    else:
        title = "Nothing changed"
    text = " ".join(_acceptance(view))
    return Story(title, text, steps or (NextStep("Nothing to do."),))


def _acceptance(view: RunView) -> Iterator[str]:
    run = view.run
    valid = count(run.rows_extracted - run.rows_invalid - run.rows_pending, "valid row")
    if view.approval:
        yield f"The run was quarantined, and then approved with its {valid}."
    elif view.before:
        yield f"{valid} passed the comparison with run {run.baseline_id}."
    else:
        yield f"{valid} passed the checks. There was no earlier run to compare with."
    if not run.applied:
        yield "A newer run is the baseline, so the table stayed as it was."
    if run.truncated:
        yield f"The crawl was truncated by the ceiling on {run.truncated}."
    if not run.complete:
        yield "The run is incomplete, so rows that it may have missed stay in the table."


def _loose_ends(view: RunView) -> Iterator[NextStep]:
    run, delivery = view.run, view.standing.delivery
    if delivery and delivery.owed:
        yield NextStep(f"Send what {delivery.sink} lacks:", f"winnow replay {run.id}")
    if run.truncated:
        yield NextStep(
            "The next crawl goes on from there. To read it all at once, raise fetch.limits."
        )
    elif not run.complete:
        yield NextStep(
            "Look at the pages that were not read, below. The next crawl tries them again."
        )
    if run.rows_invalid:
        held = count(run.rows_invalid, "invalid row")
        yield NextStep(f"Look at the {held} below. To try an edit:", f"winnow try {run.spec}")
