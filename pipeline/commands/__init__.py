"""What the `winnow` commands do, one module a command. `cli` and `web` only call and print."""
