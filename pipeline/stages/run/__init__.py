"""What the stages share: locks, the schedule, the life of a run, and its summary."""
