"""Mine a job's itemsets or rules."""

from collections.abc import Sequence
from functools import partial

import pyarrow as pa

from fpm_sql.errors import TooManyResults
from fpm_sql.miners.choosing import Mined, Miner
from fpm_sql.mining import thresholds
from fpm_sql.mining.finishing import rows_of
from fpm_sql.mining.job import Job, on_source, shaped
from fpm_sql.options.base import flag
from fpm_sql.options.commands import ItemsetOptions, RuleOptions
from fpm_sql.patterns.filters import Filters, worth_columns
from fpm_sql.results.contents import Contents
from fpm_sql.results.distributed import Distributed
from fpm_sql.results.shape import ITEMSETS, RULES, Shape
from fpm_sql.sources.lines import Lines
from fpm_sql.sources.named_items import as_given
from fpm_sql.sources.opening import Source
from fpm_sql.steps import step
from fpm_sql.text import counted


def mine(source: Source, options: ItemsetOptions | RuleOptions) -> Contents:
    """Itemsets, or rules if the options are those of rules."""
    return on_source(source, options, partial(find, options=options))


def find(job: Job, options: ItemsetOptions | RuleOptions) -> Contents:
    rules = options if isinstance(options, RuleOptions) else None
    filters = Filters.of(options, job.constraints, rules, options.measures)
    shape = shape_of(filters, job.lines, options.sort)
    mined, rows = search(job, filters, options.algorithm, has_threshold=options.has_threshold)
    if not len(rows):
        job.notes.append(_hint(job, mined, filters))
    counts = mined.coded.min_counts[mined.coded.by_group("baskets") > 0].tolist()
    counts = counts or [options.min_count or 1]
    facts = {"min_count": int(min(counts)), "highest_min_count": int(max(counts))}
    return job.contents(rows, mined.coding, mined.coded, shape, algorithm=mined.algorithm, **facts)


def search(
    job: Job, filters: Filters, algorithm: str, *, has_threshold: bool
) -> tuple[Mined, pa.Table | Distributed]:
    _refuse_long_requirements(filters)
    if filters.top:
        return thresholds.most_frequent(job, filters, algorithm)
    if has_threshold:
        mined = Miner(job.executor, job.lines, filters.for_miner, algorithm).mine()
    else:
        mined = thresholds.automatic(job, filters.for_miner, algorithm)
    return mined, rows_of(job, mined, filters)


def shape_of(filters: Filters, lines: Lines, sort: str | None) -> Shape:
    more: Sequence[str] = (*filters.measures, *worth_columns(lines.extras))
    return shaped((RULES if filters.rules else ITEMSETS).with_columns(more), lines, sort)


def _refuse_long_requirements(filters: Filters) -> None:
    required, most = len(filters.search.constraints.required.texts), filters.search.max_results
    if filters.rules and isinstance(most, int) and 2**required - 2 > most:
        raise TooManyResults(
            f"Too many results: the {required} items of --containing alone can be split into more "
            f"than {most:,} rules. Name fewer, or raise --max-results."
        )


def _hint(job: Job, mined: Mined, filters: Filters) -> str:
    coded = mined.coded
    if not coded.total("baskets"):
        return "There are no baskets. Check the table, --where and --basket."
    if coded.total("lines") == coded.total("baskets") and len(coded.items):
        return "Every basket has one line. Check that --basket names the order, not the line."
    frequent = set(coded.items["text"].to_pylist())
    for chosen in filters.search.constraints:
        if rare := sorted(chosen.texts - frequent):
            own = {"condition": as_given(job.lines.item, rare[:1]).condition}
            held = job.executor.fetch_row(step("sources/item_baskets", own, lines=job.lines.step))
            baskets = counted(held["baskets"], "basket")
            return f"{rare[0]!r} is in only {baskets}. Give a lower --min-count."
    given = job.executor.options
    filtering = (
        "min_confidence",
        "min_lift",
        "significance",
        "non_redundant",
        "min_customers",
        "across",
    )
    others = [flag(name) for name in filtering if getattr(given, name, None) and len(coded.items)]
    advice = "Lower --min-support or --min-count" + f", or ease {', '.join(others)}" * bool(others)
    return f"Nothing passes. {advice}; the profile command suggests thresholds."
