"""What a search is asked for, and how far it has come, in the form that the kernels take."""

from typing import NamedTuple

from fpm_sql.miners.fp_growth.jit import Ints, Longs, helper

ALL, CLOSED, MAXIMAL, GENERATORS = range(4)
# A task's tally: the room that its notes take, and the itemsets in them.
USED, FOUND = 0, 1


class Demand(NamedTuple):
    groups: Ints  # the group of each item of the first tree; 0 if no itemset starts from it
    min_counts: Longs  # by group
    min_length: int
    max_length: int
    most_found: int  # in one group, by one task
    kind: int


class Progress(NamedTuple):
    tally: Longs
    found: Longs  # by group
    stop: Ints


class Limits(NamedTuple):
    """For the itemsets that grow from one item of the first tree."""

    min_count: int
    min_length: int
    max_length: int
    ceiling: int  # for the tally
    kind: int


@helper
def limits_from(item: int, demand: Demand, progress: Progress) -> Limits:
    group = demand.groups[item]
    ceiling = progress.tally[FOUND] + demand.most_found - progress.found[group]
    return Limits(
        demand.min_counts[group], demand.min_length, demand.max_length, ceiling, demand.kind
    )
