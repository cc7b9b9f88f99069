import pytest
from ways import COLUMNS, load, spelled

from fpm_sql import Baskets, InputError


def test_profile():
    profile = Baskets(load([*spelled("ab*2 aabc c"), []]), **COLUMNS).profile()
    assert sorted(tuple(row.values()) for row in profile.to_arrow().to_pylist()) == [
        ("a", 2, 2, 3),
        ("a", 3, 1, 1),
        ("b", 2, 2, 3),
        ("b", 3, 1, 1),
        ("c", 1, 1, 2),
        ("c", 3, 1, 1),
    ]
    assert (profile.run.baskets, profile.distinct_items) == (5, 3)
    assert profile.basket_sizes == {0: 1, 1: 1, 2: 2, 3: 1}
    assert [(t.min_support, t.min_count, t.frequent_items) for t in profile.thresholds] == [
        (0.5, 3, 2)
    ]


def test_a_suggested_threshold_gives_what_it_says(shop):
    baskets = Baskets(shop, basket="order_id", item="product")
    thresholds = baskets.profile().thresholds
    assert len(thresholds) > 3
    for threshold in thresholds:
        found = baskets.itemsets(min_support=threshold.min_support, max_length=1)
        assert (found.run.min_count, len(found)) == (threshold.min_count, threshold.frequent_items)


def test_profile_of_nothing():
    assert "0 items from 0 baskets" in repr(Baskets(load([]), **COLUMNS).profile())


def test_profile_finds_items_by_value_or_text():
    baskets = Baskets(load([[10, 20], [10]]), **COLUMNS)
    assert baskets.profile(itemset=[10, "20"]).bound.count == 1
    with pytest.raises(InputError, match="Did you mean '10'"):
        baskets.profile(itemset=["100"])


def test_compare():
    baskets = Baskets(load(spelled("abcd*2 abe ab")), **COLUMNS)
    runs = baskets.compare(min_count=[2], min_support=1).to_arrow().to_pylist()
    assert [(run["min_count"], run["itemsets"], run["agrees"]) for run in runs] == [
        *[(4, 3, True)] * 3,
        *[(2, 15, True)] * 3,
    ]
    apriori, fpma_ss, fp_growth = runs[3:]
    assert apriori["candidates"] == [4, 6, 4, 1]
    assert fpma_ss["source_reads"] == 1
    assert fp_growth["passes"] < apriori["passes"]
    assert all(run["seconds"] > 0 and run["peak_memory_mb"] >= 0 for run in runs)


def test_compare_reports_a_refusal_and_goes_on():
    comparison = Baskets(load([list(range(40))]), **COLUMNS).compare(min_count=1)
    assert repr(comparison).count("Too many results") == 3
