"""The FP-tree, in arrays.

Within a tree, items are numbered from 0, the most frequent first. A node does not point at its
parent. It points at a basket that passes through it, whose first items spell the same prefix
path, so that a path is read in one sweep of memory.
"""

from typing import NamedTuple

import numpy as np

from fpm_sql.miners.fp_growth.jit import Ints, kernel

PATH, COUNT = 0, 1
START, END, NODE = 0, 1, 2


class FpTree(NamedTuple):
    codes: Ints  # the dictionary code of each item
    counts: Ints  # the baskets that hold each item
    header: Ints  # the header table: an item's nodes are header[item] to header[item + 1]
    nodes: Ints  # a row a node: where its prefix path starts in `paths`, and its count
    paths: Ints  # the baskets end to end, each with its items ascending


class Occurrences(NamedTuple):
    """Baskets turned on their side: for each item, the baskets that hold it."""

    starts: Ints  # an item's baskets are baskets[starts[item]:starts[item + 1]]
    baskets: Ints
    sizes: Ints  # the lines of each basket


@kernel
def grow_tree(
    occurrences: Occurrences, weights: Ints, codes: Ints, paths: Ints, walkers: Ints
) -> FpTree:
    """Walk all the baskets down from the root together, one item at a time.

    That sorts each basket, drops its repeated lines, and leaves each item's nodes side by side.
    `walkers` has a row for each basket: its stretch of `paths` so far, and the node that it is at.
    """
    starts, baskets, sizes = occurrences
    lines = 0
    for number in range(len(sizes)):
        walkers[number, START] = walkers[number, END] = lines
        walkers[number, NODE] = 0
        lines += sizes[number]

    counts = np.empty(len(codes), np.int32)
    header = np.empty(len(codes) + 1, np.int32)
    nodes = np.empty((lines + 1, 2), np.int32)
    newest_child = np.empty(lines + 1, np.int32)
    newest_child[0] = 0
    node_count = 1
    for item in range(len(codes)):
        header[item] = first_node = node_count
        count = 0
        for line in range(starts[item], starts[item + 1]):
            basket = np.uint32(baskets[line])
            parent, end = np.uint32(walkers[basket, NODE]), np.uint32(walkers[basket, END])
            if parent >= first_node:
                continue
            node = newest_child[parent]
            if node < first_node:
                node = newest_child[parent] = node_count
                node_count += 1
                newest_child[node] = nodes[node, COUNT] = 0
                nodes[node, PATH] = walkers[basket, START]
            weight = weights[basket]
            nodes[np.uint32(node), COUNT] += weight
            count += weight
            paths[end] = item
            walkers[basket, END], walkers[basket, NODE] = end + 1, node
        counts[item] = count
    header[len(codes)] = node_count
    return FpTree(codes, counts, header, nodes, paths)
