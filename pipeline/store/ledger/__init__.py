"""What each sink was sent, and what it is owed."""
