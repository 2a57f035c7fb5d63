"""Validated settings. Each field is the setting of that name in upper case."""

from typing import Literal

from pipeline.model.record import Record


class Settings(Record, frozen=True):
    user_agent: str
    database_path: str = "state/pipeline.db"
    snapshot_dir: str = "artifacts/snapshots"
    default_rate_per_second: float = 1.0
    robots_cache_seconds: float = 86400
    robots_forbidden: Literal["allow", "refuse"] = "allow"
    request_timeout_seconds: float = 30
    page_max_bytes: int = 50_000_000
    media_max_bytes: int = 100_000_000
    run_max_requests: int = 2000
    run_max_seconds: float = 3600
    run_max_bytes: int = 500_000_000
    host_daily_requests: int = 10_000
    snapshot_retention_days: float = 30
    snapshot_alert_bytes: int = 5_000_000_000
    drift_row_count_tolerance: float | None = None
    notify_url: str | None = None
    chromium_path: str | None = None
    extract_cluster: str | None = None
