"""Where a value stands on a page, and the selectors that would find its like."""
