"""Association rules, grown in SQL from the frequent itemsets."""

from collections.abc import Sequence

from fpm_sql.coding import Constraints, group_name
from fpm_sql.options.base import LARGEST_COUNT
from fpm_sql.options.search import DEFAULT_MAX_RESULTS, RULE_COLUMNS
from fpm_sql.patterns import refining
from fpm_sql.patterns.filters import Data, Filters, RuleSearch
from fpm_sql.steps import Name, Snippet, Step, Value, step

_REFUSAL = (
    "concat('Too many results: more than ', $max_results, ' rules, or steps towards them', $group, "
    "'. Raise --min-confidence, --min-support or --min-count, ', "
    "'set --max-length or --max-consequent, or raise --max-results.')"
)


def in_sql(found: Step, data: Data, filters: Filters, search: RuleSearch) -> Step:
    """`found` is what `refining.whole` gives."""
    max_results = filters.search.max_results
    found = found.stored(only_if=data.coding.groups is not None)
    values: dict[str, Value] = {
        **vars(search),
        "min_length": filters.min_length,
        "max_results": max_results,
        "most_links": DEFAULT_MAX_RESULTS,
        "is_unconstrained": filters.search.constraints == Constraints() and not data.categories,
    }
    refusal = refusal_of(found, data, filters)
    proven = step("patterns/proven", values, found=found, items=data.items).stored()
    itemsets = refining.numbered(
        found, step("patterns/not_proven", {"refusal": refusal}, proven=proven)
    )
    links = refining.links(itemsets)
    splits, kept = _splits(itemsets, links, data, filters, values)
    if search.non_redundant:
        kept = _non_redundant(kept, itemsets, links, data)

    reads = {"kept": kept, "splits": splits, "numbered": itemsets, "totals": data.totals}
    counts = step("patterns/rule_counts", {**values, "refusal": refusal}, **reads)
    if filters.measures or search.significance:
        counts = step("patterns/measures", rule_counts=counts)
    if search.significance:
        counts = step("patterns/significant", values, measures=counts, numbered=itemsets)
    if not data.worth:
        return measured(counts, filters.measures, search.min_lift)
    rules = measured(counts, (*filters.measures, "id"), search.min_lift).stored()
    own = ("grp",) * rules.is_grouped + (*RULE_COLUMNS, *filters.measures)
    columns = tuple(Name("rows", name) for name in own)
    return refining.with_worth(rules, refining.among(itemsets, rules), columns, data, filters)


def is_plain(data: Data, filters: Filters, search: RuleSearch) -> bool:
    """Whether the rules are all the confident splits, with no column but their measures."""
    is_judged = search.non_redundant or search.significance
    return not (
        is_judged or data.worth or data.categories or filters.search.constraints != Constraints()
    )


def refusal_of(found: Step, data: Data, filters: Filters) -> Value:
    groups = data.coding.groups
    group = group_name(groups and data.near(groups), step("patterns/crowded_group", found=found))
    return Snippet(_REFUSAL, max_results=filters.search.max_results, group=group)


def measured(counts: Step, more: Sequence[str], min_lift: Value = 0) -> Step:
    has_lift = not min_lift or Snippet("n * k / (a * b) >= $least", least=min_lift)
    values: dict[str, Value] = {"more": tuple(map(Name, more)), "has_lift": has_lift}
    return step("patterns/rules", values, rule_counts=counts)


def _splits(
    itemsets: Step, links: Step, data: Data, filters: Filters, values: dict[str, Value]
) -> tuple[Step, Step]:
    """The confident splits, and those of them whose antecedent is allowed."""
    constraints, moves = filters.search.constraints, links
    if constraints.following.texts:
        followers = step("patterns/followers", traits=refining.traits(data, constraints))
        moves = refining.among(links, followers, "code").stored()
    first_moves = refining.wanted(moves, itemsets, data, filters)
    reads = {"numbered": itemsets, "links": links, "moves": moves, "first_moves": first_moves}
    splits = step("patterns/splits", values, **reads).stored()
    if not constraints.leading.texts:
        return splits, splits
    traits = refining.traits(data, constraints)
    leaders = refining.whose_items(itemsets, traits, Snippet("bool_and(may_lead)"))
    return splits, refining.among(splits, leaders.named("leaders"), "antecedent")


def _non_redundant(splits: Step, itemsets: Step, links: Step, data: Data) -> Step:
    """Most redundant rules lose to one that is just one item shorter, which is quick to see."""
    kept = step("patterns/positive", splits=splits, numbered=itemsets, totals=data.totals).stored()
    for name, most in (("unbeaten", 1), ("non_redundant", LARGEST_COUNT)):
        kept = step("patterns/non_redundant", {"most_dropped": most}, splits=kept, links=links)
        kept = kept.named(name).stored()
    return kept
