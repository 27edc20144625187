"""Failures that have a message for the user, and the exit status of each."""

from citewatch.schemas.secret_urls import mask_secrets


class CitewatchError(Exception):
    """The work could not finish. The message shows no URL's secret."""

    exit_status = 4

    def __init__(self, message: str) -> None:
        super().__init__(mask_secrets(message))

    def __reduce__(self) -> tuple[object, ...]:
        """It crosses between processes whole, whatever arguments a subclass's constructor takes."""
        return Exception.__new__, (type(self), *self.args), vars(self)


class BadInputError(CitewatchError):
    """A file, a setting or an argument is wrong. The message says which, and how to mend it."""

    exit_status = 2


class UnfinishedError(CitewatchError):
    """Makes Prefect show as failed a run that has reported what went wrong. The API still returns its result."""

    def __init__(self, message: str, result: object) -> None:
        super().__init__(message)
        self.result = result
