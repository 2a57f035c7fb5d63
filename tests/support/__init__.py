"""What the tests share: a real local site, a real workspace, and the public data sets."""
