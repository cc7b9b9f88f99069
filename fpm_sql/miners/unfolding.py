"""Read the most frequent itemsets off the closed ones, where all of them are too many to list.

That is so when long baskets tie at the last count, or when only long itemsets are wanted.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa

from fpm_sql.coding import FOUND_SCHEMA
from fpm_sql.miners.choosing import Mined
from fpm_sql.miners.fp_growth.parallel import PackedItemsets

Itemset = tuple[int, ...]


def most_frequent(closed: Mined, top: int, lengths: range) -> pa.Table:
    """Each group's first `top`. An itemset has the count of its most frequent closed superset.

    The lengths and the order count the required items too, which a miner leaves out.
    """
    table = closed.found.collect() if isinstance(closed.found, PackedItemsets) else closed.found
    assert isinstance(table, pa.Table)
    groups, texts = closed.coded.groups_by_code.tolist(), closed.coded.items["text"].to_pylist()
    required = defaultdict(list)
    for code, text in enumerate(texts, start=1):
        if text in closed.coding.search.constraints.required.texts:
            required[groups[code]].append(code)
    by_count = defaultdict(list)
    for codes, count in zip(table["codes"].to_pylist(), table["count"].to_pylist(), strict=True):
        group = groups[codes[0]]
        by_count[group, count].append(tuple(sorted(codes + required[group])))

    found: dict[int, dict[Itemset, int]] = defaultdict(dict)
    for (group, count), holders in sorted(by_count.items(), reverse=True):
        known, own = found[group], required[group]
        subsets = _subsets(holders, own, lengths)
        new = (itemset for itemset in subsets if itemset not in known and len(itemset) > len(own))
        known |= dict.fromkeys(list(islice(new, top - len(known))), count)
    rows = [
        {"codes": [code for code in itemset if code not in required[group]], "count": count}
        for group, known in found.items()
        for itemset, count in known.items()
    ]
    return pa.Table.from_pylist(rows, FOUND_SCHEMA)


def _subsets(holders: list[Itemset], required: list[int], lengths: range) -> Iterator[Itemset]:
    """Each subset of a holder that has the required items, once, in the order of their items."""
    stack = [_extensions((), holders, required, lengths)]
    while stack:
        itemset, own_holders = next(stack[-1], ((), []))
        if not itemset:
            stack.pop()
            continue
        missing = required[bisect_right(required, itemset[-1]) :]
        if len(itemset) in lengths and not missing:
            yield itemset
        if len(itemset) + max(len(missing), 1) <= lengths[-1]:
            stack.append(_extensions(itemset, own_holders, missing, lengths))


def _extensions(
    itemset: Itemset, holders: list[Itemset], missing: list[int], lengths: range
) -> Iterator[tuple[Itemset, list[Itemset]]]:
    by_code = defaultdict(list)
    for holder in holders:
        # An item too near the end has too few after it to reach the least length.
        end = max(0, len(holder) - max(0, lengths.start - len(itemset) - 1))
        end = min(end, bisect_right(holder, missing[0])) if missing else end
        for code in holder[bisect_right(holder, itemset[-1] if itemset else 0) : end]:
            by_code[code].append(holder)
    return (((*itemset, code), by_code[code]) for code in sorted(by_code))
