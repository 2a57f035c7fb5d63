"""The gate: statistics of a run, and the verdict on it. Pure and deterministic."""

from pipeline.quality.statistics import profile
from pipeline.quality.verdict import judge

__all__ = ["judge", "profile"]
