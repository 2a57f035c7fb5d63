"""The database, the snapshots and the files of a workspace."""
