"""Brute force, with exact fractions. It imports nothing from fpm_sql."""

from collections import Counter
from fractions import Fraction
from itertools import combinations
from math import comb, inf, sqrt


def itemsets(baskets, min_support=0, min_count=1, min_length=1, max_length=None):
    counts = Counter()
    for basket in baskets:
        items = sorted(set(basket) - {None})
        for length in range(min_length, min(len(items), max_length or len(items)) + 1):
            counts.update(combinations(items, length))
    return {s: c for s, c in counts.items() if c >= min_count and c / len(baskets) >= min_support}


def rules(baskets, min_confidence=0.1, min_lift=0, max_consequent=None, min_length=1, **search):
    counts, n, found = itemsets(baskets, **search), len(baskets), {}
    for itemset, k in counts.items():
        longest = min(len(itemset) - 1, max_consequent or len(itemset))
        for size in range(1, longest + 1) if len(itemset) >= min_length else ():
            for consequent in combinations(itemset, size):
                antecedent = tuple(item for item in itemset if item not in consequent)
                a, b = counts[antecedent], counts[consequent]
                if k / a >= min_confidence and n * k / (a * b) >= min_lift:
                    found[antecedent, consequent] = (n, a, b, k)
    return found


def measures(n, a, b, k):
    d = n * k - a * b
    tail = sum(comb(a, i) * comb(n - a, b - i) for i in range(k, min(a, b) + 1))
    return {
        "count": k,
        "antecedent_count": a,
        "consequent_count": b,
        "support": _ratio(k, n),
        "confidence": _ratio(k, a),
        "lift": _ratio(n * k, a * b),
        "leverage": _ratio(d, n * n),
        "conviction": _ratio(a * (n - b), n * (a - k)),
        "zhang": _ratio(d, max(k * (n - a), a * (b - k))),
        "jaccard": _ratio(k, a + b - k),
        "cosine": k / sqrt(a * b),
        "certainty": _ratio(d, a * (n - b)),
        "kulczynski": float((Fraction(k, a) + Fraction(k, b)) / 2),
        "imbalance": _ratio(abs(a - b), a + b - k),
        "odds_ratio": _ratio(k * (n - a - b + k), (a - k) * (b - k)),
        "chi_squared": _ratio(n * d * d, a * b * (n - a) * (n - b)),
        "p_value": _ratio(tail, comb(n, b)),
    }


def _ratio(numerator, denominator):
    if denominator == 0:
        return inf if numerator > 0 else None
    return float(Fraction(numerator, denominator))
