"""Selectors from values. Pure: no network, database, clock or file.

`search` finds where values stand and what selects them. `teach` turns a person's examples into a
spec, and `repair` turns the accepted table into new selectors for one.
"""
