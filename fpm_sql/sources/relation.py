"""What a reader gives: something to put after FROM."""

from dataclasses import dataclass

from fpm_sql.steps import Value


@dataclass(frozen=True)
class Relation:
    value: Value
    description: str
    # A stored table is cheap to scan again, and under a snapshot it gives the same rows.
    is_table: bool = False
    is_all_text: bool = False
    # It exists only during the run, so no script can read it.
    is_nameless: bool = False
    # How a script names it, where that differs.
    portable_value: Value = None
