"""Bytes to documents, selectors to matches, texts to values. Pure: no network, clock or file."""
