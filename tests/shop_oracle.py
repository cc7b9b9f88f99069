"""Every option by brute force, on order lines that are dicts. It imports nothing from fpm_sql."""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations
from math import comb

import oracle

NO_CATEGORY = "(uncategorised)"


def patterns(lines, what, lookup=(), by=(), **options):
    """The rows of a result, each as its counts and worth under (group, items)."""
    lines = [line for line in lines if line["basket"] is not None]
    lines, categories = _rolled_up(lines, lookup, options.get("level"), options.get("across"))
    groups, found = defaultdict(list), {}
    for line in lines:
        groups[tuple(line[column] for column in by)].append(line)
    for group, own in groups.items():
        found |= {(group, key): row for key, row in _of_group(own, what, categories, **options)}
    return found


def automatic_count(baskets):
    counts = oracle.itemsets(baskets)
    for count in range(min(10, max(2, len(baskets) // 10)), len(baskets) + 3):
        lengths = [len(s) for s, c in counts.items() if c >= count and len(s) > 1]
        if len(lengths) <= 10_000 and sum(2**length - 2 for length in lengths) <= 100_000:
            return count
    raise AssertionError


def commonest(pairs):
    counts = Counter(pair for pair in pairs if None not in pair)
    ordered = sorted(counts, key=lambda pair: (-counts[pair], pair[1]), reverse=True)
    return dict(ordered)


def _rolled_up(lines, lookup, level, across):
    categories = across and commonest((row["item"], row[across]) for row in lookup)
    if level:
        levels = commonest((row["item"], row[level]) for row in lookup)
        sold = {line["item"]: levels.get(line["item"], NO_CATEGORY) for line in lines} | {
            None: None
        }
        lines = [line | {"item": sold[line["item"]]} for line in lines]
        categories = across and commonest((own, categories.get(item)) for item, own in sold.items())
    return lines, categories


def _of_group(lines, what, categories, exclude=(), **options):
    get = options.get
    by_basket = defaultdict(list)
    for line in lines:
        by_basket[line["basket"]].append(line)
    sets = {key: {r["item"] for r in own} - {None, *exclude} for key, own in by_basket.items()}
    baskets = list(sets.values())
    thresholds = {name: options[name] for name in ("min_support", "min_count") if name in options}
    if not thresholds and not get("top"):
        thresholds = {"min_count": automatic_count(baskets)}
    counts = oracle.itemsets(baskets, **thresholds)
    lengths = range(get("min_length", 1), get("max_length", 99) + 1)

    wanted = {}
    for itemset, count in counts.items():
        if len(itemset) not in lengths or not set(get("containing", ())) <= set(itemset):
            continue
        if categories is not None and len({categories.get(item) for item in itemset}) < 2:
            continue
        if not _is_of_kind(itemset, counts, len(baskets), get("kind", "all")):
            continue
        row = {"count": count, "support": count / len(baskets)}
        held = [r for key in sets if set(itemset) <= sets[key] for r in by_basket[key]]
        if get("value"):
            row["value"] = float(sum(r["value"] or 0 for r in held if r["item"] in itemset))
        if get("customer"):
            row["customers"] = len({r["customer"] for r in held} - {None})
        if get("measures") == "all_confidence":
            row["all_confidence"] = count / max(counts[item,] for item in itemset)
        if row.get("customers", 0) >= get("min_customers", 0):
            wanted[itemset] = row
    if what == "itemsets":
        return sorted(wanted.items(), key=lambda pair: (-pair[1]["count"], pair[0]))[: get("top")]
    tests = sum(2 ** len(itemset) - 2 for itemset in counts if len(itemset) in lengths)
    return _rules(wanted, counts | {(): len(baskets)}, tests, get)


def _is_of_kind(itemset, counts, baskets, kind):
    count = counts[itemset]
    if kind == "generators":
        subsets = combinations(itemset, len(itemset) - 1)
        return all(counts.get(subset, baskets) > count for subset in subsets)
    items = (other[0] for other in counts if len(other) == 1 and other[0] not in itemset)
    longer = [counts.get(tuple(sorted((*itemset, item))), 0) for item in items]
    return {"all": True, "closed": count not in longer, "maximal": not any(longer)}[kind]


def _rules(wanted, counts, tests, get):
    n = counts[()]
    for itemset, row in wanted.items():
        k = row["count"]
        for size in range(1, min(len(itemset), get("max_consequent", 99) + 1)):
            for right in combinations(itemset, size):
                left = tuple(item for item in itemset if item not in right)
                a, b = counts[left], counts[right]
                if (
                    k / a >= get("min_confidence", 0.1)
                    and n * k / (a * b) >= get("min_lift", 0)
                    and set(left) <= set(get("antecedent", left))
                    and set(right) <= set(get("consequent", right))
                    and not (get("non_redundant") and _is_redundant(left, right, counts))
                    and (
                        not get("significance") or _tail(n, a, b, k) <= get("significance") / tests
                    )
                ):
                    yield (left, right), row | {"antecedent_count": a, "consequent_count": b}


def _is_redundant(left, right, counts):
    def confidence(part):
        return Fraction(counts[tuple(sorted(part + right))], counts[part])

    parts = (part for size in range(len(left)) for part in combinations(left, size))
    return any(confidence(part) >= confidence(left) for part in parts)


def _tail(n, a, b, k):
    ways = sum(comb(a, i) * comb(n - a, b - i) for i in range(k, min(a, b) + 1))
    return Fraction(ways, comb(n, b))
