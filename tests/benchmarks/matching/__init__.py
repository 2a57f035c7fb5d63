"""Matching by name, beside a baseline: `python -m tests.benchmarks.matching`."""
