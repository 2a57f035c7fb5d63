"""A run: one crawl, or one further extraction of a crawl, and its verdict."""

from typing import Literal

from pipeline.model.crawl import Cause
from pipeline.model.record import Record

State = Literal["running", "succeeded", "quarantined", "failed"]


class Run(Record, frozen=True):
    """A row of the `runs` table."""

    id: int
    spec: str
    spec_id: int  # the version of the spec that its rows were extracted with
    crawl_id: int  # its own id, unless it extracted an earlier crawl again
    state: State
    started_at: str
    finished_at: str | None
    observed_at: str  # when its crawl started
    pages_fetched: int
    pages_from_cache: int
    rows_extracted: int
    rows_invalid: int
    rows_pending: int
    rows_withheld: int  # accepted rows last seen behind a link that robots.txt now forbids
    quarantined: bool
    truncated: str | None
    complete: bool
    cause: Cause | None  # of a failure
    reason: str | None  # of a failure or a quarantine
    edition: int | None  # its set of rows in the database
    baseline_id: int | None  # the run that it was compared with
    applied: bool  # it moved the accepted table, as a late approval of an old crawl does not


class Approval(Record, frozen=True):
    run_id: int
    rows_sha256: str
    reason: str
    approved_at: str


class Stale(Record, frozen=True):
    """An accepted key whose latest row was invalid or pending."""

    key: str
    since: str  # when its values were last confirmed
