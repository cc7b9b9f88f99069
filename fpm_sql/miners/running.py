"""Run a level-wise plan, one level after another."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pyarrow as pa

from fpm_sql.coding import for_each_group
from fpm_sql.errors import TooManyResults
from fpm_sql.executor import Executor
from fpm_sql.miners import budgets, levelwise
from fpm_sql.miners.budgets import Budget
from fpm_sql.miners.levelwise import Plan
from fpm_sql.options.search import DEFAULT_MAX_RESULTS
from fpm_sql.steps import Step, step

# Is asked before each level, with a way to estimate its seconds, and may raise.
Check = Callable[[Callable[[], float]], None]
_SECONDS_PER_PAIR = 12e-9
_SECONDS_PER_WORD = 20e-9
_UNLIMITED = 1e300


def found(executor: Executor, plan: Plan, check: Check) -> Step:
    return levelwise.found(_levels(executor, plan, check))


def histogram(
    executor: Executor, plan: Plan, budget: Budget, floors: Any, check: Check
) -> pa.Table:
    """Count the itemsets, under minimum counts that rise after each level to keep the budget."""
    coding, seen = plan.coding, {}

    def count(level: Step) -> pa.Table:
        if level.name not in seen:
            counts = step("levelwise/histogram", level=level, items=coding.items)
            seen[level.name] = budgets.in_one_form(executor.fetch(counts))
        return pa.concat_tables(seen.values())

    def raised(level: Step) -> Step:
        if 2 < len(seen) < budget.min_length and executor.store(level) > DEFAULT_MAX_RESULTS:
            raise TooManyResults(executor.fetch_row(coding.refusal())["message"])
        min_counts = budget.lowest_counts(count(level), floors)
        values = {"threshold": for_each_group(min_counts, coding.items)}
        kept = step("levelwise/raised", values, previous=level, items=coding.items)
        return kept.named(f"raised_{level.name}").stored()

    # A refusal would be premature, since the minimum counts are still too low.
    search = replace(coding.search, max_results=_UNLIMITED)
    rising = replace(
        plan,
        coding=replace(coding, search=search),
        extendable=lambda level: plan.extendable(raised(level)),
    )
    return count(_levels(executor, rising, check, raised)[-1])


def _levels(
    executor: Executor, plan: Plan, check: Check, kept: Callable[[Step], Step] = lambda level: level
) -> list[Step]:
    """Store level after level, until one is too small to be the subsets of a longer itemset."""
    coding = plan.coding

    def seconds(outlook: Step, each: float) -> Callable[[], float]:
        return lambda: float(executor.fetch_row(outlook)["work"]) * each

    check(
        seconds(step("levelwise/pair_outlook", basket_sizes=coding.basket_sizes), _SECONDS_PER_PAIR)
    )
    level = plan.pairs
    frequent, longer_levels = [plan.singles, level.frequent], plan.longer_levels(level)
    # From anchors, an itemset has only the subsets that keep its first item.
    is_anchored = bool(coding.search.constraints.anchors.texts)
    while executor.store(level.frequent) + is_anchored > len(frequent):
        if len(frequent) == coding.search.max_length:
            break
        outlook = step("levelwise/outlook", previous=kept(level.frequent), totals=coding.totals)
        check(seconds(outlook, _SECONDS_PER_WORD))
        spent, level = level, next(longer_levels)
        frequent.append(level.frequent)
        executor.store(level.frequent)
        for table in (spent.parent_covers, level.candidates):
            if table is not None:
                executor.drop(table)
    return frequent
