"""HTTP with real deadlines and bounded bodies. It knows nothing of robots, pace or specs."""
