"""Recall and false alarms of the gate: `python -m tests.benchmarks.drift`."""
