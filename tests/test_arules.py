"""Measures, kinds, redundancy and the test agree with R's arules on Groceries."""

import subprocess
from pathlib import Path

import pandas as pd
import pytest
from ways import by_rule, counts

from fpm_sql import Baskets

pytestmark = pytest.mark.arules
THEIR_NAMES = {
    "oddsRatio": "odds_ratio",
    "chiSquared": "chi_squared",
    "fishersExactTest": "p_value",
}
SEARCH = {"min_count": 50, "min_confidence": 0, "max_consequent": 1}


def items(text):
    return tuple(sorted(text.split("|"))) if text else ()


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("arules")
    subprocess.run(["Rscript", Path(__file__).with_name("arules.R"), folder], check=True)
    tables = {
        path.stem: pd.read_csv(path, keep_default_na=False, na_values="NA")
        for path in folder.iterdir()
    }
    rules = tables["rules"].rename(columns=THEIR_NAMES).to_dict("records")
    return (
        Baskets([items(text) for text in tables["baskets"]["items"]]),
        # A rule with no antecedent takes part in their redundancy, and is no rule of ours.
        {
            (items(r.pop("antecedent")), items(r.pop("consequent"))): r
            for r in rules
            if r["antecedent"]
        },
        {items(row.pop("items")): row for row in tables["itemsets"].to_dict("records")},
    )


def test_rule_measures(theirs):
    baskets, rules, _ = theirs
    ours = by_rule(baskets.rules(measures="all", **SEARCH).to_arrow())
    assert ours.keys() == rules.keys()
    for rule, row in rules.items():
        for name in row.keys() - {"redundant"}:
            assert ours[rule][name] == pytest.approx(row[name], rel=1e-8, abs=0), name


def test_redundancy(theirs):
    baskets, rules, _ = theirs
    expected = {rule for rule, row in rules.items() if not row["redundant"]}
    assert counts(baskets.rules(non_redundant=True, **SEARCH).to_arrow()).keys() == expected
    assert 0 < len(expected) < len(rules)


def test_significance(theirs):
    baskets, rules, itemsets = theirs
    tests = sum(2 ** len(itemset) - 2 for itemset in itemsets)
    expected = {rule for rule, row in rules.items() if row["p_value"] <= 0.01 / tests}
    assert counts(baskets.rules(significance=0.01, **SEARCH).to_arrow()).keys() == expected
    assert 0 < len(expected) < len(rules)


@pytest.mark.parametrize("kind", ["closed", "maximal", "generators"])
def test_kinds_and_all_confidence(theirs, kind):
    baskets, _, itemsets = theirs
    ours = by_rule(baskets.itemsets(min_count=50, kind=kind, measures="all").to_arrow())
    assert ours.keys() == {itemset for itemset, row in itemsets.items() if row[kind]}
    for itemset, row in ours.items():
        # For one item, arules gives the support.
        expected = itemsets[itemset]["all_confidence"] if len(itemset) > 1 else 1
        assert row["all_confidence"] == pytest.approx(expected)
