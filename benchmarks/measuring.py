"""Time one contender on one workload, in a process of its own."""

import resource
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
from contenders import CONTENDERS
from workloads import Workload

_RUNS = 7
_ENOUGH_SECONDS = 3
_TIMEOUT_SECONDS = 240


@dataclass(frozen=True)
class Measurement:
    method: str
    seconds: float
    peak_megabytes: float
    itemsets: int
    fingerprint: int


def measure(
    database: Path, workload: Workload, contender: str, method: str, to_beat: float
) -> Measurement:
    """Raises TimeoutError once it is plain that the method will not beat that time."""
    with get_context("spawn").Pool(1) as pool:
        job = pool.apply_async(_measure, (database, workload, contender, method))
        return job.get(min(_TIMEOUT_SECONDS, 3 * to_beat + 4 * _ENOUGH_SECONDS))


def _measure(database: Path, workload: Workload, contender: str, method: str) -> Measurement:
    run = CONTENDERS[contender]
    with duckdb.connect(database, read_only=True) as connection:
        connection.execute("SET enable_progress_bar = false")
        if workload.threads:
            connection.execute(f"SET threads = {workload.threads}")
        if method == "auto":
            run(connection, workload, "fp-growth")
        seconds, as_rows = timed(lambda: run(connection, workload, method))
        peak = _peak_megabytes()
    return Measurement(method, seconds, peak, *fingerprint(as_rows()))


def timed(job: Callable[[], Any], warm_up: bool = True) -> tuple[float, Any]:
    """The median time of a few runs, and the last one's result."""
    result, times = job() if warm_up else None, []
    while len(times) < _RUNS and sum(times) < _ENOUGH_SECONDS:
        del result
        started = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - started)
    return statistics.median(times), result


def fingerprint(rows: pa.Table) -> tuple[int, int]:
    """The number of rows, and a checksum of their items and counts that ignores all order."""
    checks = "count(*), sum(hash(list_sort(items::TEXT[])::TEXT || count))"
    return duckdb.connect().from_arrow(rows).aggregate(checks).fetchall()[0]


def _peak_megabytes() -> float:
    # On Linux, getrusage starts a child at its parent's peak.
    status = Path("/proc/self/status")
    if status.exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
