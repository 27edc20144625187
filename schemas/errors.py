"""Failures that have a message for the user, and the exit status of each."""


class CitewatchError(Exception):
    """The work could not finish."""

    exit_status = 4


class BadInputError(CitewatchError):
    """A file, a setting or an argument is wrong. The message says which, and how to mend it."""

    exit_status = 2
