"""The offers that suggestions are made from: rules with one consequent, in one fixed order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from fpm_sql.arrays import as_arrow, as_numpy, flattened
from fpm_sql.coding import Constraints, Search, code
from fpm_sql.engines.base import INTEGER_KINDS
from fpm_sql.errors import InputError
from fpm_sql.executor import Executor
from fpm_sql.mining import finding
from fpm_sql.mining.dictionaries import fetch_dictionaries
from fpm_sql.mining.job import Job
from fpm_sql.options.commands import RuleOptions
from fpm_sql.options.recommending import (
    DEFAULT_MAX_LENGTH,
    DEFAULT_MIN_COUNT,
    ModelOptions,
    RecommendOptions,
)
from fpm_sql.results.contents import Contents
from fpm_sql.results.labels import Dictionary
from fpm_sql.results.shape import ITEMS
from fpm_sql.sources.named_items import as_given, spelling
from fpm_sql.steps import Snippet, Step, Value, step
from fpm_sql.stored import matching

_IS_WANTED = (
    "count >= $min_count AND support >= $min_support AND confidence >= $min_confidence "
    "AND lift >= $min_lift AND len(antecedent) < $max_length"
)


@dataclass(frozen=True)
class Model:
    # The rules give the dictionaries and the facts of the run.
    rules: Contents
    offers: pa.Table
    # Whether the dictionary has every item of the data, and not only those of the rules.
    knows_the_data: bool = False

    def best_for(self, have: list[int], limit: int, *, fill: bool) -> Any:
        """The places of the best offers for one basket. A query would take ten times as long."""
        starts, by_item, lengths, items, first_popular = self._index
        met = np.sort(
            np.concatenate([by_item[:0], *(by_item[starts[c] : starts[c + 1]] for c in have)])
        )
        # An offer applies if it is met once for each item of its antecedent.
        last = np.minimum(np.arange(len(met)) + lengths[met] - 1, len(met))
        applying = met[np.append(met, -1)[last] == met]
        if fill:
            popular = np.arange(first_popular, min(len(items), first_popular + limit + len(have)))
            applying = np.append(applying, popular)
        seen, best = set(have), []
        for offer, item in zip(applying, items[applying], strict=True):
            if item not in seen:
                seen.add(item)
                best.append(offer)
                if len(best) == limit:
                    break
        return as_arrow(np.array(best, np.int64))

    @cached_property
    def _index(self) -> tuple[Any, Any, Any, Any, int]:
        """For each item, the offers with it in their antecedent."""
        antecedents = self.offers["antecedent"].combine_chunks()
        offers, codes = flattened(antecedents)
        order = np.argsort(codes, kind="stable")
        starts = np.searchsorted(codes[order], np.arange(len(self.rules.dictionary.table) + 2))
        lengths, items = np.diff(as_numpy(antecedents.offsets)), as_numpy(self.offers["item"])
        return starts, offers[order], lengths, items, int(np.count_nonzero(lengths))


def of_rules(
    local: Executor, rules: Contents, options: ModelOptions, popular: Step | None = None
) -> Model:
    """Without the `popular` items of the data, those that the rules have serve."""
    if rules.shape.noun != "rule":
        raise InputError(f"Suggestions come from rules, and {rules.run.source} has itemsets.")
    if rules.shape.groups:
        raise InputError(
            "These rules were mined --by group, and a basket's group is not known here. "
            "Mine the one group with --where."
        )
    given = vars(ModelOptions.within(options))
    limits = {name: value or 0 for name, value in given.items()}
    limits["max_length"] = options.max_length or Search.max_length
    rows = rules.register_rows(local)
    found = offers(rows, rules.run.baskets, Snippet(_IS_WANTED, **limits), popular)
    return Model(rules, local.fetch(found).combine_chunks())


def offers(rules: Step, baskets: Value, is_wanted: Value, popular: Step | None = None) -> Step:
    popular = popular or step("recommending/popular", rules=rules)
    values = {"is_wanted": is_wanted, "baskets": baskets}
    return step("recommending/offers", values, rules=rules, popular=popular)


def mined(job: Job, options: RecommendOptions) -> Model:
    executor, start_over, notes = job.executor, job.executor.mark(), list(job.notes)
    # An item too rare for any rule is still known, and may still fill a place.
    coding = code(job.lines.step, Search())
    dictionaries = fetch_dictionaries(executor, job.lines, coding, job.coded(coding))
    counts = executor.fetch(step("patterns/item_counts", lines=coding.lines, items=coding.items))
    start_over()
    min_count = options.min_count if options.has_threshold else DEFAULT_MIN_COUNT
    if options.have is not None:
        have, _ = known_items(dictionaries[ITEMS], options.have)
        texts = [dictionaries[ITEMS].text(code) for code in have]
        # PostgreSQL spells some types otherwise, and for those all the rules are mined.
        if texts and (
            executor is executor.local or job.lines.item.kind in ("varchar", *INTEGER_KINDS)
        ):
            job.constraints = Constraints(leading=as_given(job.lines.item, texts))
    search = RuleOptions.within(
        options,
        min_count=min_count,
        max_length=options.max_length or DEFAULT_MAX_LENGTH,
        min_confidence=options.min_confidence or 0,
        max_consequent=1,
        limit=None,
    )
    rules = finding.find(job, search)
    rules, job.notes[:] = matching.recoded(replace(rules, held=rules.rows), dictionaries), notes
    start_over()
    model = of_rules(executor.local, rules, options, executor.local.register("popular", counts))
    return replace(model, knows_the_data=True)


def known_items(dictionary: Dictionary, items: Sequence[Any]) -> tuple[list[int], list[str]]:
    """The codes of those that the dictionary has, and what there is to say of the others."""
    codes, complaints = {}, []
    for item in items:
        try:
            codes[
                dictionary.codes_by_text[spelling(item, dictionary.codes_by_text, dictionary.item)]
            ] = True
        except InputError as error:
            complaints.append(str(error))
    return list(codes), complaints
