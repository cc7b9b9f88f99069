"""The exceptions that fpm-sql raises on purpose."""

import re

OUT_OF_MEMORY = "Out of memory. Set --memory-limit, a higher threshold or --max-length."
_SECRETS = re.compile(
    r"(?P<before>://[^:/@\s]*:)\S*(?=@)|(?P<key>\b(?:password|token) ?= ?)(?:'[^']*'|[^\s&;]+)"
)


def redacted(text: str) -> str:
    """Hide the password of each address in a message."""
    return _SECRETS.sub(lambda match: f"{match['before'] or match['key']}***", text)


class FpmError(Exception):
    """The root of every deliberate exception."""

    exit_status = 1

    def __init__(self, message: str) -> None:
        super().__init__(redacted(message))


class InputError(FpmError):
    """A mistake in the call or in the input."""

    exit_status = 2


class TooManyResults(InputError):
    """The result, or a step on the way to it, has more rows than `max_results`."""


class EngineError(FpmError):
    """The database failed to run a statement, for a reason other than the input."""
