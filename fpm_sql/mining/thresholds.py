"""Mine with no threshold given: at the one that the data suggests, or for the K most frequent."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from fpm_sql.arrays import as_numpy, first_members
from fpm_sql.coding import Constraints, Search, for_each_group
from fpm_sql.errors import TooManyResults
from fpm_sql.miners import unfolding
from fpm_sql.miners.budgets import Budget
from fpm_sql.miners.choosing import Mined, Miner
from fpm_sql.miners.fp_growth import loading
from fpm_sql.mining.finishing import rows_of
from fpm_sql.mining.job import Job
from fpm_sql.patterns.filters import Filters
from fpm_sql.results.distributed import Distributed
from fpm_sql.steps import Snippet

AUTOMATIC = Budget(itemsets=10_000, min_length=2, rules=100_000)
# Fewer than ten baskets are an accident, unless there are under a hundred in all.
LEAST_COUNT = Snippet("least(10, greatest(2, baskets // 10))")
_GROWTH = 8
# Past this many itemsets at the last count that --top reaches, they are not all written out.
_MOST_TIES = 500_000
# From this length on, the shorter itemsets on the way would far outnumber the wanted ones.
_LONG = 6


def automatic(job: Job, search: Search, algorithm: str) -> Mined:
    start_over = job.executor.mark()
    plain = Search(min_count=LEAST_COUNT, max_results=search.max_results)
    miner = Miner(job.executor, job.lines, plain, algorithm)
    min_counts = miner.lowest_counts(AUTOMATIC)
    job.notes.append(
        "No threshold was given, so this is the lowest that keeps the result in bounds. "
        "--min-count or --min-support sets another."
    )
    if miner.algorithm == "fp-growth" and search.constraints == Constraints():
        return miner.mine_again(search, min_counts)
    return _afresh(job, search, algorithm, min_counts, start_over)


def most_frequent(job: Job, filters: Filters, algorithm: str) -> tuple[Mined, pa.Table]:
    """A filter may drop some of the most frequent itemsets, so the search widens until K remain."""
    search, top = filters.for_miner, filters.top or 0
    if algorithm == "auto":
        # Only FP-growth can cut ties that are too many to list, so `auto` waits for it.
        loading.finish(job.executor, search.kind)
    budget = Budget(top - 1, max(1, filters.min_length - len(search.constraints.required.texts)))
    while True:
        start_over = job.executor.mark()
        miner = Miner(job.executor, job.lines, search, algorithm)
        if search.kind == "maximal":
            mined = miner.mine()
        elif miner.algorithm == "fp-growth":
            mined = _grown(job, miner, filters, budget)
        else:
            mined = _afresh(job, search, algorithm, _with_ties(miner, budget, search), start_over)
        floors, min_counts = miner.coded.min_counts, mined.coded.min_counts
        rows = rows_of(job, mined, filters)
        rows = rows.collected if isinstance(rows, Distributed) else rows
        groups = as_numpy(rows["grp"]) if job.lines.groups else np.ones(len(rows), int)
        has_more = min_counts > floors
        if isinstance(mined.found, pa.Table) and mined.coding.search.kind != search.kind:
            # What was read off the closed itemsets stops at the budget, whatever the count.
            read = mined.coded.groups_by_code[first_members(mined.found["codes"])]
            has_more |= np.bincount(read, minlength=len(floors)) > budget.itemsets
        if not (has_more & (np.bincount(groups, minlength=len(floors)) < top)).any():
            return mined, rows
        if budget.itemsets > _MOST_TIES and mined.coding.search.kind != search.kind:
            raise TooManyResults(
                f"Too many results: fewer than {top:,} of the {budget.itemsets + 1:,} most "
                "frequent itemsets pass the filters. Give --min-count, or a lower --top."
            )
        start_over()
        budget = replace(budget, itemsets=_GROWTH * (budget.itemsets + 1))


def _with_ties(miner: Miner, budget: Budget, search: Search) -> Any:
    """One below the count that keeps to K - 1 itemsets, there are K or more."""
    return np.maximum(miner.lowest_counts(budget, search) - 1, miner.coded.min_counts)


def _grown(job: Job, miner: Miner, filters: Filters, budget: Budget) -> Mined:
    search, top = filters.for_miner, budget.itemsets + 1
    if search.kind != "all":
        return miner.mine_again(search, _with_ties(miner, budget, search))
    assert isinstance(search.max_results, int) and isinstance(filters.search.max_length, int)
    if search.min_length < _LONG or top > _MOST_TIES:
        most = min(search.max_results, _MOST_TIES + _GROWTH * top * miner.coded.groups)
        with suppress(TooManyResults):
            return miner.mine_again(
                replace(search, max_results=most), _with_ties(miner, budget, search)
            )
    search = replace(search, kind="closed", max_length=Search.max_length)
    closed = miner.mine_again(search, _with_ties(miner, budget, search))
    lengths = range(filters.min_length, filters.search.max_length + 1)
    return replace(closed, found=unfolding.most_frequent(closed, top, lengths))


def _afresh(
    job: Job, search: Search, algorithm: str, min_counts: Any, start_over: Callable[[], None]
) -> Mined:
    start_over()
    search = replace(search, min_count=for_each_group(min_counts, job.lines.step))
    return Miner(job.executor, job.lines, search, algorithm).mine()
