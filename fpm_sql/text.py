"""Phrases for messages, with users' text kept harmless."""

import difflib
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

# Control characters, line separators and bidirectional overrides all act on a terminal.
_ACTIVE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_MOST_NAMES_LISTED = 30
_MOST_LONGER_NAMES = 3


def printable(text: str) -> str:
    """Spell out each character that a terminal would obey instead of showing."""
    return _ACTIVE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def printable_lines(text: str) -> str:
    return "\n".join(printable(line) for line in text.split("\n"))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[str]) -> str:
    quoted = [repr(name) for name in names]
    rest = len(quoted) - _MOST_NAMES_LISTED
    return ", ".join(quoted[:_MOST_NAMES_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")


def near_matches(wanted: str, names: Sequence[str]) -> str:
    """A question that offers the names most like `wanted`, or nothing if none is."""
    by_lower_case = {name.lower(): name for name in names}
    near = difflib.get_close_matches(wanted.lower(), by_lower_case)
    if len(wanted) > 2:
        longer = sorted((name for name in by_lower_case if wanted.lower() in name), key=len)
        near = list(dict.fromkeys([*longer[:_MOST_LONGER_NAMES], *near]))
    return f" Did you mean {listed(by_lower_case[name] for name in near)}?" if near else ""


def no_such(noun: str, wanted: str, names: Sequence[str]) -> str:
    choices = f"The {noun}s are {listed(names)}." if names else f"There are no {noun}s."
    return f"There is no {noun} {wanted!r}.{near_matches(wanted, names)} {choices}"


def user_path(path: str | os.PathLike[str]) -> Path:
    """Unlike Path.expanduser, this leaves a name such as `~$book.xlsx` alone."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
