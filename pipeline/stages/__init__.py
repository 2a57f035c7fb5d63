"""One module a task of the graph: read files, call the packages below, write files."""
