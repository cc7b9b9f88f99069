"""The one way through: source, coded baskets, a miner, patterns, and the result."""

import time
from collections.abc import Callable
from dataclasses import asdict, fields, replace
from typing import Any, TypeVar

import pyarrow as pa

from fpm_sql.executor import Executor
from fpm_sql.miners import choosing
from fpm_sql.miners.choosing import Mined
from fpm_sql.options import ItemsetOptions, RuleOptions, RunOptions
from fpm_sql.patterns import itemsets, rules
from fpm_sql.results.contents import Contents
from fpm_sql.results.labels import Dictionary
from fpm_sql.results.result import Result, arranged
from fpm_sql.results.run import Run
from fpm_sql.results.shape import ITEMSETS, RULES
from fpm_sql.sources.lines import Lines, find_lines
from fpm_sql.sources.opening import Source
from fpm_sql.steps import Step

T = TypeVar("T")


class Job:
    """A source that is open, with its order lines found."""

    def __init__(self, executor: Executor, source: Source, started: float) -> None:
        self.executor = executor
        self.lines: Lines = find_lines(executor, source)
        self._source = source
        self._started = started

    def facts(self, totals: dict[str, Any]) -> Run:
        options = self.executor.options
        how_it_ran = {declared.name for declared in fields(RunOptions)}
        given = asdict(self._source.options) | asdict(options)
        is_ignored = self.executor.engine.is_lent and options.memory_limit is not None
        return Run(
            self.lines.description,
            totals["baskets"],
            totals["lines"],
            totals["keyless_lines"],
            time.perf_counter() - self._started,
            {k: v for k, v in given.items() if k not in how_it_ran and v is not None and v != ()},
            trace=tuple(self.executor.trace),
            notes=("The connection kept its own memory limit.",) * is_ignored,
        )


def on_source(source: Source, options: RunOptions, work: Callable[[Job], T]) -> T:
    started = time.perf_counter()
    with source.connect(options) as engine:
        executor = Executor(engine, options)
        return executor.run(lambda: work(Job(executor, source, started)))


def mine(source: Source, options: ItemsetOptions) -> Result:
    """Itemsets, or rules if the options are those of rules."""
    shape = RULES.with_columns(options.measures) if isinstance(options, RuleOptions) else ITEMSETS
    shape = shape.sorted_by(options.sort)

    def work(job: Job) -> Contents:
        mined = choosing.mine(job.executor, job.lines, options)
        rows = _patterns(job.executor, mined, options)
        run = job.facts(mined.totals)
        hints = () if len(rows) else (_hint(mined, options),)
        min_count = mined.totals["threshold"]
        run = replace(run, algorithm=mined.algorithm, min_count=min_count, notes=run.notes + hints)
        return Contents(rows, Dictionary(mined.items, job.lines.item), shape, run, job.lines.step)

    return arranged(on_source(source, options, work), source, options, options)


def _patterns(executor: Executor, mined: Mined, options: ItemsetOptions) -> pa.Table:
    found, coding = mined.found, mined.coding
    if isinstance(options, RuleOptions):
        found = found if isinstance(found, Step) else executor.register("found", found)
        return executor.fetch(rules.in_sql(found, coding, rules.RuleSearch.of(options)))
    if isinstance(found, Step):
        return executor.fetch(itemsets.in_sql(found, coding))
    return itemsets.in_arrow(found, mined.totals["baskets"], options.min_length)


def _hint(mined: Mined, options: ItemsetOptions) -> str:
    if not mined.totals["baskets"]:
        return "There are no baskets. Check the table, --where and --basket."
    if mined.totals["lines"] == mined.totals["baskets"] and len(mined.items):
        return "Every basket has one line. Check that --basket names the order, not the line."
    advice = "Lower --min-support or --min-count"
    if isinstance(options, RuleOptions) and len(mined.items):
        advice += ", or --min-confidence"
    return f"Nothing passes. {advice}; the profile command suggests thresholds."
