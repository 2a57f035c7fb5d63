"""Finding and fetching a spec's pages. Every request to a site passes `policy.Policy`."""
