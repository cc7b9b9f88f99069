"""What each kind of result looks like: its columns, and its one total order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fpm_sql.errors import InputError
from fpm_sql.steps import Name, Snippet, Value
from fpm_sql.text import no_such


@dataclass(frozen=True)
class Shape:
    noun: str
    columns: tuple[str, ...]
    # Each key is a column and whether it rises.
    order: tuple[tuple[str, bool], ...]
    # The columns that hold codes: lists of them, or one a row.
    item_lists: tuple[str, ...] = ()
    single_items: tuple[str, ...] = ()
    off_screen: tuple[str, ...] = ()

    def with_columns(self, more: Sequence[str]) -> "Shape":
        return replace(self, columns=(*self.columns, *more))

    def sorted_by(self, sort: str | None) -> "Shape":
        if sort is None:
            return self
        column, _, direction = sort.lower().partition(":")
        if column not in self.columns:
            raise InputError("--sort: " + no_such("column", column, self.columns))
        if direction not in ("", "asc", "desc"):
            raise InputError(f"--sort takes COLUMN or COLUMN:asc, not {sort!r}.")
        ties = [key for key in self.order if key[0] != column]
        return replace(
            self,
            order=((column, direction == "asc"), *ties),
            off_screen=tuple(name for name in self.off_screen if name != column),
        )

    @property
    def order_by(self) -> tuple[Value, ...]:
        # Codes rise with the items that they stand for, so sorting needs no labels.
        return tuple(
            Snippet("$column ASC" if rises else "$column DESC", column=Name("coded", column))
            for column, rises in self.order
        )


ITEMSETS = Shape(
    "itemset",
    ("items", "length", "count", "support"),
    order=(("count", False), ("items", True)),
    item_lists=("items",),
)
RULES = Shape(
    "rule",
    (
        *("antecedent", "consequent", "count", "antecedent_count", "consequent_count"),
        *("support", "confidence", "lift", "leverage", "conviction"),
    ),
    order=(("lift", False), ("confidence", False), ("antecedent", True), ("consequent", True)),
    item_lists=("antecedent", "consequent"),
    off_screen=("antecedent_count", "consequent_count", "leverage", "conviction"),
)
