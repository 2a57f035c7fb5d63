"""The error tree. A message says what was found, where, and what to do about it."""


class WinnowError(Exception):
    """A failure that a person can act on. Front doors print it without a traceback."""


class SettingsError(WinnowError):
    """The environment or `.env` is wrong, or an optional dependency is missing."""


class SpecError(WinnowError):
    """A spec, or a file that it names, is wrong."""


class NotFoundError(WinnowError):
    """No such spec, run, key or host."""


class BusyError(WinnowError):
    """Another process is working on the same thing."""


class PageError(WinnowError):
    """A page cannot be read. It fails that page only."""


class BadValueError(WinnowError):
    """A text is not a value of the field's type. It makes that row invalid."""


class StoreError(WinnowError):
    """The workspace's own files cannot be read or written."""


class SnapshotError(StoreError):
    """A stored page is missing or damaged."""


class RunError(WinnowError):
    """A run came to no verdict. The table and the sinks stay as they were."""


class QuarantinedError(WinnowError):
    """The run was not accepted, so its rows may not leave."""


class DeliveryError(WinnowError):
    """A sink did not take its rows. They stay owed to it."""
