"""Looking after a workspace as a whole: retention, alerts, copies and checks."""
