"""The exceptions that fpm-sql raises on purpose."""


class FpmError(Exception):
    """The root of every deliberate exception."""

    exit_status = 1


class InputError(FpmError):
    """A mistake in the call or in the input."""

    exit_status = 2


class TooManyResults(InputError):
    """The result, or a step on the way to it, has more rows than `max_results`."""


class EngineError(FpmError):
    """The database failed to run a statement, for a reason other than the input."""
