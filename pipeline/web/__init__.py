"""`winnow serve`: the run pages, live, on loopback."""
