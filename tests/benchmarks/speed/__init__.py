"""Time and memory beside peers: `python -m tests.benchmarks.speed`. See docs/benchmarks.md."""
