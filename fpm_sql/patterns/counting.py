"""Count these itemsets: in which baskets they are, what they are worth there, and who bought them.

It serves whatever a search has not counted: missing subsets, money, customers and other data.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from fpm_sql.steps import Name, Snippet, Step, Value, step


@dataclass(frozen=True)
class Counting:
    """`wanted` has `id` and `codes`. If the `items` know no groups, each group counts them all."""

    wanted: Step
    lines: Step
    items: Step
    has_values: bool = False

    @property
    def counts(self) -> Step:
        return self._step("counts", covers=self._covers)

    @property
    def holders(self) -> Step:
        return self._step("holders", covers=self._covers, spots=self._spots)

    @cached_property
    def baskets(self) -> Step:
        return step("coding/baskets", lines=self.lines).named("all_baskets").stored()

    def with_figures(self, rows: Step, names: Sequence[str]) -> Step:
        """The rows, each an `id` in a group, with any of `count`, `value` and `customers`."""
        covers = self._covers.stored(only_if=len(names) > 1)
        buyers = self._step(
            "customer_spots", spots=self._spots, lines=self.lines, baskets=self.baskets
        ).stored()
        figures = {
            "count": self._step("counts", covers=covers),
            "value": self._step("values", covers=covers, ranked=self._ranked, spots=self._spots),
            "customers": self._step(
                "customers", holders=self._step("holders", covers=covers, spots=buyers)
            ),
        }
        for name in names:
            values = {"figure": Name("figures", name), "name": Name(name)}
            rows = step("counting/with_figure", values, rows=rows, figures=figures[name].stored())
            rows = rows.named(f"{self.wanted.name}_with_{name}")
        return rows

    @cached_property
    def _ranked(self) -> Step:
        return self._step("ranked", wanted=self.wanted, items=self.items).stored()

    @cached_property
    def _prefixes(self) -> Step:
        return self._step("prefixes", ranked=self._ranked).stored()

    @cached_property
    def _nodes(self) -> Step:
        return self._step("nodes", prefixes=self._prefixes).stored()

    @cached_property
    def _spots(self) -> Step:
        values: dict[str, Value] = {
            "more": (Name("lines", "value"),) * self.has_values,
            "is_own_item": not self.items.is_grouped or Snippet("items.grp = lines.grp"),
        }
        reads = {"lines": self.lines, "items": self.items, "baskets": self.baskets}
        spots = step("counting/spots", values, **reads, nodes=self._nodes)
        return spots.named(f"{self.wanted.name}_spots").stored()

    @cached_property
    def _covers(self) -> Step:
        matrix = step("levelwise/matrix", holdings=self._spots)
        return self._step(
            "covers",
            nodes=self._nodes,
            matrix=matrix.named(f"{self.wanted.name}_matrix").stored(),
            ranked=self._ranked,
            prefixes=self._prefixes,
        )

    def _step(self, file: str, **reads: Step) -> Step:
        return step(f"counting/{file}", **reads).named(f"{self.wanted.name}_{file}")
