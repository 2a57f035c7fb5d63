"""Tables: a grid of cells, with columns known by their headers."""
