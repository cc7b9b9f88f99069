"""FP-growth as a miner: load the kernels, and feed them coded lines from the cursor."""

import os
import threading
from concurrent.futures import Future

import pyarrow as pa

from fpm_sql.arrays import as_numpy, flattened
from fpm_sql.coding import Coding, Limits
from fpm_sql.errors import InputError, TooManyResults
from fpm_sql.executor import Executor, in_background
from fpm_sql.miners.fp_growth import cache
from fpm_sql.options import LARGEST_COUNT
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
    limits: Limits,
    has_integer_key: bool,
) -> pa.Table:
    lines = int(as_numpy(items["lines"]).sum())
    if lines > LARGEST_COUNT:
        raise InputError(
            f"FP-growth holds at most {LARGEST_COUNT:,} lines of frequent items. "
            "Raise the threshold, or use --algorithm apriori."
        )
    _await_kernels(executor)
    from fpm_sql.miners.fp_growth.search import Search, as_table

    # In this process, lines are the cheapest to fetch. Over a wire, whole baskets are.
    is_local = executor.engine.renderer.dialect == "duckdb"
    coded, numbers = coding.coded_baskets, baskets
    if is_local:
        coded, numbers = _numbered(executor, coding, baskets, has_integer_key)
    threads = executor.options.threads or available_cores()
    search = Search(items, numbers, lines, threads, executor.stop_if_cancelled)
    baskets_seen = 0

    def add(batch: pa.RecordBatch) -> None:
        nonlocal baskets_seen
        if is_local:
            search.add(as_numpy(batch["number"]), as_numpy(batch["rank"]))
        elif len(batch):
            places, ranks = flattened(batch["ranks"])
            search.add(places + baskets_seen, ranks)
            baskets_seen += len(batch)

    executor.stream(coded, add)
    executor.announce("growing patterns", search.progress)
    found = search.mine(limits)
    if found is None:
        raise TooManyResults(executor.fetch_row(coding.refusal)["message"])
    return as_table(found, threads)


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
    executor.await_(loading)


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
