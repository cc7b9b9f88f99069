"""What is made of the frequent itemsets, whichever miner found them."""

from fpm_sql.patterns import itemsets, refining, rules
from fpm_sql.patterns.filters import Data, Filters
from fpm_sql.steps import Step


def in_sql(found: Step, data: Data, filters: Filters, *, is_of_kind: bool = False) -> Step:
    """The coded result. `is_of_kind` if the miner has grown only closed or maximal itemsets."""
    found = refining.whole(found, data, filters, is_of_kind=is_of_kind)
    if filters.rules is None:
        return itemsets.in_sql(found, data, filters)
    return rules.in_sql(found, data, filters, filters.rules)
