"""From a page and a few of its values to a spec."""
