"""Measure the algorithms on the user's data, by the criteria of Aggarwal and Singal's survey."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from fpm_sql.coding import Search, code
from fpm_sql.engines import duckdb
from fpm_sql.errors import EngineError
from fpm_sql.executor import POLL_SECONDS, Executor
from fpm_sql.mining import thresholds
from fpm_sql.mining.job import Job, on_source
from fpm_sql.options.commands import CompareOptions, ItemsetOptions, RunOptions
from fpm_sql.options.search import ALGORITHMS
from fpm_sql.results.contents import Contents
from fpm_sql.results.result import Result
from fpm_sql.results.screen import Panel
from fpm_sql.results.shape import Shape
from fpm_sql.sources.opening import Source
from fpm_sql.steps import step

_SCHEMA = pa.schema(
    {
        "min_count": pa.int64(),
        "algorithm": pa.string(),
        "itemsets": pa.int64(),
        "seconds": pa.float64(),
        "peak_memory_mb": pa.float64(),
        "source_reads": pa.int64(),
        "passes": pa.int64(),
        "candidates": pa.list_(pa.int64()),
        "agrees": pa.bool_(),
        "note": pa.string(),
    }
)
_SHAPE = Shape("run", tuple(_SCHEMA.names), order=(("min_count", False), ("algorithm", True)))
_LINES_SCHEMA = pa.schema({"basket": pa.int32(), "item": pa.int32()})


class Comparison(Result):
    def _panels(self) -> list[Panel]:
        names = _SHAPE.columns[:-1]
        runs = self._first(None).to_pylist()
        for run in runs:
            run["candidates"] = " ".join(f"{number:,}" for number in run["candidates"] or ())
            run["peak_memory_mb"] = run["peak_memory_mb"] and round(run["peak_memory_mb"])
        notes = [Panel(title=f"{run['algorithm']}: {run['note']}") for run in runs if run["note"]]
        footer = (
            "Each run had a fresh, warmed-up process. Memory is what the run added to it. "
            "Passes are statements that read the baskets. Candidates are by level, from 1."
        )
        return [
            Panel(names, [[run[name] for name in names] for run in runs], footer=footer),
            *notes,
        ]


def compare(source: Source, options: CompareOptions) -> Result:
    searches = _searches(options)

    def work(job: Job) -> Contents:
        executor, coding = job.executor, code(job.lines.step, Search())
        runs: list[dict[str, Any]] = []
        with tempfile.TemporaryDirectory(prefix="fpm-sql-") as folder:
            lines = Path(folder, "lines")
            start_over = executor.mark()
            reads = {"lines": coding.lines, "baskets": coding.baskets, "items": coding.items}
            with pa.ipc.new_file(lines, _LINES_SCHEMA) as file:
                executor.stream(
                    step("compare/copied_lines", **reads),
                    lambda rows: file.write_batch(rows.cast(_LINES_SCHEMA)),
                )
            for search in searches:
                start_over()
                at_count = replace(search, min_support=None, min_count=_min_count(job, search))
                runs += _trials(executor, lines, at_count)
            start_over()
        return job.contents(pa.Table.from_pylist(runs, _SCHEMA), coding, job.coded(coding), _SHAPE)

    return Comparison(on_source(source, options, work), source, options)


def _searches(options: CompareOptions) -> list[ItemsetOptions]:
    shared = ("max_length", "max_results", "threads", "memory_limit")
    limits: dict[str, Any] = {name: getattr(options, name) for name in shared}
    given = [{name: at} for name in ("min_support", "min_count") for at in getattr(options, name)]
    return [ItemsetOptions(**limits, **threshold) for threshold in given or [{}]]


def _min_count(job: Job, search: ItemsetOptions) -> int:
    if not search.has_threshold:
        return int(thresholds.automatic(job, Search(max_length=1), "auto").coded.min_counts[1])
    totals = code(job.lines.step, Search(search.min_support or 0.0, search.min_count or 1)).totals
    return int(
        job.executor.fetch_row(replace(totals, name="threshold", is_stored=False))["threshold"]
    )


def _trials(executor: Executor, lines: Path, search: ItemsetOptions) -> list[dict[str, Any]]:
    runs = {
        algorithm: _trial(executor, lines, replace(search, algorithm=algorithm))
        for algorithm in ALGORITHMS
    }
    results = {name: lines.with_name(name) for name, run in runs.items() if "note" not in run}
    for algorithm, result in results.items():
        others = [other for other in results.values() if other != result]
        if others:
            runs[algorithm]["agrees"] = any(_are_equal(result, other) for other in others)
    return [{"min_count": search.min_count, "algorithm": name, **run} for name, run in runs.items()]


def _trial(executor: Executor, lines: Path, search: ItemsetOptions) -> dict[str, Any]:
    executor.announce(f"{search.algorithm} at a count of {search.min_count:,}")
    files = [str(lines), str(lines.with_name(search.algorithm))]
    command = [sys.executable, "-P", "-m", "fpm_sql.tools.trial", *files, json.dumps(vars(search))]
    # Whatever a killed trial has spilled goes with our folder.
    environment = os.environ | {"TMPDIR": str(lines.parent)}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, env=environment) as child:
        try:
            while True:
                executor.stop_if_cancelled()
                with suppress(subprocess.TimeoutExpired):
                    output, errors = child.communicate(timeout=POLL_SECONDS)
                    break
        finally:
            child.kill()
    if child.returncode:
        raise EngineError(f"{search.algorithm} ended with status {child.returncode}. {errors}")
    measured: dict[str, Any] = json.loads(output)
    return measured


def _are_equal(one: Path, other: Path) -> bool:
    with duckdb.in_memory() as engine:
        executor = Executor(engine, RunOptions(quiet=True))
        reads = {
            role: executor.register(role, pa.ipc.open_file(path).read_all())
            for role, path in (("one", one), ("other", other))
        }
        return not executor.fetch_row(step("compare/differences", **reads))["differences"]
