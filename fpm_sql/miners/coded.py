"""What is known of the data once it is coded."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from fpm_sql.arrays import as_arrow, as_numpy

# No itemset reaches this count.
NEVER = 2**62


@dataclass(frozen=True)
class Coded:
    """The fetched totals and items. An array by group has the first, or only, group at 1."""

    totals: pa.Table
    items: pa.Table

    def total(self, column: str) -> int:
        return int(as_numpy(self.totals[column]).sum())

    def by_group(self, column: str, otherwise: int = 0) -> Any:
        groups = _groups(self.totals)
        numbers = np.full(groups.max(initial=1) + 1, otherwise, np.int64)
        numbers[groups] = as_numpy(self.totals[column])
        return numbers

    @property
    def groups(self) -> int:
        """How many have a basket."""
        return int((self.by_group("baskets") > 0).sum())

    @property
    def min_counts(self) -> Any:
        return self.by_group("threshold", NEVER)

    def at_counts(self, min_counts: Any) -> "Coded":
        place = self.totals.schema.get_field_index("threshold")
        column = as_arrow(min_counts[_groups(self.totals)])
        return Coded(self.totals.set_column(place, "threshold", column), self.items)

    @cached_property
    def groups_by_code(self) -> Any:
        return np.concatenate([np.zeros(1, np.int32), _groups(self.items)])


def _groups(table: pa.Table) -> Any:
    return as_numpy(table["grp"]) if "grp" in table.column_names else np.ones(len(table), np.int32)
