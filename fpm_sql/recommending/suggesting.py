"""The three forms of `recommend`: for one basket, for each item, and for a table of baskets."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import pyarrow as pa

from fpm_sql.arrays import as_arrow
from fpm_sql.coding import Search, code
from fpm_sql.errors import TooManyResults
from fpm_sql.executor import Executor
from fpm_sql.mining.job import Job
from fpm_sql.options.recommending import SuggestOptions
from fpm_sql.recommending import scoring
from fpm_sql.recommending.model import Model, known_items
from fpm_sql.results.contents import Contents
from fpm_sql.results.distributed import Distributed
from fpm_sql.results.shape import NAMES, Codes, Shape
from fpm_sql.steps import step
from fpm_sql.stored import matching

_COLUMNS = ("item", "rank", "antecedent", "confidence", "lift", "count")
_HINT = "No rule applies. A lower --min-count gives more rules, and --fill adds popular items."
_NO_RULES = "There are no rules with one consequent. Mine them at a lower threshold."


@cache
def shape_of(key: str | None, *, has_names: bool = False) -> Shape:
    keys = (key,) if key else ()
    coded = {"item": Codes("item", is_list=False), "antecedent": Codes("antecedent")}
    coded |= {"have": Codes("have", is_list=False)} if key == "have" else {}
    order = tuple((name, True) for name in (*keys, "rank"))
    shape = Shape("recommendation", (*keys, *_COLUMNS), order, coded)
    return shape.with_labels() if has_names else shape


def for_one_basket(model: Model, options: SuggestOptions, started: float) -> Contents:
    have, complaints = known_items(model.rules.dictionary, options.have or ())
    where = "" if model.knows_the_data else ", since no rule has it"
    notes = [f"Left out of --have{where}: {complaint}" for complaint in complaints]
    rows = model.offers.take(model.best_for(have, options.limit, fill=options.fill))
    rows = rows.append_column("rank", as_arrow(np.arange(1, len(rows) + 1, dtype=np.int32)))
    return replace(_contents(model, rows, None, started, notes), is_sorted=True)


def for_each_item(
    local: Executor, model: Model, options: SuggestOptions, started: float
) -> Contents:
    dictionary = local.register("dictionary", model.rules.dictionary.table)
    alone, offers = (
        step("recommending/lone_items", dictionary=dictionary),
        local.register("offers", model.offers),
    )
    rows = scoring.recommendations(offers, alone, alone, options.limit, options.fill, "have")
    return _contents(model, local.fetch(rows), "have", started, [])


def for_each_basket(job: Job, model: Model, options: SuggestOptions, max_results: int) -> Contents:
    executor, lines = job.executor, job.lines.step
    items = matching.matched_items(job, model.rules.dictionary)
    coded = job.coded(code(lines, Search(min_count=2**62)))
    if coded.total("baskets") * min(options.limit, len(model.rules.dictionary.table)) > max_results:
        raise TooManyResults(
            f"Too many results: {options.limit:,} suggestions for each of "
            f"{coded.total('baskets'):,} baskets. Lower --limit, or raise --max-results."
        )
    offers = executor.register("offers", model.offers)
    rows = job.rows_of(scoring.recommendations(offers, lines, items, options.limit, options.fill))
    contents = _contents(model, rows, "basket", 0, job.notes)
    run = replace(job.facts(coded), notes=contents.run.notes)
    return replace(contents, run=run, lines=job.lines.reading)


def _contents(
    model: Model,
    rows: pa.Table | Distributed,
    key: str | None,
    started: float,
    notes: Sequence[str | None],
) -> Contents:
    rules = model.rules
    said = (*filter(None, notes), *[_HINT if len(model.offers) else _NO_RULES] * (not len(rows)))
    run = replace(rules.run, seconds=time.perf_counter() - started, notes=said)
    shape = shape_of(key, has_names=NAMES in rules.dictionaries)
    return Contents(rows, rules.dictionaries, shape, run, rules.lines)
