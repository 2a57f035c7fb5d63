"""Frozen records and the error tree. Every other package speaks in these."""
