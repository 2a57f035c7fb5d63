"""What release 0.1.0 left on users' disks and offered to them, which later code must honour."""
