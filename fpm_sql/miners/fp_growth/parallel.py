"""Parallel FP-growth (Li and others, 2008) on Spark's executors, with our own kernels.

The items are dealt into groups. Each basket goes to the groups of its items, cut to the prefix
that the group needs, and each group mines the itemsets whose rarest item is its own.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pyarrow as pa

from fpm_sql.arrays import as_arrow, as_numpy, flattened
from fpm_sql.coding import Coding, Limits
from fpm_sql.errors import TooManyResults
from fpm_sql.executor import Executor
from fpm_sql.miners.fp_growth import miner
from fpm_sql.steps import Step, given

if TYPE_CHECKING:
    from fpm_sql.engines.spark import Spark
    from fpm_sql.miners.fp_growth.search import Notes

# At about 30 bytes a line, a group then takes about 1.5 GB on its executor.
_MOST_GROUP_LINES = 50_000_000
_LINES_PER_PARCEL = 1 << 20
_PARCELS = "grp INT, numbers ARRAY<INT>, ranks ARRAY<INT>"
_NOTES = "size BIGINT, records BINARY"
_FOUND = "codes ARRAY<INT>, count BIGINT"
_OVERFLOW = "fpm-sql: a group has too many itemsets"


def mine(
    executor: Executor, coding: Coding, items: pa.Table, baskets: int, limits: Limits
) -> "PackedItemsets":
    spark = cast("Spark", executor.engine)
    lines = int(as_numpy(items["lines"]).sum())
    # With many groups, each of a basket's n prefixes goes to another: about n / 2 times its lines.
    shipped = lines * (lines / baskets + 1) / 2
    needed = math.ceil(shipped / _MOST_GROUP_LINES) if lines > _MOST_GROUP_LINES else 1
    groups = min(len(items), max(needed, executor.options.threads or spark.cores))
    job = _Job(items.select(["code", "rank"]), groups, limits)

    select, name = executor.reading(coding.coded_baskets), executor.scratch_name(given("packed"))
    with executor.traced(coding.coded_baskets, select, select) as rows:
        parcels = spark.frame(select).mapInArrow(job.deal, _PARCELS)
        mined = parcels.repartitionById(groups, "grp").mapInArrow(job.mine, _NOTES)
        try:
            found = spark.checkpoint(name, mined)
            rows.append(sum(size for (size,) in found.select("size").collect()))
        except spark.errors as error:
            if _OVERFLOW not in str(error):
                raise
            rows.append(limits.max_results + 1)
    if rows[0] > limits.max_results:
        raise TooManyResults(executor.fetch_row(coding.refusal)["message"])
    as_rows = found.mapInArrow(_written_out, _FOUND)
    return PackedItemsets(executor.register("grown", as_rows), found, name, rows[0])


@dataclass(frozen=True)
class PackedItemsets:
    """What the executors found, as the search's notes. Lists are written out only on demand."""

    step: Step
    frame: Any
    scratch_name: str
    size: int

    def collect(self) -> pa.Table:
        loading = miner.start_loading()
        batches = self.frame.toArrow().to_batches()
        loading.result()
        from fpm_sql.miners.fp_growth.search import as_table

        return as_table(
            [notes for batch in batches for notes in _unpacked(batch)], miner.available_cores()
        )


@dataclass(frozen=True)
class _Job:
    """What is sent to the executors."""

    items: pa.Table
    groups: int
    limits: Limits

    def deal(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """Make a parcel of lines for each group from each run of baskets."""
        for run in _runs(batches):
            numbers, ranks = flattened(run)
            own_groups = (len(self.items) - ranks) % self.groups
            order = np.argsort(own_groups.astype(np.min_scalar_type(self.groups)), kind="stable")
            bounds = np.searchsorted(own_groups[order], np.arange(self.groups + 1))
            for group in np.flatnonzero(np.diff(bounds)).tolist():
                own = order[bounds[group] : bounds[group + 1]]
                holders, place = np.unique(numbers[own], return_inverse=True)
                rarest = np.full(len(holders), len(self.items), np.int32)
                np.minimum.at(rarest, place, ranks[own])
                held_numbers, held_ranks = flattened(run.take(as_arrow(holders)))
                is_kept = held_ranks >= rarest[held_numbers]
                yield _parcel(group, held_numbers[is_kept], held_ranks[is_kept])

    def mine(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """Mine the one group whose parcels these are."""
        loading = miner.start_loading()
        group, parcels, baskets = 0, [], 0
        for batch in batches:
            for own, numbers, ranks in zip(*batch.columns, strict=True):
                group = own.as_py()
                parcels.append((as_numpy(numbers.values) + baskets, as_numpy(ranks.values)))
                baskets = int(parcels[-1][0][-1]) + 1
        if not parcels:
            return
        loading.result()
        from fpm_sql.miners.fp_growth.search import Search

        lines = sum(len(numbers) for numbers, _ in parcels)
        search = Search(self.items, baskets, lines, threads=1, checkpoint=lambda: None)
        while parcels:
            search.add(*parcels.pop())
        found = search.mine(self.limits, group, self.groups)
        if found is None:
            raise TooManyResults(_OVERFLOW)
        yield from map(_packed, found)


def _runs(batches: Iterator[pa.RecordBatch]) -> Iterator[Any]:
    """The baskets in runs that are long enough to be worth a parcel for each group."""
    waiting: list[Any] = []
    for batch in batches:
        waiting.append(batch["ranks"])
        if sum(len(baskets.values) for baskets in waiting) >= _LINES_PER_PARCEL:
            yield pa.concat_arrays(waiting)
            waiting = []
    if waiting:
        yield pa.concat_arrays(waiting)


def _parcel(group: int, numbers: Any, ranks: Any) -> pa.RecordBatch:
    whole = as_arrow(np.array([0, len(numbers)], np.int32))
    lists = [pa.ListArray.from_arrays(whole, as_arrow(values)) for values in (numbers, ranks)]
    return pa.record_batch(
        [as_arrow(np.array([group], np.int32)), *lists], ["grp", "numbers", "ranks"]
    )


def _packed(notes: "Notes") -> pa.RecordBatch:
    records = pa.py_buffer(notes.records)
    bounds = pa.py_buffer(np.array([0, records.size], np.int32))
    cell = pa.Array.from_buffers(pa.binary(), 1, [None, bounds, records])
    return pa.record_batch(
        {"size": as_arrow(np.array([notes.itemsets], np.int64)), "records": cell}
    )


def _unpacked(batch: pa.RecordBatch) -> Iterator["Notes"]:
    from fpm_sql.miners.fp_growth.search import Notes

    for size, records in zip(*batch.columns, strict=True):
        yield Notes(
            np.frombuffer(records.as_buffer(), np.int32).reshape(-1, 4).copy(), size.as_py()
        )


def _written_out(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    miner.start_loading().result()
    from fpm_sql.miners.fp_growth.search import written_out

    for batch in batches:
        for notes in _unpacked(batch):
            yield from written_out(notes)
