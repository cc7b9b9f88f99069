"""Find where a budget of itemsets runs out, in about the time that mining at that count takes.

The items are mined in turns, the most frequent first, and the minimum counts rise after each turn.
An item at most doubles the itemsets of those before it, so a turn is seldom far past the budget.
Where it is, it is cut short, and tried again at the counts that it has shown.
"""

import numpy as np
import pyarrow as pa

from fpm_sql.arrays import as_arrow, as_numpy
from fpm_sql.coding import FOUND_SCHEMA
from fpm_sql.miners.budgets import HISTOGRAM, Budget
from fpm_sql.miners.coded import NEVER
from fpm_sql.miners.fp_growth.forest import Forest
from fpm_sql.miners.fp_growth.miner import Survey, Wanted, at_least
from fpm_sql.miners.fp_growth.notes import as_table
from fpm_sql.options.search import DEFAULT_MAX_RESULTS

_FIRST_TURN, _TURN_GROWTH = 32, 2
# The itemsets that one attempt may find, over all the groups that it tries.
_MOST_ATTEMPTED = 4_000_000


def survey(forest: Forest, wanted: Wanted, budget: Budget) -> Survey:
    groups, threads, by_code = forest.groups, forest.threads, forest.coded.groups_by_code
    # The groups stand in falling order, each with its most frequent item first.
    places = np.arange(len(groups)) - np.searchsorted(-groups, -groups)
    wanted = wanted._replace(max_results=max(wanted.max_results, DEFAULT_MAX_RESULTS))
    most = 2 * budget.itemsets + 1000
    found = pa.Table.from_batches([], FOUND_SCHEMA)
    histogram = pa.Table.from_batches([], HISTOGRAM)

    # From here on, every array is by group.
    floors = lowest = highest_used = forest.coded.min_counts
    is_cut = np.zeros(len(floors), bool)
    done, turn = np.zeros_like(floors), np.full_like(floors, _FIRST_TURN)
    items, counts_singles = np.bincount(groups, minlength=len(floors)), wanted.kind == "all"
    if counts_singles and budget.min_length == 1:
        # Single items cost nothing to find, and on sparse data they take much of a budget.
        singles = forest.attempt(wanted._replace(max_length=1), groups, floors, 1, len(groups))
        histogram = budget.histogram(as_table(singles.notes, threads), by_code)
        lowest = budget.lowest_counts(histogram, floors)
    while (is_open := done < items).any():
        is_tried = is_open & (np.cumsum(is_open) <= _MOST_ATTEMPTED // most // threads + 1)
        # One count lower also finds the ties at the end of the budget, if they are not many.
        used = np.maximum(lowest - ~is_cut, floors)
        is_due = is_tried[groups] & (places >= done[groups]) & (places < (done + turn)[groups])
        attempt = forest.attempt(wanted, groups * is_due, used, threads, most)
        new = as_table(attempt.notes, threads)
        counted = budget.histogram(new, by_code)
        counted = counted.filter(as_arrow(as_numpy(counted["length"]) > counts_singles))
        raised = budget.lowest_counts(pa.concat_tables([histogram, counted]), lowest)

        was_cut, is_cut = is_cut, np.where(is_tried, (attempt.found > most).any(axis=0), is_cut)
        if (is_tried & was_cut & is_cut & (raised == lowest)).any():
            most *= 4
        lowest, is_whole = raised, is_tried & ~is_cut
        kept_from = np.where(is_whole, lowest - 1, NEVER)
        is_kept = as_numpy(counted["count"]) >= kept_from[as_numpy(counted["grp"])]
        histogram = pa.concat_tables([histogram, counted.filter(as_arrow(is_kept))])
        found = pa.concat_tables([found, at_least(new, kept_from[by_code])])
        highest_used = np.where(is_whole, np.maximum(highest_used, used), highest_used)
        done, turn = done + turn * is_whole, np.where(is_whole, turn * _TURN_GROWTH, turn)
        items = np.bincount(groups[forest.lines >= lowest[groups] - 1], minlength=len(floors))

    histogram = pa.concat_tables([histogram, budget.proof_of(lowest)])
    return Survey(histogram, found, np.maximum(highest_used, lowest - 1))
