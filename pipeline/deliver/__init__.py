"""Getting accepted rows to a sink, each of them once."""
