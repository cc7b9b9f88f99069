"""The itemset result: each frequent itemset with its length and support."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpm_sql.arrays import as_arrow, first_members, scalar
from fpm_sql.patterns import refining
from fpm_sql.patterns.filters import Data, Filters
from fpm_sql.steps import Name, Snippet, Step, step


def in_sql(found: Step, data: Data, filters: Filters) -> Step:
    """`found` is what `refining.whole` gives."""
    rows, lengths = found, {"min_length": filters.min_length}
    if _needs_ids(data, filters):
        itemsets = refining.numbered(found)
        rows = refining.wanted(itemsets, itemsets, data, filters)
        if filters.search.kind == "generators":
            reads = {"numbered": itemsets, "links": refining.links(itemsets), "totals": data.totals}
            rows = refining.among(rows, step("patterns/generators", **reads))

    def with_worth(rows: Step) -> Step:
        return refining.with_worth(
            rows.stored(), rows.stored(), (Snippet("rows.*"),), data, filters
        )

    if filters.min_customers:
        rows = with_worth(rows)
    if filters.top:
        rows = step("patterns/top", {**lengths, "top": filters.top}, rows=rows)
    if data.worth and not filters.min_customers:
        rows = with_worth(rows)
    if filters.measures:
        counts = step("patterns/item_counts", lines=data.coding.all_lines, items=data.coding.items)
        rows = step("patterns/all_confidence", rows=rows.stored(), item_counts=data.near(counts))
    more = tuple(Name(name) for name in (*filters.measures, *data.worth))
    return step("patterns/itemsets", {**lengths, "more": more}, found=rows, totals=data.totals)


def is_plain(data: Data, filters: Filters) -> bool:
    """Whether what FP-growth found lacks nothing but the columns that `in_arrow` adds."""
    return not (filters.top or _needs_ids(data, filters))


def in_arrow(found: pa.Table, baskets: Any, groups_by_code: Any, min_length: int) -> pa.Table:
    """A trip through the engine would take longer than the mining. `baskets` is by group."""
    columns, divisor = {}, as_arrow(baskets.astype(np.float64))[1]
    if groups_by_code is not None:
        groups = groups_by_code[first_members(found["codes"])]
        columns["grp"], divisor = as_arrow(groups), as_arrow(baskets.astype(np.float64)[groups])
    columns |= {"items": found["codes"], "length": pc.list_value_length(found["codes"])}
    columns |= {"count": found["count"], "support": pc.divide(found["count"], divisor)}
    table = pa.table(columns)
    if min_length == 1:
        return table
    return table.filter(pc.greater_equal(table["length"], scalar(min_length)))


def _needs_ids(data: Data, filters: Filters) -> bool:
    is_constrained = bool(filters.search.constraints.required.texts) or data.categories is not None
    is_measured = bool(filters.measures or data.worth)
    return is_constrained or is_measured or filters.search.kind == "generators"
