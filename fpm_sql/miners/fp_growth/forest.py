"""Drive the kernels: fill the tree from batches, and search it on all cores, as often as asked."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from fpm_sql.arrays import as_arrow, as_numpy
from fpm_sql.errors import EngineError
from fpm_sql.miners.budgets import Budget
from fpm_sql.miners.coded import NEVER, Coded
from fpm_sql.miners.fp_growth import closures, growth
from fpm_sql.miners.fp_growth.demands import FOUND, Demand, Progress
from fpm_sql.miners.fp_growth.jit import Ints
from fpm_sql.miners.fp_growth.miner import Overflow, Wanted
from fpm_sql.miners.fp_growth.notes import Notes, as_table
from fpm_sql.miners.fp_growth.planting import Planting
from fpm_sql.miners.fp_growth.tree import FpTree
from fpm_sql.options.search import DEFAULT_MAX_RESULTS, KINDS

T = TypeVar("T")
_TASKS_PER_THREAD = 16
_POLL_SECONDS = 0.02
# Each task's tally has a cache line to itself.
_TALLY_WIDTH = 16
# The itemsets that one attempt at a budget may find, over all the groups that it tries.
_MOST_ATTEMPTED = 4_000_000


class _Attempt(NamedTuple):
    notes: list[Notes]
    # By task and group.
    found: Any


class Forest:
    """The FP-tree of every group. `checkpoint` is called often, and may raise to end the run.

    With several `shares`, it mines only the itemsets whose rarest item is in its own.
    """

    def __init__(
        self,
        coded: Coded,
        baskets: int,
        lines: int,
        threads: int,
        checkpoint: Callable[[], None],
        share: int = 0,
        shares: int = 1,
    ) -> None:
        items = coded.items
        places = len(items) - as_numpy(items["rank"])
        codes, self._groups = np.empty(len(items), np.int32), np.empty(len(items), np.int32)
        codes[places] = as_numpy(items["code"])
        is_start = as_numpy(items["is_anchor"]) if "is_anchor" in items.column_names else 1
        self._groups[places] = coded.groups_by_code[1:] * is_start
        self._coded, self._share, self._shares = coded, share, shares
        self._planting = Planting(codes, baskets, lines)
        self._threads = threads
        self._checkpoint = checkpoint
        self._stop = np.zeros(1, np.int32)
        self._tasks, self._finished = 1, list[int]()

    def add(self, numbers: Ints, ranks: Ints) -> None:
        if not self._planting.add(numbers, ranks):
            raise EngineError("The source changed while it was being read.")

    def progress(self) -> float | None:
        return len(self._finished) / self._tasks if self._finished else None

    def mine(self, wanted: Wanted, min_counts: Any) -> list[Notes]:
        tasks = self._threads * _TASKS_PER_THREAD
        return self._attempt(wanted, min_counts, tasks, wanted.max_results).notes

    def histogram(self, wanted: Wanted, budget: Budget) -> pa.Table:
        """Enough to tell where the budget runs out.

        An attempt starts from the most frequent items, and leaves a group well past its budget.
        What it found raises that group's minimum count for the next.
        """
        min_counts, evidence = self._coded.min_counts, []
        most, is_open = 2 * budget.itemsets + 1000, min_counts < NEVER
        wanted = wanted._replace(max_results=max(wanted.max_results, DEFAULT_MAX_RESULTS))
        while is_open.any():
            at_once = max(1, _MOST_ATTEMPTED // (most * self._threads))
            is_tried = is_open & (np.cumsum(is_open) <= at_once)
            tried_counts = np.where(is_tried, min_counts, NEVER)
            notes, found = self._attempt(wanted, tried_counts, self._threads, most)
            is_cut = (found > most).any(axis=0)
            histogram = budget.histogram(as_table(notes, self._threads), self._coded.groups_by_code)
            raised = budget.lowest_counts(histogram, min_counts)
            if (is_cut & (raised == min_counts)).any():
                most *= 4
            evidence.append(
                histogram.take(as_arrow(np.flatnonzero(~is_cut[as_numpy(histogram["grp"])])))
            )
            min_counts, is_open = raised, is_open & (is_cut | ~is_tried)
        return pa.concat_tables([*evidence, budget.proof_of(min_counts)])

    @cached_property
    def _grown(self) -> tuple[FpTree, Ints]:
        return self._planting.grow(self._in_parallel)

    @cached_property
    def _first_base(self) -> closures.Base:
        tree, walkers = self._grown
        return closures.first_base(tree.codes, tree.paths, walkers)

    def _attempt(self, wanted: Wanted, min_counts: Any, tasks: int, most: int) -> _Attempt:
        """Each task leaves a group once it has found more than `most` itemsets there."""
        if wanted.kind in ("closed", "maximal"):
            grow = partial(closures.mine, self._first_base)
        else:
            grow = partial(growth.mine, self._grown[0])
        kind = KINDS.index(wanted.kind)
        demand = Demand(self._groups, min_counts, wanted.max_length, most, kind)
        tasks = min(tasks, len(self._groups))
        tallies = np.zeros((tasks, _TALLY_WIDTH), np.int64)
        found = np.zeros((tasks, len(min_counts)), np.int64)
        self._tasks, self._finished, self._stop[0] = tasks, [], 0

        def mine_share(task: int) -> Notes:
            # The rarest items of a dense tree are the most work, so they go first.
            first, stride = self._share + self._shares * (tasks - 1 - task), self._shares * tasks
            records = grow(first, stride, demand, Progress(tallies[task], found[task], self._stop))
            self._finished.append(task)
            return Notes(records, int(tallies[task, FOUND]), int(found[task].argmax()))

        def is_past_the_limit() -> bool:
            return bool(tallies[:, FOUND].sum() > wanted.max_results)

        notes = self._in_parallel(mine_share, tasks, is_past_the_limit)
        if is_past_the_limit():
            raise Overflow(int(found.sum(axis=0).argmax()))
        return _Attempt(notes, found)

    def _in_parallel(
        self, job: Callable[[int], T], tasks: int, should_stop: Callable[[], bool] = lambda: False
    ) -> list[T]:
        with ThreadPoolExecutor(self._threads) as pool:
            outcomes = [pool.submit(job, task) for task in range(tasks)]
            try:
                while wait(outcomes, _POLL_SECONDS).not_done:
                    self._checkpoint()
                    self._stop[0] = should_stop()
            except BaseException:
                self._stop[0] = 1
                pool.shutdown(cancel_futures=True)
                raise
        return [outcome.result() for outcome in outcomes]


def warm_up(kind: str) -> None:
    """Compile the kernels, or load them from the cache, by mining one line."""
    one = np.ones(1, np.int32)
    ones = pa.table(dict.fromkeys(("code", "rank", "threshold"), as_arrow(one)))
    forest = Forest(Coded(ones, ones), 1, 1, 1, lambda: None)
    forest.add(one - 1, one)
    as_table(forest.mine(Wanted(kind, 1, 1), Coded(ones, ones).min_counts), 1)
