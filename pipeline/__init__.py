"""Winnow: public web pages to a table that can be trusted unattended."""
