"""A spec's selectors, compiled and applied to a document."""
