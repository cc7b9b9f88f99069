"""The level-wise search that Apriori and FPMA-SS share. It yields steps and runs nothing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

from fpm_sql.coding import Coding
from fpm_sql.sources.named_items import Chosen
from fpm_sql.steps import Snippet, Step, step, union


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
        coding = self.coding
        values = {**coding.search.limits, "is_unanchored": not self._anchors.texts}
        return (
            step(
                "levelwise/long_baskets",
                values,
                limits=step("levelwise/too_long", values, refusal=coding.refusal()),
                holdings=coding.holdings,
                basket_sizes=coding.basket_sizes,
                items=coding.items,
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
        anchors = step(
            "levelwise/anchors", {"is_anchor": self._anchors.condition}, items=self.coding.items
        )
        is_anchored = not self._anchors.texts or Snippet("rarer.rank IN $anchors", anchors=anchors)
        counted = step(
            "levelwise/count_pairs",
            {**self.coding.search.limits, "is_anchored": is_anchored},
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
        joined = step("apriori/join", self.coding.search.limits, previous=extendable).named(
            "joined"
        )
        first_dropped = {"first_dropped": 2 if self._anchors.texts else 1}
        pruned = step("apriori/prune", first_dropped, joined=joined, previous=extendable)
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

    def longer_levels(self, level: Level) -> Iterator[Level]:
        """The levels after the pairs, each in tables of its own, for as long as the caller asks."""
        for length in count(3):
            level = self.level_after(level, _stored_as_level(length))
            yield level

    @property
    def _anchors(self) -> Chosen:
        return self.coding.search.constraints.anchors

    def _frequent(self, counted: Step, previous: Step) -> Step:
        values = self.coding.search.limits
        reads = {"counted": counted, "previous": previous, "limits": self.limits}
        return step("levelwise/frequent", values, **reads)


def found(levels: list[Step]) -> Step:
    """The itemsets of all the levels, as one relation."""
    return step("levelwise/found", levels=union("all_levels", "codes, count", levels))


def _stored_as_level(length: int) -> Callable[[Step], Step]:
    return lambda part: part.named(f"{part.name}_{length}").stored()
