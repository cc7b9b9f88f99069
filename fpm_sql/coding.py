"""Code the order lines as integers. Every miner starts from these steps."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import pyarrow as pa

from fpm_sql.executor import Executor
from fpm_sql.options.base import LARGEST_COUNT
from fpm_sql.sources.named_items import Chosen
from fpm_sql.steps import Snippet, Step, Value, step

# What every miner yields. Each group has codes of its own, so the codes say which it is.
FOUND_SCHEMA = pa.schema({"codes": pa.list_(pa.int32()), "count": pa.int64()})


class Constraints(NamedTuple):
    """The items that a pattern must have, and those that may stand on each side of a rule."""

    required: Chosen = Chosen()
    leading: Chosen = Chosen()
    following: Chosen = Chosen()

    @property
    def anchors(self) -> Chosen:
        """Items of which each wanted itemset has one, beside the required ones."""
        sides = (side for side in (self.following, self.leading) if side.texts)
        return next((side for side in sides if not side.texts & self.required.texts), Chosen())


@dataclass(frozen=True)
class Search:
    """What a miner looks for. The limits are numbers in a run, and parameters in a macro."""

    min_support: Value = 0.0
    min_count: Value = 1
    max_length: Value = LARGEST_COUNT
    max_results: Value = LARGEST_COUNT
    kind: str = "all"
    constraints: Constraints = field(default_factory=Constraints)
    # A miner may leave out shorter itemsets, and need not.
    min_length: int = 1

    @property
    def limits(self) -> dict[str, Value]:
        return {"max_length": self.max_length, "max_results": self.max_results}


@dataclass(frozen=True)
class Coding:
    search: Search
    all_lines: Step
    # The lines that the constraints leave to the miner.
    lines: Step
    totals: Step
    items: Step
    baskets: Step
    groups: Step | None
    # How a message shows a basket's key.
    key: Value

    @property
    def dictionary(self) -> Step:
        anchors = self.search.constraints.anchors
        more = (Snippet("$is AS is_anchor", **{"is": anchors.condition}),) * bool(anchors.texts)
        return step("coding/dictionary", {"more": more}, items=self.items)

    def fetch_dictionary(self, executor: Executor) -> pa.Table:
        if executor.engine.has_slow_jobs:
            executor.fetch(self.items)
        return executor.fetch(self.dictionary)

    def at_counts(self, min_counts: Sequence[int]) -> "Coding":
        values = {"threshold": for_each_group(min_counts, self.totals)}
        return replace(
            self, totals=step("coding/raised_totals", values, totals=self.totals).stored()
        )

    @property
    def coded_lines(self) -> Step:
        return step("coding/coded_lines", lines=self.lines, items=self.items, baskets=self.baskets)

    @property
    def coded_baskets(self) -> Step:
        return step("fp_growth/coded_baskets", lines=self.lines, items=self.items)

    @property
    def holdings(self) -> Step:
        return step("coding/holdings", coded_lines=self.coded_lines).stored().grouped(False)

    @property
    def basket_sizes(self) -> Step:
        return step("coding/basket_sizes", holdings=self.holdings).stored()

    def refusal(self, group: int | None = None) -> Step:
        """Without the `group` that has too many itemsets, it names the likeliest."""
        reads = {"basket_sizes": self.basket_sizes, "items": self.items}
        crowded: Value = group or step("coding/crowded_group", **reads)
        values: dict[str, Value] = {
            "max_results": self.search.max_results,
            "key": self.key,
            "is_in_crowded_group": not self.groups or Snippet("items.grp = $g", g=crowded),
            "group_name": group_name(self.groups, crowded),
        }
        return step("coding/refusal", values, **reads, baskets=self.baskets, totals=self.totals)


def code(lines: Step, search: Search, groups: Step | None = None) -> Coding:
    totals = totals_of(step("coding/sizes", lines=lines), search)
    anchors = search.constraints.anchors
    order = (Snippet("($is_anchor) DESC", is_anchor=anchors.condition),) * bool(anchors.texts)
    items = step("coding/items", {"anchors_first": order}, lines=lines, totals=totals).stored()
    searched = _searched(lines, search.constraints)
    baskets = step("coding/baskets", lines=searched).stored()
    return Coding(
        search, lines, searched, totals, items, baskets, groups, Snippet("baskets.basket")
    )


def totals_of(sizes: Step, search: Search) -> Step:
    thresholds = {"min_support": search.min_support, "min_count": search.min_count}
    return step("coding/totals", thresholds, sizes=sizes).stored()


def holders(lines: Step, required: Chosen) -> Step:
    values = {"is_required": required.condition, "required": len(required.texts)}
    return step("coding/holders", values, lines=lines).stored()


def of_holders(lines: Step, required: Chosen) -> Step:
    return step("coding/of_holders", lines=lines, holders=holders(lines, required))


def for_each_group(numbers: Sequence[int], rows: Step) -> Value:
    """A number for each of the rows, by its group. Groups count from 1."""
    if not rows.is_grouped:
        return int(numbers[1])
    return Snippet("[$numbers][grp]", numbers=tuple(map(int, numbers[1:])) or (1,))


def group_name(groups: Step | None, group: Value) -> Value:
    return (step("coding/group_name", {"group": group}, groups=groups),) if groups else ()


def _searched(lines: Step, constraints: Constraints) -> Step:
    required, leading, following = constraints
    values: dict[str, Value] = {"is_free": True, "is_allowed": True}
    if required.texts:
        lines = of_holders(lines, required)
        values["is_free"] = Snippet("NOT ($is_required)", is_required=required.condition)
    if leading.texts and following.texts:
        values["is_allowed"] = Snippet("($a OR $b)", a=leading.condition, b=following.condition)
    elif not required.texts:
        return lines
    return step("coding/searched_lines", values, lines=lines).stored()
