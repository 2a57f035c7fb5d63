"""Data that is published for programs: JSON, JSON-LD and microdata."""
