"""Association rules, grown in SQL from the frequent itemsets."""

from collections.abc import Sequence
from dataclasses import dataclass

from fpm_sql.coding import Coding
from fpm_sql.options import DEFAULT_MAX_RESULTS, LARGEST_COUNT, RuleFilters
from fpm_sql.steps import Name, Snippet, Step, Value, step

_REFUSAL = (
    "concat('Too many results: more than ', $max_results, ' rules, or steps towards them. ', "
    "'Raise --min-confidence, --min-support or --min-count, ', "
    "'set --max-length or --max-consequent, or raise --max-results.')"
)


@dataclass(frozen=True)
class RuleSearch:
    """The rule filters as SQL values: numbers in a run, parameters in a macro."""

    min_confidence: Value
    min_lift: Value = 0
    max_consequent: Value = LARGEST_COUNT
    measures: Sequence[str] = ()

    @classmethod
    def of(cls, options: RuleFilters) -> "RuleSearch":
        return cls(
            options.min_confidence,
            options.min_lift or cls.min_lift,
            options.max_consequent or cls.max_consequent,
            options.measures,
        )


def in_sql(found: Step, coding: Coding, search: RuleSearch) -> Step:
    values: dict[str, Value] = {
        **vars(coding.search),
        **vars(search),
        "most_links": DEFAULT_MAX_RESULTS,
        "measures": tuple(Name(measure) for measure in search.measures),
        "refusal": Snippet(_REFUSAL, max_results=coding.search.max_results),
    }
    proven = step("patterns/proven", values, found=found, items=coding.items).stored()
    numbered = step("patterns/numbered", values, found=found, proven=proven).stored()
    links = step("patterns/links", numbered=numbered).stored()
    splits = step("patterns/splits", values, numbered=numbered, links=links).stored()
    reads = {"splits": splits, "numbered": numbered, "totals": coding.totals}
    counts = step("patterns/rule_counts", values, **reads)
    if search.measures:
        counts = step("patterns/measures", rule_counts=counts)
    return step("patterns/rules", values, rule_counts=counts)
