"""A shop, its sinks and a user that all misbehave, and what must hold whatever they do."""
