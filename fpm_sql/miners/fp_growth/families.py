"""How found itemsets are noted down, and later written out.

An item that is in every basket of an itemset (a perfect extension) can be added to it, and to all
that grows from it, without changing a count. So the search handles an itemset and its variants
with such items as one family: a run of consecutive rows of the result. One record says "repeat
these rows with this item added", however many they are. Row 0 is the empty set.
"""

from typing import NamedTuple

import numpy as np

from fpm_sql.miners.fp_growth.demands import FOUND, GENERATORS, USED, Limits
from fpm_sql.miners.fp_growth.jit import Ints, Longs, helper, kernel, leaf

_FIRST_ROW, _ROWS, _CODE, _COUNT = range(4)


class Family(NamedTuple):
    first_row: int
    rows: int
    longest: int


@helper
def with_room(records: Ints, tally: Longs, more: int) -> Ints:
    used = tally[USED]
    if used + more <= len(records):
        return records
    larger = np.empty((2 * (used + more), 4), np.int32)
    for record in range(used):
        for column in range(4):
            larger[record, column] = records[record, column]
    return larger


@leaf
def extend(records: Ints, tally: Longs, family: Family, code: int, count: int) -> Family:
    """Note the family with one more item, which starts a new family."""
    record, first_new_row = tally[USED], tally[FOUND] + 1
    records[record, _FIRST_ROW] = family.first_row
    records[record, _ROWS] = family.rows
    records[record, _CODE] = code
    records[record, _COUNT] = count
    tally[USED] += 1
    tally[FOUND] += family.rows
    return Family(first_new_row, family.rows, family.longest + 1)


@leaf
def double(
    records: Ints, tally: Longs, family: Family, code: int, count: int, limits: Limits
) -> Family:
    """Add a perfect extension to the newest family. No generator has one."""
    if tally[FOUND] > limits.ceiling or limits.kind == GENERATORS:
        return family
    extend(records, tally, family, code, count)
    return Family(family.first_row, 2 * family.rows, family.longest + 1)


@kernel
def lay_out(records: Ints, lengths: Ints, counts: Longs, offsets: Longs) -> None:
    """Work out the length and count of each row, and where its codes start."""
    lengths[0] = offsets[0] = offsets[1] = 0
    row, end = 1, 0
    for record in range(len(records)):
        first_row = records[record, _FIRST_ROW]
        for shorter in range(first_row, first_row + records[record, _ROWS]):
            lengths[row] = length = lengths[shorter] + 1
            counts[row] = records[record, _COUNT]
            end += length
            row += 1
            offsets[row] = end


@kernel
def write_out(records: Ints, offsets: Longs, codes: Ints) -> None:
    """Write each itemset: a shorter one, with the new code put in its place in the order."""
    end = np.uint64(0)
    for record in range(len(records)):
        first_row, code = records[record, _FIRST_ROW], records[record, _CODE]
        for shorter in range(first_row, first_row + records[record, _ROWS]):
            carried = code
            for at in range(np.uint64(offsets[shorter]), np.uint64(offsets[shorter + 1])):
                held = codes[at]
                codes[end] = min(held, carried)
                carried = max(held, carried)
                end += np.uint64(1)
            codes[end] = carried
            end += np.uint64(1)
