"""What a reader gives: something to put after FROM, and what it knows about it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fpm_sql.steps import Step, Value


@dataclass(frozen=True)
class Tally:
    """A step of one row, and what the summary says of it. It may also refuse the run."""

    step: Step
    describe: Callable[[dict[str, Any]], str | None]


@dataclass(frozen=True)
class Relation:
    value: Value
    description: str
    # How a script names it. None if it exists only during the run.
    portable_value: Value = None
    # A stored table is cheap to scan again, and under a snapshot it gives the same rows.
    is_table: bool = False
    is_all_text: bool = False
    # The layout, where the reader has had to settle it.
    layout: str | None = None
    # The columns that were read already leave out those that the user excluded.
    is_trimmed: bool = False
