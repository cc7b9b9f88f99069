"""Cut ties that are too many to list, as when long baskets share the last count of --top."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa

from fpm_sql.coding import FOUND_SCHEMA
from fpm_sql.miners.choosing import Mined
from fpm_sql.miners.fp_growth.parallel import PackedItemsets

Itemset = tuple[int, ...]


def with_first_ties(above: Mined, maximal: Mined, top: int, lengths: range) -> pa.Table:
    """The itemsets above each group's minimum count, and the first `top` of those just at it.

    These are the subsets of the maximal itemsets that are not above it.
    """
    higher = _table(above)
    known = set(map(tuple, higher["codes"].to_pylist()))
    by_group = defaultdict(list)
    for codes in _table(maximal)["codes"].to_pylist():
        by_group[maximal.coded.groups_by_code[codes[0]]].append(tuple(codes))
    min_counts, rows = maximal.coded.min_counts, []
    for group, longest in by_group.items():
        ties = (itemset for itemset in _subsets(longest, lengths) if itemset not in known)
        rows += [{"codes": codes, "count": min_counts[group]} for codes in islice(ties, top)]
    return pa.concat_tables([higher, pa.Table.from_pylist(rows, FOUND_SCHEMA)])


def _subsets(longest: list[Itemset], lengths: range) -> Iterator[Itemset]:
    """Each subset of any of these itemsets once, in the order of their items."""
    stack = [_extensions((), longest, lengths.start)]
    while stack:
        itemset, holders = next(stack[-1], ((), []))
        if not itemset:
            stack.pop()
            continue
        if len(itemset) in lengths:
            yield itemset
        if len(itemset) < lengths[-1]:
            stack.append(_extensions(itemset, holders, lengths.start))


def _extensions(
    itemset: Itemset, holders: list[Itemset], min_length: int
) -> Iterator[tuple[Itemset, list[Itemset]]]:
    by_code = defaultdict(list)
    for holder in holders:
        # An item too near the end has too few after it to reach the least length.
        end = len(holder) - max(0, min_length - len(itemset) - 1)
        for code in holder[bisect_right(holder, itemset[-1] if itemset else 0) : max(end, 0)]:
            by_code[code].append(holder)
    return (((*itemset, code), by_code[code]) for code in sorted(by_code))


def _table(mined: Mined) -> pa.Table:
    return mined.found.collect() if isinstance(mined.found, PackedItemsets) else mined.found
