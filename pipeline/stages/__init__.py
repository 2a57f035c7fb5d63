"""One function a stage: read files, call the packages below, write files."""
