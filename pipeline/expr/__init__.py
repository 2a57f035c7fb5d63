"""The small language of `expr`, `where`, `when` and `message`: Python's operators on a row."""
