"""The itemset result: each frequent itemset with its length and support."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpm_sql.arrays import as_arrow
from fpm_sql.coding import Coding
from fpm_sql.steps import Step, step


def in_sql(found: Step, coding: Coding) -> Step:
    values = {"min_length": coding.search.min_length}
    return step("patterns/itemsets", values, found=found, totals=coding.totals)


def in_arrow(found: pa.Table, baskets: int, min_length: int) -> pa.Table:
    """The same for FP-growth. A trip through the engine would take longer than the mining."""
    length = pc.list_value_length(found["codes"])
    support = pc.divide(found["count"], as_arrow(np.array([baskets], np.float64))[0])
    columns = {"items": found["codes"], "length": length, "count": found["count"]}
    table = pa.table({**columns, "support": support})
    return table.filter(pc.field("length") >= min_length) if min_length > 1 else table
