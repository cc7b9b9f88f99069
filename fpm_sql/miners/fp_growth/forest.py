"""Drive the kernels: fill the tree from batches, and search it on all cores, as often as asked."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from fpm_sql.arrays import as_arrow, as_numpy, read_only
from fpm_sql.coding import FOUND_SCHEMA
from fpm_sql.errors import EngineError
from fpm_sql.miners.budgets import HISTOGRAM, Budget
from fpm_sql.miners.coded import NEVER, Coded
from fpm_sql.miners.fp_growth import closures, growth, splitting
from fpm_sql.miners.fp_growth.demands import FOUND, Demand, Progress
from fpm_sql.miners.fp_growth.jit import Ints
from fpm_sql.miners.fp_growth.miner import Overflow, Survey, Wanted, at_least
from fpm_sql.miners.fp_growth.notes import Notes, as_table
from fpm_sql.miners.fp_growth.planting import Planting, tally
from fpm_sql.miners.fp_growth.tree import FpTree
from fpm_sql.options.search import DEFAULT_MAX_RESULTS, KINDS

T = TypeVar("T")
_TASKS_PER_THREAD = 12
_FIRST_TURN, _TURN_GROWTH = 32, 2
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
        self._ranks = np.arange(len(items) + 1, dtype=np.int32)
        self._threads = threads
        self._checkpoint = checkpoint
        self._stop = np.zeros(1, np.int32)
        self._tasks, self._finished = 1, list[int]()

    def add(self, numbers: Ints, items: Ints, ranks: Ints | None = None) -> None:
        """Take a batch of lines. Without a table of their `ranks`, the items are ranks already."""
        if not self._planting.add(numbers, items, self._ranks if ranks is None else ranks):
            raise EngineError("The source changed while it was being read.")

    def add_all(self, batches: list[tuple[Ints, Ints]], ranks: Ints) -> None:
        """Each batch is given up as it is taken."""
        self._in_parallel(lambda _: self.add(*batches.pop(), ranks), len(batches))

    def progress(self) -> float | None:
        return len(self._finished) / self._tasks if self._finished else None

    def mine(self, wanted: Wanted, min_counts: Any) -> list[Notes]:
        tasks = self._threads * _TASKS_PER_THREAD
        return self._attempt(wanted, self._groups, min_counts, tasks, wanted.max_results).notes

    def survey(self, wanted: Wanted, budget: Budget) -> Survey:
        """Mine the items in turns, the most frequent first, and raise the counts after each turn.

        An item at most doubles the itemsets of those before it, so a turn is seldom far past the
        budget. Where it is, it is cut short, and tried again at the counts that it has shown.
        """
        floors, groups_by_code = self._coded.min_counts, self._coded.groups_by_code
        lowest, used, most = floors, floors, 2 * budget.itemsets + 1000
        done, turn = np.zeros_like(floors), np.full_like(floors, _FIRST_TURN)
        is_cut = np.zeros(len(floors), bool)
        # The groups stand in falling order, each with its most frequent item first.
        places = np.arange(len(self._groups)) - np.searchsorted(-self._groups, -self._groups)
        sizes = np.bincount(self._groups, minlength=len(floors))
        found, histogram = [], pa.Table.from_batches([], HISTOGRAM)
        wanted = wanted._replace(max_results=max(wanted.max_results, DEFAULT_MAX_RESULTS))
        while (is_open := done < sizes).any():
            is_tried = is_open & (
                np.cumsum(is_open) <= _MOST_ATTEMPTED // most // self._threads + 1
            )
            # One count lower also finds the ties at the end of the budget, if they are not many.
            tried = np.maximum(lowest - ~is_cut, floors)
            is_due = (places >= done[self._groups]) & (places < (done + turn)[self._groups])
            starts = self._groups * (is_due & is_tried[self._groups])
            notes, sizes_found = self._attempt(wanted, starts, tried, self._threads, most)
            was_cut, is_cut = is_cut, np.where(is_tried, (sizes_found > most).any(axis=0), is_cut)
            table = as_table(notes, self._threads)
            own = budget.histogram(table, groups_by_code)
            raised = budget.lowest_counts(pa.concat_tables([histogram, own]), lowest)
            if (is_tried & was_cut & is_cut & (raised == lowest)).any():
                most *= 4
            lowest, is_done = raised, is_tried & ~is_cut
            keeping = np.where(is_done, lowest - 1, NEVER)
            found.append(at_least(table, keeping[groups_by_code]))
            is_kept = as_numpy(own["count"]) >= keeping[as_numpy(own["grp"])]
            histogram = pa.concat_tables([histogram, own.take(as_arrow(np.flatnonzero(is_kept)))])
            used = np.where(is_done, np.maximum(used, tried), used)
            done, turn = done + turn * is_done, np.where(is_done, turn * _TURN_GROWTH, turn)
        histogram = pa.concat_tables([histogram, budget.proof_of(lowest)])
        return Survey(
            histogram,
            pa.concat_tables([pa.Table.from_batches([], FOUND_SCHEMA), *found]),
            np.maximum(used, lowest - 1),
        )

    @cached_property
    def _grown(self) -> tuple[FpTree, Ints]:
        return self._planting.grow(self._in_parallel)

    @cached_property
    def _first_base(self) -> closures.Base:
        tree, walkers = self._grown
        return closures.first_base(tree.codes, tree.paths, walkers)

    def _attempt(
        self, wanted: Wanted, starts: Ints, min_counts: Any, tasks: int, most: int
    ) -> _Attempt:
        """Each task leaves a group once it has found more than `most` itemsets there."""
        if wanted.kind in ("closed", "maximal"):
            grow = partial(closures.mine, self._first_base)
        else:
            grow = partial(growth.mine, self._grown[0])
        kind = KINDS.index(wanted.kind)
        demand = Demand(starts, min_counts, wanted.min_length, wanted.max_length, most, kind)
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
        self, job: Callable[[int], T], tasks: int, should_stop: Callable[[], bool] | None = None
    ) -> list[T]:
        if tasks == 1 and should_stop is None:
            return [job(0)]
        results: list[Any] = [None] * tasks
        waiting = iter(range(tasks))

        def work() -> None:
            for task in waiting:
                results[task] = job(task)

        threads = min(self._threads, tasks)
        with ThreadPoolExecutor(max(threads, 1)) as pool:
            outcomes = [pool.submit(work) for _ in range(threads)]
            try:
                while wait(outcomes, _POLL_SECONDS).not_done:
                    self._checkpoint()
                    self._stop[0] = bool(should_stop and should_stop())
            except BaseException:
                self._stop[0] = 1
                deque(waiting, maxlen=0)
                raise
        for outcome in outcomes:
            outcome.result()
        return results


def warm_up(kind: str) -> None:
    """Compile the kernels, or load them from the cache, by mining one line."""
    one = np.ones(1, np.int32)
    ones = pa.table(dict.fromkeys(("code", "rank", "threshold"), as_arrow(one)))
    forest = Forest(Coded(ones, ones), 1, 1, 1, lambda: None)
    forest.add(one - 1, one)
    zero = read_only(one - 1)
    tally(zero, zero, zero, 1, one.copy(), one.copy())
    found = as_table(forest.mine(Wanted(kind, 1, 1, 1), Coded(ones, ones).min_counts), 1)
    if kind == "all":
        splitting.splits(found, splitting.RuleLimits(0.0, 1, 1, 1), 1)
