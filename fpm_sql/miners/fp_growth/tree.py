"""The FP-tree, in arrays.

Within a tree, items are numbered from 0, the most frequent first. A node does not point at its
parent. It points at a basket that passes through it, whose first items spell the same prefix
path, so that a path is read in one sweep of memory.
"""

from typing import NamedTuple

import numpy as np

from fpm_sql.miners.fp_growth.jit import Ints, kernel, prefetch

PATH, COUNT = 0, 1
_START, _END, _NODE = 0, 1, 2
# How many rows ahead a loop asks for memory that it will need.
LOOKAHEAD = 12


class FpTree(NamedTuple):
    codes: Ints  # the dictionary code of each item
    counts: Ints  # the baskets that hold each item
    header: Ints  # the header table: an item's nodes are header[item] to header[item + 1]
    nodes: Ints  # a row a node: where its prefix path starts in `paths`, and its count
    paths: Ints  # the baskets end to end, each with its items ascending


class Occurrences(NamedTuple):
    """Baskets turned on their side: for each item, the baskets that hold it."""

    starts: Ints  # an item's baskets are baskets[starts[item]:ends[item]]
    ends: Ints
    baskets: Ints
    sizes: Ints  # the lines of each basket


class Room(NamedTuple):
    """The large arrays that growing a tree takes."""

    walkers: Ints  # a row a basket: its stretch of `paths` so far, and the node that it has reached
    newest_child: Ints
    nodes: Ints
    paths: Ints


def room_for(baskets: int, lines: int) -> Room:
    """Python calls this for the first tree: NumPy asks for huge pages, and Numba does not."""
    return Room(
        np.empty((baskets, 3), np.int32),
        np.empty(lines + 1, np.int32),
        np.empty((lines + 1, 2), np.int32),
        np.empty(lines, np.int32),
    )


@kernel
def add_lines(occurrences: Occurrences, numbers: Ints, ranks: Ints) -> bool:
    """File a batch of coded lines under their items. False if they are not what was counted."""
    starts, ends, baskets, sizes = occurrences
    for line in range(len(numbers)):
        basket, item = numbers[line], len(ends) - ranks[line]
        if not (0 <= item < len(ends) and ends[item] < starts[item + 1]):
            return False
        if not 0 <= basket < len(sizes):
            return False
        baskets[ends[item]] = basket
        ends[item] += 1
        sizes[basket] += 1
    return True


@kernel
def grow_tree(
    occurrences: Occurrences, weights: Ints, codes: Ints, room: Room, stop: Ints
) -> FpTree:
    """Walk all the baskets down from the root together, one item at a time.

    That sorts each basket, drops its repeated lines, and leaves each item's nodes side by side.
    """
    starts, ends, baskets, sizes = occurrences
    walkers, newest_child, nodes, paths = room
    lines = 0
    for basket in range(len(sizes)):
        walkers[basket, _START] = walkers[basket, _END] = lines
        walkers[basket, _NODE] = 0
        lines += sizes[basket]

    counts = np.empty(len(codes), np.int32)
    header = np.empty(len(codes) + 1, np.int32)
    newest_child[0] = 0
    node_count = 1
    for item in range(len(codes)):
        header[item] = first_node = node_count
        count = 0
        for line in range(starts[item], starts[item] if stop[0] else ends[item]):
            if line + 2 * LOOKAHEAD < ends[item]:
                prefetch(walkers, baskets[line + 2 * LOOKAHEAD])
                prefetch(newest_child, walkers[baskets[line + LOOKAHEAD], _NODE])
                prefetch(paths, walkers[baskets[line + LOOKAHEAD], _END])
            basket = np.uint32(baskets[line])
            parent, end = np.uint32(walkers[basket, _NODE]), np.uint32(walkers[basket, _END])
            if parent >= first_node:
                continue
            node = newest_child[parent]
            if node < first_node:
                node = newest_child[parent] = node_count
                node_count += 1
                newest_child[node] = nodes[node, COUNT] = 0
                nodes[node, PATH] = walkers[basket, _START]
            weight = weights[basket]
            nodes[np.uint32(node), COUNT] += weight
            count += weight
            paths[end] = item
            walkers[basket, _END], walkers[basket, _NODE] = end + 1, node
        counts[item] = count
    header[len(codes)] = node_count
    return FpTree(codes, counts, header, nodes, paths)
