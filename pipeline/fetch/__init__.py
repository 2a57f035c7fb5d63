"""Finding and fetching a spec's pages. Every request to a site passes `gate.Gate`."""
