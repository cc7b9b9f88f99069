"""The one place where statements run: it traces them, owns the scratch tables and obeys Ctrl-C."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import Any, TypeVar

import pyarrow as pa

from fpm_sql import rendering
from fpm_sql.engines import duckdb
from fpm_sql.errors import EngineError
from fpm_sql.options import RunOptions
from fpm_sql.progress import ProgressBar
from fpm_sql.steps import Step, Verbatim, given
from fpm_sql.trace import Statement

T = TypeVar("T")
POLL_SECONDS = 0.05


class Cancelled(BaseException):
    """Unwinds the worker thread after Ctrl-C. Callers see the KeyboardInterrupt instead."""


class Executor:
    def __init__(self, engine: duckdb.DuckDB, options: RunOptions) -> None:
        self.engine = engine
        self.options = options
        self.trace: list[Statement] = []
        self._scratch: dict[str, int] = {}
        self._registered: list[str] = []
        self._shows_sql = options.show_sql or options.explain
        self._cancelled = threading.Event()
        self._stage: tuple[str, Callable[[], float | None]] = ("starting", lambda: None)

    def run(self, job: Callable[[], T], *, commit: bool = False) -> T:
        """Do a job under one snapshot. Nothing of it stays, unless it succeeds and commits."""
        try:
            with self.engine.transaction(commit=commit):
                return self._watch(job)
        except duckdb.DriverError as error:
            raise EngineError(f"The database failed. {duckdb.reason(error)}") from None
        finally:
            for name in self._registered:
                self.engine.unregister(self.engine.prefix + name)

    def announce(self, stage: str, fraction: Callable[[], float | None] = lambda: None) -> None:
        self._stage = (stage, fraction)

    def stop_if_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise Cancelled

    def store(self, step: Step) -> int:
        """Make a stored step's table unless it is there, and give its number of rows."""
        if step.name not in self._scratch:
            select = self._select(step)
            sql = duckdb.create_scratch(self.engine.prefix + step.name, select)
            with self._traced(step, select, sql) as rows:
                rows.append(self.engine.rows(sql)[0][0])
            self._scratch[step.name] = rows[0]
        return self._scratch[step.name]

    def fetch(self, step: Step) -> pa.Table:
        select = self._reading(step)
        with self._traced(step, select, select) as rows:
            table = self.engine.table(select)
            rows.append(table.num_rows)
        return table

    def fetch_row(self, step: Step) -> dict[str, Any]:
        row: dict[str, Any]
        (row,) = self.fetch(step).to_pylist()
        return row

    def stream(self, step: Step, consume: Callable[[pa.RecordBatch], object]) -> None:
        select = self._reading(step)
        with self._traced(step, select, select) as rows, self.engine.batches(select) as batches:
            for batch in batches:
                self.stop_if_cancelled()
                consume(batch)
                rows.append(batch.num_rows)

    def write(self, step: Step, template: str, **values: Any) -> None:
        """Run a statement, such as COPY, that has the step's `{select}` inside."""
        select = self._reading(step)
        sql = rendering.statement(template, select=Verbatim(select), **values)
        with self._traced(step, select, sql) as rows:
            rows.append(self.engine.rows(sql)[0][0])

    def columns(self, step: Step) -> list[duckdb.Column]:
        with self._explaining_errors(step):
            return self.engine.columns(self._select(step))

    def register(self, name: str, table: pa.Table) -> Step:
        self._registered.append(name)
        self.engine.register(self.engine.prefix + name, table)
        return given(name)

    def drop(self, step: Step) -> None:
        if step.name in self._scratch:
            self.engine.rows(duckdb.drop_scratch(self.engine.prefix + step.name))
            del self._scratch[step.name]

    def _watch(self, job: Callable[[], T]) -> T:
        """The job gets a thread of its own, so that this one is free to hear Ctrl-C at any time."""
        bar = ProgressBar(wanted=not (self.options.quiet or self._shows_sql))
        if bar.is_enabled:
            self.engine.measure_progress()
        outcome = in_background(job)
        try:
            while not wait([outcome], POLL_SECONDS).done:
                if bar.is_enabled:
                    stage, fraction = self._stage
                    bar.show(stage, fraction())
            return outcome.result()
        finally:
            self._cancelled.set()
            while not outcome.done():
                self.engine.interrupt()
                wait([outcome], POLL_SECONDS / 5)
            bar.close()

    def _select(self, step: Step) -> str:
        for earlier in step.statement()[:-1]:
            if earlier.is_stored:
                self.store(earlier)
        return rendering.select(step, self.engine.prefix)

    def _reading(self, step: Step) -> str:
        if step.file and not step.is_stored:
            return self._select(step)
        if step.is_stored:
            self.store(step)
        return f"SELECT * FROM {self.engine.prefix}{step.name}"

    @contextmanager
    def _traced(self, step: Step, select: str, sql: str) -> Iterator[list[int]]:
        self.stop_if_cancelled()
        self.announce(step.name.replace("_", " "), self.engine.progress)
        rows: list[int] = []
        with self._explaining_errors(step, sql):
            plan = self.engine.plan(select) if self.options.explain else None
            started = time.perf_counter()
            yield rows
        is_table_scan = step.is_stored and sql == select
        inputs = [] if is_table_scan else step.statement()
        reads = frozenset(part.name for part in inputs if part.is_stored and part is not step)
        reads |= {"source"} if not is_table_scan and _reads_source(step) else set()
        ran = Statement(step.name, sql, sum(rows), time.perf_counter() - started, reads, plan)
        self.trace.append(ran)
        if self._shows_sql:
            print(ran, file=sys.stderr)

    @contextmanager
    def _explaining_errors(self, step: Step, sql: str = "") -> Iterator[None]:
        try:
            yield
        # An error that strikes while batches are read comes through Arrow, as an OSError.
        except (duckdb.DriverError, OSError) as error:
            explained = duckdb.explained(error, step.name, reads_source=_reads_source(step))
            if explained.exit_status == 1:
                explained.add_note(sql)
            raise explained from None


def in_background(job: Callable[[], T]) -> "Future[T]":
    """Start a job on a daemon thread, which does not hold up the end of the process."""
    outcome: Future[T] = Future()

    def work() -> None:
        try:
            outcome.set_result(job())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=work, name="fpm-sql", daemon=True).start()
    return outcome


def _reads_source(step: Step) -> bool:
    return any(
        (part.file or "").startswith("sources/") and (part is step or not part.is_stored)
        for part in step.statement()
    )
