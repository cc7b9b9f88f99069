"""FP-growth as a miner: load the kernels, and feed them coded lines from the cursor."""

import os
import threading
from concurrent.futures import Future, wait

import pyarrow as pa

from fpm_sql.arrays import as_numpy
from fpm_sql.coding import FOUND_SCHEMA, Coding
from fpm_sql.errors import EngineError, InputError, TooManyResults
from fpm_sql.executor import POLL_SECONDS, Executor, in_background
from fpm_sql.miners.fp_growth import cache
from fpm_sql.options import LARGEST_COUNT, SearchOptions
from fpm_sql.steps import Step, step

_loading: Future[None] | None = None
_loading_lock = threading.Lock()


def is_loaded() -> bool:
    return _loading is not None and _loading.done()


def start_loading() -> Future[None]:
    """Load or compile the kernels in the background, while SQL runs."""
    global _loading
    with _loading_lock:
        if _loading is None:
            _loading = in_background(_load)
        return _loading


def mine(
    executor: Executor,
    coding: Coding,
    items: pa.Table,
    baskets: int,
    options: SearchOptions,
    has_integer_key: bool,
) -> pa.Table:
    if not len(items):
        return pa.Table.from_batches([], FOUND_SCHEMA)
    _await_kernels(executor)
    from fpm_sql.miners.fp_growth import search
    from fpm_sql.miners.fp_growth.families import Limits

    if as_numpy(items["lines"]).sum() > LARGEST_COUNT:
        raise InputError(
            f"FP-growth holds at most {LARGEST_COUNT:,} lines of frequent items. "
            "Raise the threshold, or use --algorithm apriori."
        )
    coded_lines, numbers = _numbered(executor, coding, baskets, has_integer_key)
    threads = executor.options.threads or available_cores()
    run = search.Search(items, numbers, threads, executor.stop_if_cancelled)

    def add(batch: pa.RecordBatch) -> None:
        if not run.add(batch):
            raise EngineError("The source changed while it was being read.")

    executor.stream(coded_lines, add)
    executor.announce("growing patterns", run.progress)
    min_count = items["threshold"][0].as_py()
    found = run.mine(Limits(min_count, options.max_length or LARGEST_COUNT, options.max_results))
    if found is None:
        raise TooManyResults(executor.fetch_row(coding.refusal)["message"])
    return found


def available_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def _load() -> None:
    from fpm_sql.miners.fp_growth import search

    search.warm_up()
    cache.mark_warm()


def _await_kernels(executor: Executor) -> None:
    loading = start_loading()
    if not loading.done():
        executor.announce("loading FP-growth" if cache.is_warm() else "compiling FP-growth, once")
    while not wait([loading], POLL_SECONDS).done:
        executor.stop_if_cancelled()
    loading.result()


def _numbered(
    executor: Executor, coding: Coding, baskets: int, has_integer_key: bool
) -> tuple[Step, int]:
    """The coded lines, and how many basket numbers they may use."""
    if has_integer_key:
        keys = executor.fetch_row(step("fp_growth/key_range", lines=coding.lines))
        span = keys["highest"] - keys["lowest"] + 1
        if span <= min(4 * baskets, LARGEST_COUNT):
            reads = {"lines": coding.lines, "items": coding.items}
            return step("fp_growth/shifted_lines", {"lowest": keys["lowest"]}, **reads), span
    return coding.coded_lines, baskets
