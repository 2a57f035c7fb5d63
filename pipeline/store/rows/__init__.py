"""Every run's rows, and the accepted table."""
