"""The errors that reach users. Each message names the cause and the next step."""


class InputError(Exception):
    """A file, setting or environment that the work cannot start from (exit status 2)."""


class BrokenReceiptError(Exception):
    """Results that are not what their receipt describes (exit status 1)."""
