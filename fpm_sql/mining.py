"""The one way through: source, coded baskets, a miner, patterns, and the result."""

import time
from collections.abc import Callable
from dataclasses import asdict, fields, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, cast

import pyarrow as pa

from fpm_sql.errors import InputError
from fpm_sql.executor import Executor, run_on
from fpm_sql.miners import choosing
from fpm_sql.miners.choosing import Mined
from fpm_sql.miners.fp_growth.parallel import PackedItemsets
from fpm_sql.options import ItemsetOptions, RuleOptions, RunOptions
from fpm_sql.patterns import itemsets, rules
from fpm_sql.results.contents import Contents
from fpm_sql.results.distributed import Distributed
from fpm_sql.results.labels import Dictionary
from fpm_sql.results.result import Result, arranged
from fpm_sql.results.run import Run
from fpm_sql.results.shape import ITEMSETS, RULES, Shape
from fpm_sql.sources import copying
from fpm_sql.sources.lines import Lines, find_lines, of_wanted_size
from fpm_sql.sources.opening import Source
from fpm_sql.steps import Step, step

if TYPE_CHECKING:
    from fpm_sql.engines.spark import Spark

T = TypeVar("T")
# Up to this many rows, Spark's driver is the quicker place for them.
MOST_ROWS_COLLECTED = 200_000


class Job:
    """A source that is open, with its order lines found."""

    def __init__(self, executor: Executor, source: Source, started: float) -> None:
        self.executor = executor
        self.lines: Lines = find_lines(executor, source)
        algorithm, why = (
            getattr(executor.options, "algorithm", None),
            executor.engine.why_no_scratch,
        )
        if why and algorithm in ("apriori", "fpma-ss"):
            raise InputError(
                f"{algorithm} needs temporary tables, and {why}. With --algorithm auto or "
                "fp-growth, the baskets are streamed and mined here."
            )
        # PostgreSQL hands over its baskets in less time than it takes to code them.
        if why or (algorithm == "auto" and source.dialect == "postgres"):
            self.executor, self.lines = executor.local, copying.copied_lines(executor, self.lines)
        self.lines = of_wanted_size(self.lines, source.options)
        fetch = self.executor.fetch_row
        self._tallies = [tally.describe(fetch(tally.step)) for tally in self.lines.tallies]
        self._source = source
        self._started = started

    def rows_of(self, rows: Step, executor: Executor | None = None) -> pa.Table | Distributed:
        """Fetch a result's rows, unless they are many and on Spark."""
        executor = executor or self.executor
        if executor.engine.renderer.dialect == "spark":
            rows, spark = rows.stored(), cast("Spark", executor.engine)
            if (size := executor.store(rows)) > MOST_ROWS_COLLECTED:
                frame = spark.keep(executor.scratch_name(rows))
                return Distributed(frame, size, frame, frame.toArrow)
        return executor.fetch(rows)

    def contents(
        self, rows: pa.Table | Distributed, items: pa.Table, shape: Shape, run: Run
    ) -> Contents:
        """`items` is the fetched dictionary step."""
        item = self.lines.item
        is_untyped = pa.types.is_string(items["item"].type) and item.kind != "varchar"
        if self.executor.engine.renderer.dialect == "postgres" and is_untyped:
            local, columns = self.executor.local, ("code", "rank", "lines", "threshold")
            typed, item = copying.restored(local, local.register("texts", items), item, columns)
            items = local.fetch(step("coding/dictionary", items=typed))
        return Contents(rows, Dictionary(items, item), shape, run, self.lines.reading)

    def facts(self, totals: dict[str, Any]) -> Run:
        options = self.executor.options
        how_it_ran = {declared.name for declared in fields(RunOptions)}
        given = asdict(self._source.options) | asdict(options)
        engine = self.executor.engine
        is_ignored = (
            bool(engine.is_lent and options.memory_limit) and self._source.dialect != "postgres"
        )
        ignored = ("The connection kept its own memory limit.",) * is_ignored
        return Run(
            self.lines.description,
            totals["baskets"],
            totals["lines"],
            totals["keyless_lines"],
            time.perf_counter() - self._started,
            {k: v for k, v in given.items() if k not in how_it_ran and v not in (None, ())},
            trace=tuple(self.executor.trace),
            notes=(*self.lines.notes, *filter(None, self._tallies), *ignored),
        )


def on_source(source: Source, options: RunOptions, work: Callable[[Job], T]) -> T:
    started = time.perf_counter()
    return run_on(source.connect(options), options, lambda on: work(Job(on, source, started)))


def mine(source: Source, options: ItemsetOptions) -> Result:
    """Itemsets, or rules if the options are those of rules."""
    shape = RULES.with_columns(options.measures) if isinstance(options, RuleOptions) else ITEMSETS
    shape = shape.sorted_by(options.sort)

    def work(job: Job) -> Contents:
        mined = choosing.mine(job.executor, job.lines, options)
        rows = _patterns(job, mined, options)
        run = job.facts(mined.totals)
        hints = () if len(rows) else (_hint(mined, options),)
        min_count = mined.totals["threshold"]
        run = replace(run, algorithm=mined.algorithm, min_count=min_count, notes=run.notes + hints)
        return job.contents(rows, mined.items, shape, run)

    return arranged(on_source(source, options, work), source, options, options)


def _patterns(job: Job, mined: Mined, options: ItemsetOptions) -> pa.Table | Distributed:
    found = _nearer(job.executor, mined.found)
    if isinstance(options, RuleOptions):
        return _rules(job, mined, found, options)
    finish = partial(
        itemsets.in_arrow, baskets=mined.totals["baskets"], min_length=options.min_length
    )
    if isinstance(found, pa.Table):
        return finish(found)
    rows, packed = itemsets.in_sql(found, mined.coding), mined.found
    if not isinstance(packed, PackedItemsets) or options.min_length > 1:
        return job.rows_of(rows)
    # They are stored already, and lack only two columns that are cheap to add on demand.
    spark = cast("Spark", job.executor.engine)
    frame = spark.lasting(job.executor.reading(rows))
    checkpoint = spark.keep(packed.scratch_name)
    return Distributed(frame, packed.size, checkpoint, lambda: finish(packed.collect()))


def _nearer(executor: Executor, found: Step | pa.Table | PackedItemsets) -> Step | pa.Table:
    """Bring the itemsets from a server, unless they are many and on Spark."""
    dialect = executor.engine.renderer.dialect
    if isinstance(found, PackedItemsets):
        return found.collect() if found.size <= MOST_ROWS_COLLECTED else found.step
    if not isinstance(found, Step) or dialect == "duckdb":
        return found
    found = found.stored(only_if=dialect == "spark")
    is_few = dialect == "postgres" or executor.store(found) <= MOST_ROWS_COLLECTED
    return executor.fetch(found) if is_few else found


def _rules(
    job: Job, mined: Mined, found: Step | pa.Table, options: RuleOptions
) -> pa.Table | Distributed:
    """Rules are made where the itemsets are."""
    executor, coding = job.executor, mined.coding
    if not isinstance(found, Step):
        if executor.local is not executor:
            executor = executor.local
            totals = executor.register("totals", pa.Table.from_pylist([mined.totals]))
            coding = replace(coding, totals=totals, items=executor.register("items", mined.items))
        found = executor.register("found", found)
    return job.rows_of(rules.in_sql(found, coding, rules.RuleSearch.of(options)), executor)


def _hint(mined: Mined, options: ItemsetOptions) -> str:
    if not mined.totals["baskets"]:
        return "There are no baskets. Check the table, --where and --basket."
    if mined.totals["lines"] == mined.totals["baskets"] and len(mined.items):
        return "Every basket has one line. Check that --basket names the order, not the line."
    advice = "Lower --min-support or --min-count"
    if isinstance(options, RuleOptions) and len(mined.items):
        advice += ", or --min-confidence"
    return f"Nothing passes. {advice}; the profile command suggests thresholds."
