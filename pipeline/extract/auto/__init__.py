"""`extract.auto`: products and their offers, with no selectors."""

from pipeline.extract.auto.rows import read_products

__all__ = ["read_products"]
