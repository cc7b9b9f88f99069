"""Drive the kernels: fill the tree from batches, mine it on all cores, and hand back Arrow."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from fpm_sql.arrays import as_arrow, as_numpy, empty
from fpm_sql.coding import FOUND_SCHEMA, Limits
from fpm_sql.errors import EngineError
from fpm_sql.miners.fp_growth import families, growth
from fpm_sql.miners.fp_growth.families import FOUND
from fpm_sql.miners.fp_growth.jit import Ints
from fpm_sql.miners.fp_growth.planting import Planting

T = TypeVar("T")
_TASKS_PER_THREAD = 16
_POLL_SECONDS = 0.02
# Few enough that a batch's offsets fit 32 bits, also once its codes have become text.
_BATCH_ROWS = 1 << 16
# Each task's tally has a cache line to itself.
_TALLY_WIDTH = 16


class Notes(NamedTuple):
    """Itemsets as the search notes them down, which takes far less room than their lists."""

    records: Ints
    itemsets: int


class Search:
    """One run. `checkpoint` is called often, and may raise to end it."""

    def __init__(
        self,
        items: pa.Table,
        baskets: int,
        lines: int,
        threads: int,
        checkpoint: Callable[[], None],
    ) -> None:
        ranks = as_numpy(items["rank"])
        codes = np.empty(len(items), np.int32)
        codes[len(items) - ranks] = as_numpy(items["code"])
        self._planting = Planting(codes, baskets, lines)
        self._threads = threads
        self._checkpoint = checkpoint
        self._stop = np.zeros(1, np.int32)
        self._tallies = np.zeros((min(len(items), threads * _TASKS_PER_THREAD), _TALLY_WIDTH), int)
        self._finished: list[int] = []

    def add(self, numbers: Ints, ranks: Ints) -> None:
        if not self._planting.add(numbers, ranks):
            raise EngineError("The source changed while it was being read.")

    def progress(self) -> float | None:
        return len(self._finished) / len(self._tallies) if self._finished else None

    def mine(self, limits: Limits, group: int = 0, groups: int = 1) -> list[Notes] | None:
        """The frequent itemsets whose rarest item is in the group; None if there are too many."""
        root = self._planting.grow(partial(self._in_parallel, limits=limits))
        tasks = len(self._tallies)

        def mine_share(task: int) -> Ints:
            # The rarest items of a dense tree are the most work, so they go first.
            first, stride = group + groups * (tasks - 1 - task), groups * tasks
            records = growth.mine(root, first, stride, limits, self._tallies[task], self._stop)
            self._finished.append(task)
            return records

        records = self._in_parallel(mine_share, tasks, limits)
        if self._is_past(limits):
            return None
        return list(map(Notes, records, self._tallies[:, FOUND].tolist()))

    def _is_past(self, limits: Limits) -> bool:
        return bool(self._tallies[:, FOUND].sum() > limits.max_results)

    def _in_parallel(self, job: Callable[[int], T], tasks: int, limits: Limits) -> list[T]:
        with ThreadPoolExecutor(self._threads) as pool:
            outcomes = [pool.submit(job, task) for task in range(tasks)]
            try:
                while wait(outcomes, _POLL_SECONDS).not_done:
                    self._checkpoint()
                    self._stop[0] = self._is_past(limits)
            except BaseException:
                self._stop[0] = 1
                pool.shutdown(cancel_futures=True)
                raise
        return [outcome.result() for outcome in outcomes]


def warm_up() -> None:
    """Compile the kernels, or load them from the cache, by mining one line."""
    one = np.ones(1, np.int32)
    search = Search(pa.table({"code": as_arrow(one), "rank": as_arrow(one)}), 1, 1, 1, lambda: None)
    search.add(one - 1, one)
    as_table(search.mine(Limits(1, 1, 1)) or [], 1)


def as_table(notes: list[Notes], threads: int) -> pa.Table:
    with ThreadPoolExecutor(threads) as pool:
        batches = [batch for share in pool.map(written_out, notes) for batch in share]
    return pa.Table.from_batches(batches, FOUND_SCHEMA)


def written_out(notes: Notes) -> list[pa.RecordBatch]:
    records, rows = notes.records, notes.itemsets + 1
    lengths, counts = empty(rows, np.int32), empty(rows, np.int64)
    offsets = empty(rows + 1, np.int64)
    families.lay_out(records, lengths, counts, offsets)
    codes = empty(offsets[-1], np.int32)
    families.write_out(records, offsets, codes)
    batches = []
    for start in range(1, rows, _BATCH_ROWS):
        bounds = offsets[start : start + _BATCH_ROWS + 1]
        lists = pa.ListArray.from_arrays(
            as_arrow((bounds - bounds[0]).astype(np.int32)),
            as_arrow(codes[bounds[0] : bounds[-1]]),
        )
        count = as_arrow(counts[start : start + _BATCH_ROWS])
        batches.append(pa.record_batch([lists, count], schema=FOUND_SCHEMA))
    return batches
