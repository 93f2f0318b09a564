"""The errors that a person can put right."""


class InputError(ValueError):
    """Bad input. The message is complete, and is shown to a person as it is."""


class NeedsDownload(InputError):
    """The data set is not on this machine, and is downloaded only on request."""
