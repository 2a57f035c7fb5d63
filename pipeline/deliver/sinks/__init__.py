"""One module for each of `KINDS`, with a `connect(context) -> Sink`."""

from pipeline.model.delivery import KINDS as KINDS
