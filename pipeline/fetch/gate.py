"""Aliases of the names in `pipeline.fetch.policy`."""

from pipeline.fetch.policy import Policy as Gate
from pipeline.fetch.sender import RequestOptions as Order
from pipeline.fetch.stops import BarredError, StopError

__all__ = ["BarredError", "Gate", "Order", "StopError"]
