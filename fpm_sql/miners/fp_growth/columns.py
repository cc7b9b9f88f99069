"""Closed and maximal itemsets in a dense conditional pattern base: a column of bits for each item.

A basket that stands w times has a bit in one word for each binary digit of w. So all the baskets
of a word weigh the same power of two.
"""

from typing import NamedTuple

import numpy as np

from fpm_sql.miners.fp_growth.demands import CLOSED, FOUND, MAXIMAL, USED, Limits, Progress
from fpm_sql.miners.fp_growth.jit import Ints, Longs, bit_count, helper, kernel, leaf

# A frame is one itemset. Its items are the spent ones, and then its candidates, the rarest first.
_ITEMS, _NEXT, _LAST, _LENGTH = range(4)
_SHORT = 24


class Columns(NamedTuple):
    codes: Ints
    candidates: int
    bits: Longs  # by item and word
    digits: Longs  # the binary digit that each word's baskets stand for


class Covers(NamedTuple):
    """For each frame, the baskets that hold its itemset, as the words that are not zero."""

    widths: Longs
    words: Longs
    bits: Longs
    digits: Longs


@helper
def as_columns(codes: Ints, candidates: int, rows: Ints, items: Ints) -> Columns:
    """`rows` has the start and the end of each basket's items, and its weight."""
    places = np.zeros(33, np.int64)
    for row in range(len(rows)):
        digit = 0
        while rows[row, 2] >> digit:
            places[digit + 1] += (rows[row, 2] >> digit) & 1
            digit += 1
    for digit in range(32):
        places[digit + 1] = places[digit] + (places[digit + 1] + 63) // 64 * 64
    bits, digits = (
        np.zeros((len(codes), places[32] // 64), np.int64),
        np.empty(places[32] // 64, np.int64),
    )
    for row in range(len(rows)):
        digit = 0
        while rows[row, 2] >> digit:
            if (rows[row, 2] >> digit) & 1:
                word, bit = np.uint64(places[digit] >> 6), 1 << (places[digit] & 63)
                places[digit] += 1
                digits[word] = digit
                for at in range(np.uint32(rows[row, 0]), np.uint32(rows[row, 1])):
                    bits[np.uint32(items[at]), word] |= bit
            digit += 1
    return Columns(codes, candidates, bits, digits)


@helper
def mine_columns(
    columns: Columns, held: Ints, length: int, limits: Limits, notes: Ints, progress: Progress
) -> Ints:
    """Find all that extends the itemset `held[:length]`."""
    codes, bits, tally, stop = columns.codes, columns.bits, progress.tally, progress.stop
    size, width = bits.shape
    # Each frame has fewer candidates, and fewer baskets, than the one before.
    deepest = min(columns.candidates, 64 * width) + 2
    frames = np.empty((deepest, 4), np.int64)
    items, counts = np.empty((deepest, size), np.int32), np.empty(size, np.int64)
    shape = (deepest, width)
    covers = Covers(
        np.empty(deepest, np.int64),
        np.empty(shape, np.int64),
        np.empty(shape, np.int64),
        np.empty(shape, np.int64),
    )
    covers.widths[0] = width
    for word in range(width):
        covers.words[0, word], covers.bits[0, word] = word, -1
        covers.digits[0, word] = columns.digits[word]
    for at in range(size):
        items[0, at] = size - 1 - at
    depth, spent = -1, size - columns.candidates

    while tally[FOUND] <= limits.ceiling and not stop[0]:
        if spent < size:
            depth += 1
            frames[depth, _ITEMS] = frames[depth, _LAST] = size
            frames[depth, _NEXT], frames[depth, _LENGTH] = spent, length
            if limits.kind == MAXIMAL:
                last, count = _take_greedily(bits, covers, items, depth, spent, size, limits)
                frames[depth, _LAST] = last
                if count and limits.min_length <= length + size - last <= limits.max_length:
                    for at in range(last, size):
                        held[length + at - last] = codes[items[depth, at]]
                    notes = note(notes, tally, held, length + size - last, count)
        while depth >= 0 and frames[depth, _NEXT] == frames[depth, _LAST]:
            depth -= 1
        if depth < 0:
            break

        chosen, length = frames[depth, _NEXT], frames[depth, _LENGTH]
        frames[depth, _NEXT] += 1
        count = _narrow(bits, items[depth, chosen], covers, depth, depth + 1)
        is_closed, size, spent = True, 0, 0
        for at in range(frames[depth, _ITEMS]):
            item = items[depth, at]
            if at < chosen and limits.kind == CLOSED:
                # All that matters of a spent item is whether it is in every basket.
                is_closed = _lacks(bits, item, covers, depth + 1)
                if not is_closed:
                    break
                items[depth + 1, size] = item
                size = spent = size + 1
                continue
            together = count if at == chosen else _count(bits, item, covers, depth + 1)
            if together == count:
                is_closed = at >= chosen
                if not is_closed:
                    break
                held[length] = codes[item]
                length += 1
            elif together >= limits.min_count:
                place = size
                spent += at < chosen
                while place > spent and counts[place - 1] > together:
                    items[depth + 1, place], counts[place] = (
                        items[depth + 1, place - 1],
                        counts[place - 1],
                    )
                    place -= 1
                items[depth + 1, place], counts[place] = item, together
                size += 1
        is_of_kind = is_closed and (limits.kind == CLOSED or not size)
        if is_of_kind and limits.min_length <= length <= limits.max_length:
            notes = note(notes, tally, held, length, count)
        if not (is_closed and limits.min_length - (size - spent) <= length < limits.max_length):
            spent = size
    return notes


@leaf
def _take_greedily(
    bits: Longs, covers: Covers, items: Ints, depth: int, spent: int, size: int, limits: Limits
) -> tuple[int, int]:
    """Move candidates that are frequent all together to the end, until no other can join them.

    Every other maximal itemset has one of the rest, so only those need a branch. Gives where the
    taken ones start, and their count, or 0 if a spent item could join them.
    """
    last, cover, count = size, depth, 0
    for at in range(size - 1, spent - 1, -1):
        item = items[depth, at]
        if cover == depth or _count(bits, item, covers, cover) >= limits.min_count:
            count, cover = _narrow(bits, item, covers, cover, depth + 1), depth + 1
            last -= 1
            for place in range(at, last):
                items[depth, place] = items[depth, place + 1]
            items[depth, last] = item
    for at in range(spent):
        if _count(bits, items[depth, at], covers, cover) >= limits.min_count:
            return last, 0
    return last, count


@leaf
def _count(bits: Longs, item: int, covers: Covers, cover: int) -> int:
    own, row, count = np.uint32(item), np.uint32(cover), 0
    for at in range(np.uint64(covers.widths[row])):
        both = covers.bits[row, at] & bits[own, np.uint64(covers.words[row, at])]
        count += bit_count(both) << (covers.digits[row, at] & 63)
    return count


@leaf
def _lacks(bits: Longs, item: int, covers: Covers, cover: int) -> bool:
    own, row = np.uint32(item), np.uint32(cover)
    for at in range(np.uint64(covers.widths[row])):
        if covers.bits[row, at] & ~bits[own, np.uint64(covers.words[row, at])]:
            return True
    return False


@leaf
def _narrow(bits: Longs, item: int, covers: Covers, cover: int, narrower: int) -> int:
    """Keep the baskets of a cover that hold the item, and count them."""
    own, row, to, width, count = np.uint32(item), np.uint32(cover), np.uint32(narrower), 0, 0
    for at in range(np.uint64(covers.widths[row])):
        word, digit, place = covers.words[row, at], covers.digits[row, at], np.uint64(width)
        both = covers.bits[row, at] & bits[own, np.uint64(word)]
        covers.words[to, place], covers.bits[to, place], covers.digits[to, place] = (
            word,
            both,
            digit,
        )
        width += both != 0
        count += bit_count(both) << (digit & 63)
    covers.widths[to] = width
    return count


@helper
def note(notes: Ints, tally: Longs, held: Ints, length: int, count: int) -> Ints:
    """Append an itemset: its length, its count, and its codes in order."""
    start = tally[USED] + 2
    if start + length > len(notes):
        larger = np.empty(2 * (start + length), np.int32)
        for at in range(start - 2):
            larger[at] = notes[at]
        notes = larger
    notes[start - 2], notes[start - 1] = length, count
    for at in range(length):
        carried = held[at]
        for place in range(start, start + at if length <= _SHORT else start):
            notes[place], carried = min(notes[place], carried), max(notes[place], carried)
        notes[start + at] = carried
    if length > _SHORT:
        notes[start : start + length].sort()
    tally[USED], tally[FOUND] = start + length, tally[FOUND] + 1
    return notes


@kernel
def write_out(notes: Ints, counts: Longs, offsets: Longs, codes: Ints) -> None:
    at = end = offsets[0] = 0
    for row in range(len(counts)):
        length, counts[row] = notes[at], notes[at + 1]
        for place in range(length):
            codes[end + place] = notes[at + 2 + place]
        at, end = at + 2 + length, end + length
        offsets[row + 1] = end
