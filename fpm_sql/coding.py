"""Code the order lines as integers. Every miner starts from these steps."""

from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from fpm_sql.executor import Executor
from fpm_sql.options import LARGEST_COUNT, SearchOptions
from fpm_sql.steps import Snippet, Step, Value, step

# What every miner yields.
FOUND_SCHEMA = pa.schema({"codes": pa.list_(pa.int32()), "count": pa.int64()})


class Limits(NamedTuple):
    """The limits of a search as numbers, once the minimum count is known."""

    min_count: int
    max_length: int
    max_results: int


@dataclass(frozen=True)
class Search:
    """The limits of a search as SQL values: numbers in a run, parameters in a macro."""

    min_support: Value = 0.0
    min_count: Value = 1
    min_length: Value = 1
    max_length: Value = LARGEST_COUNT
    max_results: Value = LARGEST_COUNT

    @classmethod
    def of(cls, options: SearchOptions) -> "Search":
        return cls(
            options.min_support or cls.min_support,
            options.min_count or cls.min_count,
            options.min_length,
            options.max_length or cls.max_length,
            options.max_results,
        )


@dataclass(frozen=True)
class Coding:
    search: Search
    lines: Step
    totals: Step
    items: Step
    baskets: Step
    # How a message shows a basket's key.
    key: Value

    def fetch_dictionary(self, executor: Executor) -> pa.Table:
        if executor.engine.has_slow_jobs:
            executor.fetch(self.items)
        return executor.fetch(step("coding/dictionary", items=self.items))

    @property
    def coded_lines(self) -> Step:
        return step("coding/coded_lines", lines=self.lines, items=self.items, baskets=self.baskets)

    @property
    def coded_baskets(self) -> Step:
        return step("fp_growth/coded_baskets", lines=self.lines, items=self.items)

    @property
    def holdings(self) -> Step:
        return step("coding/holdings", coded_lines=self.coded_lines).stored()

    @property
    def basket_sizes(self) -> Step:
        return step("coding/basket_sizes", holdings=self.holdings).stored()

    @property
    def refusal(self) -> Step:
        return step(
            "coding/refusal",
            {"max_results": self.search.max_results, "key": self.key},
            basket_sizes=self.basket_sizes,
            baskets=self.baskets,
            totals=self.totals,
        )


def code(lines: Step, search: Search) -> Coding:
    thresholds = {"min_support": search.min_support, "min_count": search.min_count}
    totals = step("coding/totals", thresholds, sizes=step("coding/sizes", lines=lines)).stored()
    items = step("coding/items", lines=lines, totals=totals).stored()
    baskets = step("coding/baskets", lines=lines).stored()
    return Coding(search, lines, totals, items, baskets, Snippet("baskets.basket"))
