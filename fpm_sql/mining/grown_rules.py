"""The plain rules of FP-growth's itemsets: split by a kernel, and measured in SQL."""

from typing import cast

import numpy as np
import pyarrow as pa

from fpm_sql import memory
from fpm_sql.arrays import as_arrow, as_numpy, first_members
from fpm_sql.coding import for_each_group
from fpm_sql.errors import TooManyResults
from fpm_sql.executor import Executor
from fpm_sql.miners.coded import Coded
from fpm_sql.miners.fp_growth import loading
from fpm_sql.miners.fp_growth.miner import available_cores
from fpm_sql.patterns import refining, rules
from fpm_sql.patterns.filters import Data, Filters
from fpm_sql.steps import step

_BYTES_PER_RULE = 200
_ROWS_PER_BATCH = 1 << 16


def rows_of(
    local: Executor, found: pa.Table, coded: Coded, data: Data, filters: Filters
) -> pa.Table | None:
    """None where it takes SQL: for other filters, or for more rows than memory holds."""
    search, options = filters.rules, local.options
    if not (
        search and len(found) and rules.is_plain(data, filters, search) and loading.is_loaded()
    ):
        return None
    if not memory.fits(3 * found.nbytes, options.memory_limit) or found.nbytes >= 2**33:
        return None
    from fpm_sql.miners.fp_growth.splitting import RuleLimits, splits

    found = found.combine_chunks()
    given = (search.min_confidence, search.max_consequent, filters.search.max_results)
    min_confidence, max_consequent, max_results = cast(tuple[float, int, int], given)
    limits = RuleLimits(float(min_confidence), filters.min_length, max_consequent, max_results)
    local.announce("splitting itemsets")
    if (split := splits(found, limits, options.threads or available_cores())) is None:
        grouped = refining.whole(local.register("found", found), data, filters, is_of_kind=True)
        refusal = step("patterns/refusal", {"refusal": rules.refusal_of(grouped, data, filters)})
        raise TooManyResults(local.fetch_row(refusal)["message"])
    if not memory.fits(split.shape[1] * _BYTES_PER_RULE, options.memory_limit):
        return None

    counts = as_numpy(found["count"]).astype(np.int32)
    columns = dict(zip(("antecedent", "consequent"), split[1:], strict=True))
    columns |= dict(zip("kab", counts[split], strict=True))
    if data.coding.groups:
        columns["grp"] = coded.groups_by_code[first_members(found["codes"])][split[0]]
    table = pa.table({name: as_arrow(column) for name, column in columns.items()})
    # DuckDB gives each batch to one thread.
    batches = pa.Table.from_batches(table.to_batches(_ROWS_PER_BATCH), table.schema)
    registered = local.register("split_counts", batches)
    baskets = {"baskets": for_each_group(coded.by_group("baskets"), registered)}
    rows = step("patterns/given_counts", baskets, counts=registered)
    rows = step("patterns/measures", rule_counts=rows) if filters.measures else rows
    made = local.fetch(rules.measured(rows, filters.measures, search.min_lift))
    for side in ("antecedent", "consequent"):
        lists = found["codes"].take(made[side])
        made = made.set_column(made.schema.get_field_index(side), side, lists)
    return made
