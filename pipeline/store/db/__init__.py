"""The database itself, and its tables of specs and runs."""
