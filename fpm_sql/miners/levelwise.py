"""The level-wise search that Apriori and FPMA-SS share. It yields steps and runs nothing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

from fpm_sql.coding import Coding
from fpm_sql.steps import Snippet, Step, step


@dataclass(frozen=True)
class Level:
    """The frequent itemsets of one length, and the covers of the itemsets that they extend."""

    frequent: Step
    parent_covers: Step
    candidates: Step | None = None


def _all_itemsets(previous: Step) -> Step:
    return previous


@dataclass(frozen=True)
class Plan:
    coding: Coding
    # What an algorithm knows to be enough for the level after `previous`.
    extendable: Callable[[Step], Step] = _all_itemsets
    words_needed: Callable[[Step, Step], Step] = lambda matrix, previous: matrix

    @property
    def matrix(self) -> Step:
        return step("levelwise/matrix", holdings=self.coding.holdings).stored()

    @property
    def limits(self) -> Step:
        coding, values = self.coding, vars(self.coding.search)
        return (
            step(
                "levelwise/long_baskets",
                values,
                limits=step("levelwise/too_long", values, refusal=coding.refusal),
                holdings=coding.holdings,
                basket_sizes=coding.basket_sizes,
                totals=coding.totals,
            )
            .named("limits")
            .stored()
        )

    @property
    def singles(self) -> Step:
        counted = step("levelwise/count_items", matrix=self.matrix, items=self.coding.items)
        return self._frequent(counted, step("levelwise/no_itemsets")).named("frequent_1").stored()

    @property
    def pairs(self) -> Level:
        singles = self.singles
        counted = step(
            "levelwise/count_pairs",
            vars(self.coding.search),
            holdings=self.coding.holdings,
            previous=self.extendable(singles),
        )
        return Level(
            self._frequent(counted, singles).named("frequent_2").stored(),
            step("levelwise/item_covers", singles=singles, matrix=self.matrix),
        )

    def level_after(self, level: Level, keep: Callable[[Step], Step] = _all_itemsets) -> Level:
        """Join, prune and count. `keep` may name and store the steps that outlive a statement."""
        previous = level.frequent
        extendable = self.extendable(previous)
        matrix = self.words_needed(self.matrix, previous)
        joined = step("apriori/join", vars(self.coding.search), previous=extendable).named("joined")
        pruned = step("apriori/prune", joined=joined, previous=extendable)
        candidates = keep(pruned.named("candidates"))
        covers = keep(
            step(
                "levelwise/covers",
                candidates=candidates,
                previous=previous,
                parent_covers=level.parent_covers,
                matrix=matrix,
            )
        )
        counted = step("apriori/count", candidates=candidates, covers=covers, matrix=matrix)
        return Level(keep(self._frequent(counted.named("counted"), previous)), covers, candidates)

    def longer_levels(self) -> Iterator[Level]:
        """The levels from 3 on, each in tables of its own, for as long as the caller asks."""
        level = self.pairs
        for length in count(3):
            level = self.level_after(level, _stored_as_level(length))
            yield level

    def _frequent(self, counted: Step, previous: Step) -> Step:
        values = vars(self.coding.search)
        reads = {"counted": counted, "previous": previous, "limits": self.limits}
        return step("levelwise/frequent", values, **reads)


def found(levels: list[Step]) -> Step:
    """The itemsets of all the levels, as one relation."""
    reads = {f"level_{at}": level for at, level in enumerate(levels, start=1)}
    union = " UNION ALL ".join(f"SELECT codes, count FROM {role}" for role in reads)
    return step("levelwise/found", {"levels": Snippet(f"({union}) AS levels")}, **reads)


def _stored_as_level(length: int) -> Callable[[Step], Step]:
    return lambda part: part.named(f"{part.name}_{length}").stored()
