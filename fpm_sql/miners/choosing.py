"""Run the algorithm that was asked for, or under `auto` the one that will finish first.

Once its kernels are loaded, FP-growth is the quickest on any data. So `auto` weighs only that
start-up against SQL: Apriori runs while it looks cheaper, and hands over when it stops looking so.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from fpm_sql.coding import FOUND_SCHEMA, Coding, Limits, Search
from fpm_sql.executor import Executor
from fpm_sql.miners import apriori, fpma_ss, levelwise
from fpm_sql.miners.fp_growth import cache, parallel
from fpm_sql.miners.fp_growth import miner as fp_growth
from fpm_sql.options import LARGEST_COUNT, SearchOptions
from fpm_sql.sources.lines import Lines
from fpm_sql.steps import Step, step

_LOAD_SECONDS = 0.45
# Half of a compilation, since later runs share what it costs.
_COMPILE_SECONDS = 4.0
_SECONDS_PER_LINE = 0.25e-6
_SECONDS_PER_PAIR = 12e-9
_SECONDS_PER_WORD = 20e-9

# A process that keeps mining comes to the point where the start-up would have paid.
_seconds_spent_in_sql = 0.0


class _TooSlow(Exception):
    pass


@dataclass(frozen=True)
class Mined:
    """The frequent itemsets as (codes, count), still in the engine or already in Arrow."""

    found: Step | pa.Table | parallel.PackedItemsets
    algorithm: str
    coding: Coding
    totals: dict[str, Any]
    items: pa.Table


def plan(algorithm: str, lines: Step, search: Search) -> levelwise.Plan:
    return (fpma_ss.plan if algorithm == "fpma-ss" else apriori.plan)(lines, search)


def mine(executor: Executor, lines: Lines, options: SearchOptions) -> Mined:
    algorithm, dialect = options.algorithm, executor.engine.renderer.dialect
    if algorithm == "auto" and dialect == "spark":
        algorithm = "fp-growth"
    if algorithm == "fp-growth":
        fp_growth.start_loading()
    sql_plan = plan(algorithm, lines.step, Search.of(options))
    coding = sql_plan.coding
    totals = executor.fetch_row(coding.totals)
    if algorithm == "auto" and totals["lines"] * _SECONDS_PER_LINE >= _budget():
        algorithm = "fp-growth"
        fp_growth.start_loading()
    items = coding.fetch_dictionary(executor)

    found: Step | pa.Table | parallel.PackedItemsets | None = None
    if algorithm == "auto":
        found = _apriori_while_cheaper(executor, sql_plan)
        algorithm = "fp-growth" if found is None else "apriori"
    elif algorithm != "fp-growth":
        found = _levelwise(executor, sql_plan, lambda outlook, seconds_each: None)
    if found is None:
        limits = Limits(
            totals["threshold"], options.max_length or LARGEST_COUNT, options.max_results
        )
        given = (coding, items, totals["baskets"], limits)
        if not len(items):
            found = pa.Table.from_batches([], FOUND_SCHEMA)
        elif dialect == "spark":
            found = parallel.mine(executor, *given)
        else:
            found = fp_growth.mine(executor, *given, lines.has_integer_key)
    return Mined(found, algorithm, coding, totals, items)


def _budget() -> float:
    if fp_growth.is_loaded():
        return 0.0
    return (_LOAD_SECONDS if cache.is_warm() else _COMPILE_SECONDS) - _seconds_spent_in_sql


def _apriori_while_cheaper(executor: Executor, sql_plan: levelwise.Plan) -> Step | None:
    global _seconds_spent_in_sql
    started, budget = time.perf_counter(), _budget()

    def check(outlook: Step, seconds_each: float) -> None:
        # Time spent is gone either way, so it only counts once it matches the start-up.
        is_overdue = time.perf_counter() - started > budget
        if is_overdue or executor.fetch_row(outlook)["work"] * seconds_each > budget / 2:
            raise _TooSlow

    try:
        return _levelwise(executor, sql_plan, check)
    except _TooSlow:
        return None
    finally:
        _seconds_spent_in_sql += time.perf_counter() - started


def _levelwise(
    executor: Executor, sql_plan: levelwise.Plan, check: Callable[[Step, float], None]
) -> Step:
    """Store level after level, until one is too small to be the subsets of a longer itemset."""
    coding, level = sql_plan.coding, sql_plan.pairs
    check(step("levelwise/pair_outlook", basket_sizes=coding.basket_sizes), _SECONDS_PER_PAIR)
    frequent = [sql_plan.singles, level.frequent]
    longer_levels = sql_plan.longer_levels()
    while executor.store(level.frequent) > len(frequent):
        if len(frequent) == coding.search.max_length:
            break
        outlook = step("levelwise/outlook", previous=level.frequent, totals=coding.totals)
        check(outlook, _SECONDS_PER_WORD)
        spent, level = level, next(longer_levels)
        frequent.append(level.frequent)
        executor.store(level.frequent)
        for table in (spent.parent_covers, level.candidates):
            if table is not None:
                executor.drop(table)
    return levelwise.found(frequent)
