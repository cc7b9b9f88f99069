"""What each kind of result looks like: its columns, and its one total order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from fpm_sql.errors import InputError
from fpm_sql.options.search import RULE_COLUMNS
from fpm_sql.steps import Name, Snippet, Value
from fpm_sql.text import no_such

# The dictionaries that are no group's column.
ITEMS, NAMES = "items", "names"
_LABEL_COLUMNS = {"items": "labels", "item": "label", "have": "have_label"}


class Codes(NamedTuple):
    """Where the rows hold a column as codes, and which dictionary spells them out."""

    column: str
    dictionary: str = ITEMS
    is_list: bool = True


@dataclass(frozen=True)
class Shape:
    noun: str
    columns: tuple[str, ...]
    # Each key is a column of the coded rows and whether it rises.
    order: tuple[tuple[str, bool], ...]
    coded: Mapping[str, Codes] = field(default_factory=dict)
    off_screen: tuple[str, ...] = ()

    @property
    def item_lists(self) -> tuple[str, ...]:
        return tuple(name for name, codes in self.coded.items() if codes == Codes(name))

    @property
    def groups(self) -> tuple[str, ...]:
        return tuple(name for name, codes in self.coded.items() if codes.column == "grp")

    @property
    def group_titles(self) -> dict[str, str]:
        """The name of each group column, by its dictionary."""
        return {self.coded[name].dictionary: name for name in self.groups}

    @property
    def held_columns(self) -> tuple[str, ...]:
        """The columns of the coded rows."""
        names = (self.coded[name].column if name in self.coded else name for name in self.columns)
        return tuple(dict.fromkeys(names))

    def with_columns(self, more: Sequence[str]) -> "Shape":
        return replace(self, columns=(*self.columns, *more))

    def with_labels(self) -> "Shape":
        """A column of names after each column of items."""
        columns, labels = [], {}
        for name in self.columns:
            columns.append(name)
            if name in self.coded and self.coded[name].dictionary == ITEMS:
                columns.append(_LABEL_COLUMNS.get(name, f"{name}_labels"))
                labels[columns[-1]] = self.coded[name]._replace(dictionary=NAMES)
        hidden = (*self.off_screen, *labels)
        return replace(
            self, columns=tuple(columns), coded={**self.coded, **labels}, off_screen=hidden
        )

    def in_groups(self, titles: Mapping[str, str]) -> "Shape":
        columns = (*titles.values(), *self.columns)
        lowered = [name.lower() for name in columns]
        for title in titles.values():
            if lowered.count(title.lower()) > 1:
                raise InputError(
                    f"The result would have two columns {title!r}. "
                    f"Rename the group's with --by '{title} AS another_name'."
                )
        groups = {title: Codes("grp", role, is_list=False) for role, title in titles.items()}
        order = (("grp", True),) * bool(titles) + self.order
        return replace(self, columns=columns, order=order, coded={**groups, **self.coded})

    def sorted_by(self, sort: str | None) -> "Shape":
        if sort is None:
            return self
        column, _, direction = sort.lower().partition(":")
        if column not in self.columns or (
            column in self.coded and self.coded[column].column != column
        ):
            sortable = [name for name in self.columns if name in self.held_columns]
            hint = " The groups always sort first." if self.groups else ""
            raise InputError("--sort: " + no_such("column", column, sortable) + hint)
        if direction not in ("", "asc", "desc"):
            raise InputError(f"--sort takes COLUMN or COLUMN:asc, not {sort!r}.")
        ties = [key for key in self.order if key[0] != column]
        ties.insert(bool(self.groups), (column, direction == "asc"))
        return replace(
            self,
            order=tuple(ties),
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
    coded={"items": Codes("items")},
)
RULES = Shape(
    "rule",
    RULE_COLUMNS,
    order=(("lift", False), ("confidence", False), ("antecedent", True), ("consequent", True)),
    coded={name: Codes(name) for name in ("antecedent", "consequent")},
    off_screen=("antecedent_count", "consequent_count", "leverage", "conviction"),
)
