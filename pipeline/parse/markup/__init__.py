"""HTML and XML as trees, and the text that a reader sees in them."""
