"""Pattern growth (Han, Pei and Yin, 2000): mine each item's conditional pattern base in turn."""

import sys

import numpy as np

from fpm_sql.miners.fp_growth.demands import FOUND, GENERATORS, USED, Demand, Progress, limits_from
from fpm_sql.miners.fp_growth.families import (
    Family,
    double,
    extend,
    with_room,
)
from fpm_sql.miners.fp_growth.jit import Ints, Longs, helper, kernel, leaf, prefetch, wide
from fpm_sql.miners.fp_growth.masks import MASK_BITS, Stack, mine_masks, new_stack
from fpm_sql.miners.fp_growth.tree import COUNT, PATH, FpTree, Occurrences, grow_tree

# An item's weight and lines stand side by side, so that one addition to both as a long counts it.
WEIGHT, LINES = (0, 1) if sys.byteorder == "little" else (1, 0)
ONE_LINE = 1 << 32
# How many nodes ahead a loop asks for the memory of a path.
_LOOKAHEAD = 12


@kernel
def mine(root: FpTree, first: int, stride: int, demand: Demand, progress: Progress) -> Ints:
    """Note every frequent itemset whose rarest item is `first`, `first + stride`, and so on."""
    records = np.empty((1, 4), np.int32)
    stack = new_stack(wide(1))
    seen = np.zeros((len(root.codes), 2), np.int32)
    both = seen.reshape(-1).view(np.int64)
    met = np.empty(len(root.codes) + 1, np.int32)
    renumbered = np.zeros(len(root.codes), np.int32)  # 0 for an item that is left out
    bits = np.zeros(len(root.codes), np.int64)

    tally, stop = progress.tally, progress.stop
    limits, noted = limits_from(0, demand, progress), 0
    trees, families, next_items = [root], [Family(0, 1, 0)], [first]
    while True:
        tree, item = trees[-1], next_items[-1]
        if len(trees) == 1:
            if item > first:
                progress.found[demand.groups[item - stride]] += tally[FOUND] - noted
            if item >= len(root.codes) or stop[0]:
                break
            limits, noted = limits_from(item, demand, progress), tally[FOUND]
        elif item == len(tree.codes) or tally[FOUND] > limits.ceiling or stop[0]:
            trees.pop()
            families.pop()
            next_items.pop()
            continue
        next_items[-1] += stride if len(trees) == 1 else 1
        count = wide(tree.counts[item])
        if count < limits.min_count or tally[FOUND] > limits.ceiling:
            continue
        records = with_room(records, tally, wide(MASK_BITS))
        family = extend(records, tally, families[-1], tree.codes[item], count)
        if family.longest >= limits.max_length:
            continue

        met_count = _count_pattern_base(tree, item, both, met)
        can_double = family.longest + met_count <= limits.max_length or limits.kind == GENERATORS
        frequent = 0
        for at in range(met_count):
            other = met[at]
            if seen[other, WEIGHT] == count and can_double:
                family = double(records, tally, family, tree.codes[other], count, limits)
            elif seen[other, WEIGHT] >= limits.min_count:
                met[at], met[frequent] = met[frequent], other
                frequent += 1
        if family.longest + frequent < limits.min_length:
            frequent = 0
        kept = most_frequent_first(met[:frequent], seen)
        codes = np.empty(frequent, np.int32)
        for at in range(frequent):
            codes[at] = tree.codes[kept[at]]

        if frequent == 1 or family.longest + 1 == limits.max_length:
            records = with_room(records, tally, frequent)
            for at in range(frequent):
                extend(records, tally, family, codes[at], wide(seen[kept[at], WEIGHT]))
        elif frequent > MASK_BITS:
            occurrences, weights = _as_occurrences(tree, item, kept, seen, renumbered)
            paths = np.empty(len(occurrences.baskets), np.int32)
            walkers = np.empty((len(weights), 3), np.int32)
            trees.append(grow_tree(occurrences, weights, codes, paths, walkers))
            families.append(family)
            next_items.append(0)
        elif frequent:
            # Each base on the way down is no larger than this one, and has fewer items.
            deepest = (tree.header[item + 1] - tree.header[item] + 1) * (frequent + 1)
            if deepest > len(stack.masks):
                stack = new_stack(2 * deepest)
            rows = _as_masks(tree, item, kept, seen, bits, stack)
            records = mine_masks(stack, rows, codes, family, limits, records, tally, stop)
        for at in range(met_count):
            both[met[at]] = 0
    return records[: tally[USED]]


@leaf
def _path_start(tree: FpTree, node: int) -> np.uint32:
    """Where a node's prefix path starts. Indexing is quicker with an unsigned number."""
    prefetch(tree.paths, tree.nodes[min(node + _LOOKAHEAD, len(tree.nodes) - 1), PATH])
    return np.uint32(tree.nodes[node, PATH])


@leaf
def _count_pattern_base(tree: FpTree, item: int, both: Longs, met: Ints) -> int:
    """Count the items on the prefix paths of an item's nodes, and list those that are met."""
    nodes, paths = tree.nodes, tree.paths
    met_count = 0
    for node in range(tree.header[item], tree.header[item + 1]):
        at, weight = _path_start(tree, node), nodes[node, COUNT] + ONE_LINE
        while paths[at] != item:
            other = np.uint32(paths[at])
            met[np.uint32(met_count)] = other
            met_count += both[other] == 0
            both[other] += weight
            at = np.uint32(at + 1)
    return met_count


@helper
def most_frequent_first(items: Ints, seen: Ints) -> Longs:
    keys = np.empty(len(items), np.int64)
    for at in range(len(items)):
        keys[at] = -np.int64(seen[items[at], WEIGHT]) << 32 | items[at]
    keys.sort()
    for at in range(len(items)):
        keys[at] &= 0xFFFFFFFF
    return keys


@leaf
def _as_masks(tree: FpTree, item: int, kept: Longs, seen: Ints, bits: Longs, stack: Stack) -> int:
    """Put an item's conditional pattern base at the bottom of the stack, and give its rows."""
    nodes, paths = tree.nodes, tree.paths
    for at in range(len(kept)):
        bits[kept[at]] = 1 << at
        stack.items[1, at], stack.counts[1, at] = at, seen[kept[at], WEIGHT]
    rows = 0
    for node in range(tree.header[item], tree.header[item + 1]):
        step, mask = _path_start(tree, node), 0
        while paths[step] != item:
            mask |= bits[np.uint32(paths[step])]
            step = np.uint32(step + 1)
        stack.masks[rows], stack.weights[rows] = mask, nodes[node, COUNT]
        # A path with one item has been counted already, and is in no longer itemset.
        rows += np.uint64(mask) & (np.uint64(mask) - np.uint64(1)) != 0
    for at in range(len(kept)):
        bits[kept[at]] = 0
    return rows


@helper
def _as_occurrences(
    tree: FpTree, item: int, kept: Longs, seen: Ints, renumbered: Ints
) -> tuple[Occurrences, Ints]:
    """An item's conditional pattern base, from which its conditional FP-tree is grown."""
    starts, ends = np.empty(len(kept) + 1, np.int32), np.empty(len(kept), np.int32)
    starts[0] = 0
    for at in range(len(kept)):
        renumbered[kept[at]] = at + 1
        ends[at] = starts[at]
        starts[at + 1] = starts[at] + seen[kept[at], LINES]
    baskets = np.empty(starts[len(kept)], np.int32)
    first_node, paths = tree.header[item], tree.header[item + 1] - tree.header[item]
    sizes, weights = np.empty(paths, np.int32), np.empty(paths, np.int32)
    for path in range(paths):
        step, size = _path_start(tree, first_node + path), 0
        while tree.paths[step] != item:
            place = renumbered[np.uint32(tree.paths[step])]
            if place:
                baskets[ends[place - 1]] = path
                ends[place - 1] += 1
                size += 1
            step = np.uint32(step + 1)
        sizes[path], weights[path] = size, tree.nodes[first_node + path, COUNT]
    for at in range(len(kept)):
        renumbered[kept[at]] = 0
    return Occurrences(starts, baskets, sizes), weights
