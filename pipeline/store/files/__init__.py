"""The files of a workspace: artifacts, snapshots, locks and logs."""
